//! No input is overwritten and no partial file is left, whatever cuts a run short.

use std::{fs, io};

use crate::support::{Folder, Run};

#[test]
fn no_output_lands_on_an_input() {
    let folder = Folder::with_tables();
    folder.run("fit iris.csv --target species --method map --save iris.model").exits(0);
    fs::copy(folder.path("iris.csv"), folder.path("test.csv")).unwrap();
    fs::hard_link(folder.path("iris.csv"), folder.path("link.csv")).unwrap();
    let contents = || {
        let with_bytes = |name: String| (fs::read(folder.path(&name)).unwrap(), name);
        folder.files().into_iter().map(with_bytes).collect::<Vec<_>>()
    };
    let before = contents();
    let fit = "fit iris.csv --target species --method bayes --test test.csv";
    for flag in ["--save", "--save-draws", "--report"] {
        for input in ["iris.csv", "./iris.csv", "link.csv", "test.csv"] {
            folder.refuses(&format!("{fit} {flag} {input}"), 1, &[input]);
        }
    }
    folder.refuses(&format!("{fit} --prior-from iris.model --save iris.model"), 1, &["iris.model"]);
    let mut from_stdin = folder.command("fit - --target species --save iris.csv");
    if cfg!(unix) {
        Run::of(from_stdin.stdin(fs::File::open(folder.path("iris.csv")).unwrap())).exits(1);
    }
    assert!(contents() == before);
}

#[test]
fn a_closed_pipe_is_no_error_and_loses_no_file() {
    let folder = Folder::new();
    for format in ["table", "json", "csv"] {
        let (_, closed) = io::pipe().unwrap();
        let mut command =
            folder.command(&format!("fit --example titanic -v --format {format} --save {format}"));
        Run::of(command.stdout(closed.try_clone().unwrap()).stderr(closed)).exits(0);
    }
    assert_eq!(folder.files(), ["csv", "json", "table"]);
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_midway_keeps_the_old_file_and_the_result() {
    let folder = Folder::new();
    folder.write("page.html", "old");
    let script = r#"ulimit -f 1 && exec "$0" fit --example titanic --report page.html"#;
    let mut shell = std::process::Command::new("sh");
    let run = Run::of(shell.current_dir(folder.path(".")).args([
        "-c",
        script,
        env!("CARGO_BIN_EXE_bifocal"),
    ]))
    .exits(1);
    assert!(
        run.stdout.contains("The fit converged.") && run.stderr.contains("page.html"),
        "{run:?}"
    );
    assert_eq!(
        (folder.files(), folder.read("page.html")),
        (vec!["page.html".into()], "old".into())
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error() {
    let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
    let run = Run::of(Folder::new().command("fit --example titanic").stdout(full)).exits(1);
    assert!(run.stderr.starts_with("error: cannot write the results"), "{}", run.stderr);
}

#[cfg(unix)]
#[test]
fn an_interrupt_during_a_write_keeps_the_old_file_and_leaves_no_other() {
    use std::process::{Command, Stdio};

    for signal in ["INT", "TERM"] {
        let folder = Folder::new();
        folder.write("draws.csv.gz", "old");
        // Compressing this many draws takes far longer than sending a signal does.
        let line = "fit --example diabetes --method bayes --chains 16 --draws 8000 --save-draws draws.csv.gz";
        let mut child = folder.command(line).stdout(Stdio::null()).spawn().unwrap();
        while folder.files().len() == 1 {
            assert_eq!(child.try_wait().unwrap(), None, "no temporary file was seen");
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
        let kill = format!("kill -s {signal} {}", child.id());
        Run::of(Command::new("sh").args(["-c", &kill])).exits(0);
        assert_eq!(child.wait().unwrap().code(), Some(130));
        assert_eq!((folder.files().len(), folder.read("draws.csv.gz")), (1, "old".into()));
    }
}
