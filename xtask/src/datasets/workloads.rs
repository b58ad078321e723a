//! Each data set's columns and its split: the standard test file, or else every fifth row.

use anyhow::{Context, Result, bail};
use bifocal::table::{Options, Source};
use bifocal::{Column, Table};

use super::{Store, TARGET, Workload, simulated};

/// The classification sets of the second study, in the order of its tables.
pub(crate) const CLASSIFICATION: [&str; 6] =
    ["optdigits", "adult", "glass", "iris", "titanic", "bank"];
/// Its regression sets.
pub(crate) const REGRESSION: [&str; 6] =
    ["kc-house", "financial-distress", "boston", "wine-quality", "diabetes", "ccpp"];
/// The columns of the résumés that describe the applicant, not a skill.
const PROTECTED: [&str; 4] = ["Veteran", "Female", "URM", "Disability"];
/// An important skill is held by more than this many interviewed applicants.
pub(crate) const SCREEN: usize = 30;

const ADULT_COLUMNS: &str = "age workclass fnlwgt education education-num marital-status \
    occupation relationship race sex capital-gain capital-loss hours-per-week native-country y";

/// Training and test rows.
pub(super) type Split = (Table, Table);

pub(super) fn load(name: &str, store: &Store) -> Result<Workload> {
    let family = match name {
        "optdigits" | "glass" | "iris" => "multinomial",
        _ if REGRESSION.contains(&name) => "gaussian",
        _ => "binomial",
    };
    let (split, is_simulated) = match name {
        "dense-small" => (every_fifth(&simulated::dense(1_250, 25)?), true),
        "dense-tall" => (every_fifth(&simulated::dense(125_000, 50)?), true),
        "scania-simulated" => (simulated::trucks(60_000, 16_000)?, true),
        "resumes-simulated" => (simulated::resumes()?, true),
        _ => (real(name, store)?, false),
    };
    Ok(Workload::new(split, family, is_simulated))
}

fn real(name: &str, store: &Store) -> Result<Split> {
    let headed = |path, separator| parse(store.listed(path)?, separator, true);
    let bare = |path, separator| numbered(&parse(store.listed(path)?, separator, false)?);
    let fifths = |table: Table, target, drop| Ok(every_fifth(&shaped(&table, target, drop)?));
    match name {
        "resumes" => resumes(store, &PROTECTED),
        "resumes36" => important_skills(resumes(store, &PROTECTED)?),
        "resumes36-protected" => important_skills(resumes(store, &[])?),
        "scania" => Ok((scania(store, "training")?, scania(store, "test")?)),
        "adult" => Ok((adult(store, "adult/adult.data")?, adult(store, "adult/adult.test")?)),
        "optdigits" => {
            let part = |path| shaped(&bare(path, b',')?, "x64", &[]);
            Ok((part("optdigits/optdigits.tra")?, part("optdigits/optdigits.tes")?))
        }
        "titanic" => {
            let table = headed("titanic/titanic3.csv", b',')?;
            let table = selected(&table, ["pclass", "sex", "age", "fare", "survived"])?;
            fifths(table, "survived", &[][..])
        }
        "bank" => fifths(headed("bank/bank-additional-full.csv", b';')?, "y", &[]),
        "iris" => fifths(bare("iris/iris.data", b',')?, "x4", &[]),
        "glass" => fifths(bare("glass/glass.data", b',')?, "x10", &["x0"]),
        "kc-house" => fifths(headed("kc-house/kc_house_data.csv", b',')?, "price", &["id", "date"]),
        "financial-distress" => {
            let table = headed("financial-distress/Financial Distress.csv", b',')?;
            fifths(table, "Financial Distress", &["Company", "Time"])
        }
        "boston" => fifths(bare("boston/housing.data", b' ')?, "x13", &[]),
        "wine-quality" => fifths(headed("wine-quality/winequality-red.csv", b';')?, "quality", &[]),
        "diabetes" => fifths(headed("diabetes/diabetes.tab.txt", b'\t')?, "Y", &[]),
        "ccpp" => fifths(headed("ccpp/Folds5x2_pp.csv", b',')?, "PE", &[]),
        _ => bail!("there is no data set named {name}"),
    }
}

