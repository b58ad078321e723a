//! Reports, opened in headless Chromium: the one that `CHROMIUM` names, or else one on `PATH`.

use std::env;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

use crate::support::{Folder, Run};

const BROWSERS: [&str; 3] = ["chromium", "chromium-browser", "google-chrome"];
const QUIET_FLAGS: [&str; 8] = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--enable-logging=stderr",
];

/// What the browser made of a page.
struct Visit {
    dom: String,
    console: Vec<String>,
    /// The addresses that the page asked for, as opposed to those of the browser's own business.
    requests: Vec<String>,
}

fn browser() -> Option<PathBuf> {
    let folders: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
    let mut candidates =
        BROWSERS.iter().flat_map(|name| folders.iter().map(move |folder| folder.join(name)));
    let found = env::var_os("CHROMIUM")
        .map(PathBuf::from)
        .or_else(|| candidates.find(|path| path.is_file()));
    if found.is_none() {
        assert!(
            env::var_os("CI").is_none(),
            "CI needs Chromium: put it on PATH or name it in CHROMIUM"
        );
        eprintln!("skipped: Chromium is not on PATH, and CHROMIUM is not set");
    }
    found
}

/// Chromium's sandbox cannot start under root, who owns the files that this process makes.
fn is_root(folder: &Folder) -> bool {
    cfg_select! {
        unix => std::os::unix::fs::MetadataExt::uid(&folder.path(".").metadata().unwrap()) == 0,
        _ => false,
    }
}

fn visit(folder: &Folder, page: &str) -> Option<Visit> {
    let mut command = Command::new(browser()?);
    command.args(QUIET_FLAGS).args(is_root(folder).then_some("--no-sandbox"));
    command.arg(format!("--user-data-dir={}", folder.path("profile").display()));
    command.arg(format!("--log-net-log={}", folder.path("network.json").display()));
    let run = Run::of(command.arg("--dump-dom").arg(folder.path(page))).exits(0);
    let log: Value = serde_json::from_str(&folder.read("network.json")).unwrap();
    let events = log["events"].as_array().unwrap().iter().map(|event| &event["params"]);
    let from_page = events.filter(|params| {
        params["initiator"].as_str().is_some_and(|origin| origin != "not an origin")
    });
    Some(Visit {
        dom: run.stdout,
        console: run
            .stderr
            .lines()
            .filter(|line| line.contains(":CONSOLE"))
            .map(String::from)
            .collect(),
        requests: from_page.filter_map(|params| params["url"].as_str().map(String::from)).collect(),
    })
}

#[test]
fn a_report_shows_its_plots_and_runs_and_fetches_nothing() {
    let folder = Folder::new();
    let table = include_str!("../data/titanic.csv")
        .replacen("class", "<script>", 1)
        .replace("crew", "</svg><img src=x>");
    folder.write("people.csv", table);
    folder.run("fit people.csv --target survived --method bayes --effects --audit sex --report fit.html").exits(0);
    let Some(Visit { dom, console, requests }) = visit(&folder, "fit.html") else { return };

    assert_eq!((console, requests), (vec![], vec![]));
    let plots: Vec<_> =
        dom.split("<svg").skip(1).map(|rest| rest.split_once("</svg>").unwrap().0).collect();
    let labels = [
        "frequentist (mle)",
        "average marginal effect",
        "selection rate",
        "ROC",
        "Calibration",
        "draw",
        "lag",
    ];
    for label in labels.into_iter().chain(["percentile of rank", "&lt;script&gt;=2nd"]) {
        let is_drawn = |plot: &&str| {
            plot.contains(&format!(">{label}</text>")) && plot.contains("<path d=\"M")
        };
        assert!(plots.iter().any(is_drawn), "no plot is labelled {label}");
    }
    assert!(dom.contains("<td>&lt;script&gt;=2nd</td>"));
    assert!(!dom.contains("<script") && !dom.contains("<img"));
}

/// Shows that the test above would notice.
#[test]
fn the_browser_reports_errors_and_fetches() {
    let folder = Folder::new();
    // Closing each connection at once lets the page finish loading.
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}/logo.png", server.local_addr().unwrap());
    std::thread::spawn(move || server.incoming().for_each(drop));
    folder.write("bad.html", format!("<img src='{address}'><script>missing()</script>"));
    let Some(Visit { console, requests, .. }) = visit(&folder, "bad.html") else { return };
    assert!(console.iter().any(|line| line.contains("missing is not defined")), "{console:?}");
    assert!(requests.contains(&address), "{requests:?}");
}

#[test]
fn every_command_writes_a_page_that_ends_with_how_to_repeat_it() {
    let folder = Folder::new();
    folder.write("looms.csv", include_str!("../data/warpbreaks.csv"));
    let fit = "fit looms.csv --target breaks --method bayes --save-draws draws.csv --seed 7";
    let compare = "compare looms.csv --target breaks --models constant,glm:mle,glm:bayes";
    for line in ["explore looms.csv --target breaks", fit, compare, "diagnose draws.csv"] {
        folder.run(&format!("{line} --report page.html")).exits(0);
        let page = folder.read("page.html");
        let (body, footer) = page.split_once("<footer>").unwrap();
        assert!(body.contains("</h1><section class=\"verdict") && body.contains("<svg"), "{line}");
        assert!(footer.contains(&format!("bifocal {line} --report page.html")), "{footer}");
        assert!(footer.contains(env!("CARGO_PKG_VERSION")), "{footer}");
        // From sha256sum.
        let checksum =
            "33308e83608df2e2311c9c665c4ab3c541528a61d05ea75d42b3366d18d3e653  looms.csv";
        assert_eq!(footer.contains(checksum), line.contains("looms.csv"), "{footer}");
        assert_eq!(footer.contains("<dt>seed</dt><dd>7</dd>"), line == fit, "{footer}");
    }
}
