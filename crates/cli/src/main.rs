//! The `bifocal` binary.

fn main() -> std::process::ExitCode {
    cli::main()
}
