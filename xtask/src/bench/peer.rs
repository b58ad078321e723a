//! The peers' processes. Each script in `xtask/peers` starts once and then answers job after job.

use std::collections::{BTreeMap, HashMap};
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use serde_json::{Value, json};

use super::agreement::Quantity;
use super::figure::{Figure, Row};
use super::machine::megabytes;
use super::repeat::{Repeat, Timed};
use super::tables::Files;
use super::{CORES, python};

/// The script of every peer that runs in R.
pub(super) const R: &str = "peers.R";
const R_PACKAGES: &str = "brglm2, data.table, glmnet, jsonlite, MCMCpack, posterior and rstanarm";
/// For the untimed parts of a job: imports, reading, compiling and summarising.
const PREPARATION_LIMIT: Duration = Duration::from_secs(900);

/// One library with one choice of settings.
#[derive(Clone, Copy)]
pub(super) struct Peer {
    pub(super) name: &'static str,
    pub(super) script: &'static str,
    pub(super) solver: &'static str,
    pub(super) sparse: bool,
    pub(super) threads: usize,
    pub(super) iterations: Option<usize>,
}

/// The work that a peer is given.
pub(super) struct Task<'a> {
    pub(super) files: &'a Files,
    pub(super) model: &'a str,
    pub(super) method: &'a str,
    /// The seconds that one fit may take.
    pub(super) limit: f64,
}

/// One fit by a peer.
#[derive(Default)]
pub(super) struct Answer {
    /// The time limit itself, if the fit was stopped there.
    pub(super) seconds: f64,
    /// With reading and compiling, and with imports if the job was the process's first.
    pub(super) process_seconds: f64,
    /// The process's peak so far.
    pub(super) megabytes: f64,
    pub(super) finished: bool,
    pub(super) findings: Findings,
}

/// What a fit found. Each kind of peer fills its own fields.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Findings {
    pub(super) quantities: Vec<Quantity>,
    pub(super) min_ess: f64,
    pub(super) max_rhat: f64,
    pub(super) loss: f64,
    versions: BTreeMap<String, String>,
}

pub(super) struct Peers {
    python: Option<PathBuf>,
    running: HashMap<&'static str, Process>,
    versions: BTreeMap<String, String>,
}

struct Process {
    child: Child,
    events: Receiver<Value>,
}

impl Peer {
    pub(super) const fn new(
        name: &'static str,
        script: &'static str,
        solver: &'static str,
    ) -> Self {
        Self { name, script, solver, sparse: false, threads: CORES, iterations: None }
    }

    /// Its name, with the settings that differ from [`Peer::new`]'s.
    pub(super) fn label(&self) -> String {
        let parts = [
            Some(self.name.into()),
            self.sparse.then(|| "sparse".into()),
            (self.threads == 1).then(|| "one thread".into()),
            self.iterations.map(|count| format!("up to {count} iterations")),
        ];
        parts.into_iter().flatten().collect::<Vec<String>>().join(", ")
    }
}

impl Timed for Answer {
    fn seconds(&self) -> f64 {
        self.seconds
    }
}

impl Peers {
    pub(super) fn new(python: Option<PathBuf>) -> Self {
        Self { python, running: HashMap::new(), versions: BTreeMap::new() }
    }

    /// The versions of the libraries that have answered so far.
    pub(super) fn versions(&self) -> &BTreeMap<String, String> {
        &self.versions
    }

    /// Ends every peer's process.
    pub(super) fn stop(&mut self) {
        self.running.clear();
    }

    pub(super) fn repeat(
        &mut self,
        peer: &Peer,
        task: &Task,
        repeat: Repeat,
    ) -> Result<Vec<Answer>> {
        let needs =
            if peer.script == R { format!(" (R needs {R_PACKAGES})") } else { String::new() };
        let answers = repeat.run(|seed| self.ask(peer, task, seed));
        answers.with_context(|| format!("{} gave no answer{needs}", peer.label()))
    }

    /// The time and peak memory of a fresh process that does the task once, imports included.
    pub(super) fn costs(&mut self, peer: &Peer, task: &Task, row: Row) -> Result<Row> {
        self.stop();
        let answer = self.ask(peer, task, 1)?;
        let figure = |figure| if answer.finished { figure } else { Figure::text("stopped") };
        Ok(row
            .with("peer process", figure(Figure::Seconds(answer.process_seconds)))
            .with("peer memory", figure(Figure::Megabytes(answer.megabytes))))
    }

