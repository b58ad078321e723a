//! The saved figures as one Markdown page.

use super::figure::{Figure, Row};
use super::machine::Machine;
use super::record::Record;
use super::sections::{RATIO, SECTIONS, Section};
use crate::markdown::table;

const NOT_MEASURED: &str = "not measured";

pub(super) fn render(record: &Record) -> String {
    let sections: String = SECTIONS.iter().map(|section| chapter(section, record)).collect();
    let runs: String = record.runs.iter().zip(1..).map(run_line).collect();
    include_str!("page.md")
        .replace("{overview}\n", &overview(record))
        .replace(
            "{runs}\n",
            if runs.is_empty() { "Nothing has been measured yet.\n" } else { &runs },
        )
        .replace("{sections}\n", &sections)
}

/// Each section's target beside its result.
pub(super) fn overview(record: &Record) -> String {
    let line = |section: &&Section| {
        let entries = section.workloads.iter().filter_map(|name| record.get(section.name, name));
        let rows: Vec<&Row> = entries.map(|entry| &entry.figures).collect();
        let (title, name) = (section.title, section.name);
        let link = format!("[{title}](#{})", title.to_lowercase().replace(' ', "-"));
        vec![link, format!("`{name}`"), section.target.into(), outcome(section, &rows)]
    };
    table(&["section", "name", "target", "result"], SECTIONS.iter().map(line))
}

fn outcome(section: &Section, rows: &[&Row]) -> String {
    if rows.is_empty() {
        return NOT_MEASURED.into();
    }
    let verdicts: Vec<bool> = rows.iter().filter_map(|row| row.meets_targets()).collect();
    let mut parts = vec![match verdicts.iter().filter(|&&met| met).count() {
        _ if verdicts.is_empty() => format!("{} measured", rows.len()),
        met => format!("met on {met} of {}", verdicts.len()),
    }];
    let verified = rows.iter().filter(|row| row.is_verified());
    let ratios: Vec<f64> = verified.filter_map(|row| row.value(RATIO)).collect();
    if ratios.len() > 1 {
        let count = ratios.len();
        let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / count as f64).exp();
        let least = Figure::Ratio(ratios.into_iter().fold(f64::INFINITY, f64::min));
        parts
            .push(format!("{count} ratios: geometric mean {}, least {least}", Figure::Ratio(mean)));
    }
    let missing = section.workloads.len() - rows.len();
    parts.extend((missing > 0).then(|| format!("{missing} {NOT_MEASURED}")));
    parts.join("; ")
}

fn chapter(section: &&Section, record: &Record) -> String {
    let entry = |workload: &str| record.get(section.name, workload);
    let mut columns = Vec::new();
    for cell in
        section.workloads.iter().filter_map(|name| entry(name)).flat_map(|entry| &entry.figures.0)
    {
        if !columns.contains(&cell.name.as_str()) {
            columns.push(&cell.name);
        }
    }
    let line = |&workload: &&str| {
        let mut cells = vec![workload.to_owned()];
        match entry(workload) {
            None => cells.push(NOT_MEASURED.into()),
            Some(entry) => {
                let shown =
                    |name: &&str| entry.figures.get(name).map_or_default(ToString::to_string);
                cells.extend(columns.iter().map(shown));
                let run = record.runs.iter().position(|run| run.started == entry.run);
                cells.extend(run.map(|index| (index + 1).to_string()));
            }
        }
        cells
    };
    let figures = match columns[..] {
        [] => "Not measured.\n".into(),
        _ => table(
            &[&["workload"], &columns[..], &["run"]].concat(),
            section.workloads.iter().map(line),
        ),
    };
    format!("\n## {}\n\n{}\n\n{figures}", section.title, section.method)
}

fn run_line((run, number): (&Machine, usize)) -> String {
    let Machine { started, processor, cores, vector_path, load_average, versions } = run;
    let versions: Vec<_> =
        versions.iter().map(|(name, version)| format!("{name} {version}")).collect();
    format!(
        "{number}. {started}: {processor}, {cores} cores, vector path `{vector_path}`, load average \
         {load_average} at the start. {}.\n",
        versions.join(", ")
    )
}
