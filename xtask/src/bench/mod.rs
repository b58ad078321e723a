//! Times bifocal and its peers on the same work, and writes `docs/performance.md`.

mod agreement;
mod figure;
mod machine;
mod ours;
mod page;
mod peer;
mod python;
mod record;
mod repeat;
mod sections;
mod shapes;
mod tables;

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, ensure};

use crate::datasets::Store;
use crate::release::Binary;
use machine::Machine;
use ours::Bifocal;
use peer::Peers;
use record::Record;
use tables::Tables;

/// The targets are set for this many cores, so neither side uses more.
const CORES: usize = 2;

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Run only these: SECTION, SECTION:WORKLOAD or :WORKLOAD, separated by commas
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    only: Vec<String>,
    /// Leave these out, written as for --only
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    skip: Vec<String>,
    /// Print the selected sections and workloads, and run nothing
    #[arg(long)]
    list: bool,
    /// Write the page again from the saved figures, and run nothing
    #[arg(long, conflicts_with = "list")]
    render: bool,
    /// Also run the peers that are known to be far slower, which takes hours
    #[arg(long)]
    all_peers: bool,
    /// A Python that has the peers [default: set up target/peers with python3.14]
    #[arg(long, value_name = "FILE")]
    python: Option<PathBuf>,
    /// The folder of performance.md and performance.json [default: docs]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    binary: Binary,
    #[command(flatten)]
    store: Store,
}

/// What a section measures with.
struct Bench {
    bifocal: Bifocal,
    peers: Peers,
    tables: Tables,
    all_peers: bool,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let selection = sections::select(&options.only, &options.skip)?;
    if options.list {
        for (section, workloads) in selection {
            println!("{:<10}{}", section.name, workloads.join(" "));
        }
        return Ok(());
    }
    let folder = options.out.clone().unwrap_or_else(|| crate::root().join("docs"));
    let mut record = Record::load(&folder)?;
    if options.render {
        return record.save(&folder);
    }

    let scratch = tempfile::tempdir()?;
    let binary = options.binary.obtain()?;
    let mut machine = Machine::describe(&binary)?;
    let mut bench = Bench {
        bifocal: Bifocal::new(binary, scratch.path()),
        peers: Peers::new(options.python.clone()),
        tables: Tables::new(options.store.clone(), scratch.path()),
        all_peers: options.all_peers,
    };
    let mut faults = Vec::new();
    for (section, workloads) in selection {
        for workload in workloads {
            let (name, start) = (format!("{}:{workload}", section.name), Instant::now());
            match (section.measure)(&mut bench, workload) {
                Ok(row) => {
                    println!("{name} ({:.0} s)\n  {row}", start.elapsed().as_secs_f64());
                    faults.extend((!row.is_verified()).then_some(name));
                    machine.versions.extend(bench.peers.versions().clone());
                    record.insert(section.name, workload, row, &machine);
                    record.save(&folder)?;
                }
                Err(error) => {
                    eprintln!("{name} failed: {error:#}");
                    faults.push(name);
                }
            }
        }
        bench.peers.stop();
    }
    println!("\n{}", page::overview(&record));
    ensure!(faults.is_empty(), "these failed or could not be verified: {}", faults.join(","));
    Ok(())
}