fn resumes(store: &Store, drop: &[&str]) -> Result<Split> {
    let part = |path| {
        let table = parse(store.listed(path)?, b',', true)?;
        let without_row_index = Table::new(table.columns()[1..].to_vec())?;
        shaped(&without_row_index, "Interview", drop)
    };
    Ok((part("resumes/resumes_development.csv")?, part("resumes/resumes_pilot.csv")?))
}

/// The tables without the skills that fail the screen.
fn important_skills((train, test): Split) -> Result<Split> {
    let interviewed = train.column(TARGET)?.as_numbers().context("the outcome is 0 or 1")?;
    let is_important = |column: &&Column| {
        let held = column.as_numbers().unwrap_or_default().iter().zip(interviewed);
        PROTECTED.contains(&column.name.as_str())
            || held.map(|(x, y)| x * y).sum::<f64>() > SCREEN as f64
    };
    let names = || train.columns().iter().filter(is_important).map(|column| column.name.as_str());
    Ok((selected(&train, names())?, selected(&test, names())?))
}

/// One of the census files. Its `?` is a level, and only the test file's labels end in a full stop.
fn adult(store: &Store, path: &str) -> Result<Table> {
    let text = String::from_utf8(store.listed(path)?)?;
    let rows: Vec<&str> = text.lines().filter(|line| !line.starts_with('|')).collect();
    let table = parse(rows.join("\n").into_bytes(), b',', false)?;
    let tidy = |(column, name): (&Column, &str)| match column.as_numbers() {
        Some(_) => renamed(column, name),
        None => {
            let text = column.labels();
            let label = |row| text.get(row).unwrap_or("?").trim_end_matches('.');
            Column::text(name, (0..column.rows()).map(label))
        }
    };
    Ok(Table::new(table.columns().iter().zip(ADULT_COLUMNS.split(' ')).map(tidy).collect())?)
}

/// One of the IDA 2016 files, with or without the licence text above its header.
fn scania(store: &Store, part: &str) -> Result<Table> {
    let path = format!("scania/aps_failure_{part}_set.csv");
    let bytes = store.supplied(&path)?;
    let is_header = |line: &[u8]| line.starts_with(b"class,") || line.starts_with(b"\"class\",");
    let skip = bytes.split(|&byte| byte == b'\n').position(is_header);
    let table = Source::bytes(bytes).read(&Options { skip, ..Options::default() });
    shaped(&table.with_context(|| path.clone())?, "class", &[]).context(path)
}

fn parse(bytes: Vec<u8>, separator: u8, header: bool) -> Result<Table> {
    let options =
        Options { separator: Some(separator), header: Some(header), ..Options::default() };
    Ok(Source::bytes(bytes).read(&options)?)
}

/// The table with its columns named `x0`, `x1` and so on.
fn numbered(table: &Table) -> Result<Table> {
    let named = |(index, column)| renamed(column, &format!("x{index}"));
    Ok(Table::new(table.columns().iter().enumerate().map(named).collect())?)
}

/// The table without the columns in `drop`, and with `target` renamed.
fn shaped(table: &Table, target: &str, drop: &[&str]) -> Result<Table> {
    table.column(target)?;
    let kept = table.columns().iter().filter(|column| !drop.contains(&column.name.as_str()));
    let name = |column: &Column| {
        if column.name == target { renamed(column, TARGET) } else { column.clone() }
    };
    Ok(Table::new(kept.map(name).collect())?)
}

fn selected<'a>(table: &Table, names: impl IntoIterator<Item = &'a str>) -> Result<Table> {
    let columns = names.into_iter().map(|name| table.column(name).cloned());
    Ok(Table::new(columns.collect::<Result<_, _>>()?)?)
}

fn renamed(column: &Column, name: &str) -> Column {
    Column::new(name, column.values.clone())
}

pub(super) fn every_fifth(table: &Table) -> Split {
    let (test, train): (Vec<usize>, Vec<usize>) = (0..table.rows()).partition(|row| row % 5 == 4);
    (table.take(&train), table.take(&test))
}
