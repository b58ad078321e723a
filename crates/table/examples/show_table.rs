//! Prints a file as it is typed: `cargo run --example show_table -- FILE`.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args().nth(1).ok_or("name a file, or - for standard input")?;
    let table = table::read(path, &table::Options::default()).map_err(|error| error.to_string())?;
    table.notes.iter().for_each(|note| eprintln!("note: {}", note.message));
    table::write_csv(&table, std::io::stdout().lock())?;
    Ok(())
}