    fn ask(&mut self, peer: &Peer, task: &Task, seed: u64) -> Result<Answer> {
        let mut process = match self.running.remove(peer.script) {
            Some(process) => process,
            None => self.start(peer.script)?,
        };
        let Task { files, model, method, limit } = *task;
        let job = json!({
            "solver": peer.solver, "sparse": peer.sparse, "threads": peer.threads,
            "iterations": peer.iterations, "model": model, "method": method, "seed": seed,
            "train": files.train, "test": files.test, "family": files.family,
        });
        let answer = process.answer(&job, limit)?;
        if answer.finished {
            self.versions.extend(answer.findings.versions.clone());
            self.running.insert(peer.script, process);
        }
        Ok(answer)
    }

    fn start(&self, script: &str) -> Result<Process> {
        let interpreter = match &self.python {
            _ if script == R => "Rscript".into(),
            Some(python) => python.clone(),
            None => python::environment()?,
        };
        let mut command = Command::new(&interpreter);
        command.arg(crate::root().join("xtask/peers").join(script));
        // These would hold the peers' linear algebra to an older processor's kernels.
        command.env_remove("OPENBLAS_CORETYPE").env_remove("OPENBLAS_L2_SIZE");
        Process::start(&mut command)
            .with_context(|| format!("cannot run {}", interpreter.display()))
    }
}

impl Process {
    fn start(command: &mut Command) -> Result<Self> {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let lines = BufReader::new(child.stdout.take().context("no pipe")?).lines();
        let (sender, events) = channel();
        // Whatever else a library prints is passed over.
        let event = |line: String| {
            serde_json::from_str(&line).ok().filter(|value: &Value| value["event"].is_string())
        };
        std::thread::spawn(move || {
            lines.map_while(Result::ok).filter_map(event).try_for_each(|event| sender.send(event))
        });
        Ok(Self { child, events })
    }

    fn answer(&mut self, job: &Value, limit: f64) -> Result<Answer> {
        let start = Instant::now();
        writeln!(self.child.stdin.as_ref().context("no pipe")?, "{job}")?;
        self.next_event(PREPARATION_LIMIT)?.context("the fit never started")?;
        let Some(stopped) = self.next_event(Duration::from_secs_f64(limit))? else {
            return Ok(Answer { seconds: limit, ..Answer::default() });
        };
        let process_seconds = start.elapsed().as_secs_f64();
        let peak = crate::host::proc_field(&format!("/proc/{}/status", self.child.id()), "VmHWM");
        let done = self.next_event(PREPARATION_LIMIT)?.context("the fit was never summarised")?;
        Ok(Answer {
            seconds: stopped["seconds"].as_f64().context("the fit has no time")?,
            process_seconds,
            megabytes: peak.as_deref().and_then(megabytes).context("no peak memory")?,
            finished: true,
            findings: serde_json::from_value(done)?,
        })
    }

    fn next_event(&self, limit: Duration) -> Result<Option<Value>> {
        match self.events.recv_timeout(limit) {
            Ok(event) => Ok(Some(event)),
            Err(RecvTimeoutError::Timeout) => Ok(None),
            Err(RecvTimeoutError::Disconnected) => bail!("its process ended"),
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // It may have ended already.
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    fn answer(script: &str, limit: f64) -> Result<Answer> {
        let script = format!("read job; echo chatter; echo '{{\"event\": \"started\"}}'; {script}");
        Process::start(Command::new("sh").args(["-c", &script]))?.answer(&json!({}), limit)
    }

    #[test]
    fn a_fit_reports_its_own_time_and_findings() -> Result<()> {
        let events =
            r#"echo '{"event": "stopped", "seconds": 2}'; echo '{"event": "done", "loss": 3}'"#;
        let answer = answer(&format!("{events}; read job"), 600.0)?;
        assert_eq!((answer.finished, answer.seconds, answer.findings.loss), (true, 2.0, 3.0));
        Ok(())
    }

    #[test]
    fn a_fit_that_never_ends_is_charged_its_limit() -> Result<()> {
        let answer = answer("read never", 0.01)?;
        assert_eq!((answer.finished, answer.seconds), (false, 0.01));
        Ok(())
    }

    #[test]
    fn a_crash_is_an_error_and_not_a_slow_fit() {
        assert!(answer("exit 1", 600.0).is_err());
    }
}
