//! Runs the commands shown in `README.md` and `docs/*.md`, and checks the output shown with them.
//!
//! In a fenced `console` block, a line that starts with `$ bifocal ` is run by bash, with any lines that
//! `\` joins to it, and must exit with 0. Other `$` lines, and what follows them, are passed over. A page's
//! commands run in order in one scratch folder, which holds the bundled tables under `data/`.
//!
//! Each line shown after a command, but for `...`, must appear in its standard output or error:
//! - Spaces, line breaks and the lengths of rules (`---`) do not count.
//! - Numbers must agree to one part in a million. But any number stands for any other in a JSON line of
//!   seconds, and after a command that samples or is timed: one that mentions any of [`VARYING`].
//!
//! A command that mentions `$BIFOCAL_DATA` runs only where that is set, to the folder of the larger tables.
//! A command that reads a file written by one that varies, or by one that did not run, is treated likewise.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use crate::expect::EXACT;
use crate::support::{Folder, Run, copy_tables, files_in, in_repository};

const VARYING: [&str; 3] = ["compare", "bayes", "mlp"];
const SECONDS: [&str; 3] = ["\"read\":", "\"fit\":", "\"diagnose\":"];
const DATA: &str = "BIFOCAL_DATA";

/// A command on a page, with the output shown for it.
#[derive(Debug, PartialEq)]
struct Example<'a> {
    line: usize,
    command: String,
    shown: Vec<&'a str>,
}

fn examples(page: &str) -> Vec<Example<'_>> {
    let mut examples: Vec<Example> = Vec::new();
    let (mut in_console, mut in_example) = (false, false);
    let mut lines = page.lines().map(str::trim).zip(1..);
    while let Some((text, line)) = lines.next() {
        if text.starts_with("```") {
            (in_console, in_example) = (text == "```console", false);
        } else if in_console && let Some(command) = text.strip_prefix("$ ") {
            let mut command = command.to_owned();
            while command.ends_with('\\')
                && let Some((more, _)) = lines.next()
            {
                command = format!("{command}\n{more}");
            }
            in_example = command.starts_with("bifocal ");
            examples.extend(in_example.then_some(Example { line, command, shown: Vec::new() }));
        } else if in_example && !["", "..."].contains(&text) {
            examples.last_mut().unwrap().shown.push(text);
        }
    }
    examples
}

#[derive(Clone, Copy, PartialEq)]
enum Token {
    Number(f64),
    Rule,
    Character(char),
}

fn tokens(text: &str) -> Vec<Token> {
    let (mut tokens, mut rest) = (Vec::new(), text.trim_start());
    while let Some(first) = rest.chars().next() {
        let (token, length) = match leading_number(rest) {
            Some((number, length)) => (Token::Number(number), length),
            None if rest.starts_with("---") => {
                (Token::Rule, rest.len() - rest.trim_start_matches('-').len())
            }
            None => (Token::Character(first), first.len_utf8()),
        };
        tokens.push(token);
        rest = rest[length..].trim_start();
    }
    tokens
}

/// The longest number that `text` starts with, such as `-1.5e-3` or `12,800`, and its length.
fn leading_number(text: &str) -> Option<(f64, usize)> {
    let digits = |from: usize| text.bytes().skip(from).take_while(u8::is_ascii_digit).count();
    let mut end = usize::from(text.starts_with('-'));
    end += Some(digits(end)).filter(|&count| count > 0)?;
    while text[end..].starts_with(',') && digits(end + 1) == 3 && !text[end + 4..].starts_with('.')
    {
        end += 4;
    }
    for mark in [".", "e-", "e+", "e"] {
        if text[end..].starts_with(mark) && digits(end + mark.len()) > 0 {
            end += mark.len() + digits(end + mark.len());
        }
    }
    Some((text[..end].replace(',', "").parse().ok()?, end))
}

fn appears(line: &str, output: &[Token], varies: bool) -> bool {
    let varies = varies || SECONDS.iter().any(|key| line.contains(key));
    let agree = |pair: (&Token, &Token)| match pair {
        (Token::Number(a), Token::Number(b)) => varies || (a - b).abs() <= EXACT * b.abs(),
        (a, b) => a == b,
    };
    let shown = tokens(line);
    output.windows(shown.len()).any(|window| window.iter().zip(&shown).all(agree))
}

/// Words that mark a command, and that pass to the files which it writes.
struct Marks(Vec<String>);

impl Marks {
    fn cover(&mut self, command: &str) -> bool {
        let marked = self.0.iter().any(|mark| command.contains(mark));
        let words: Vec<&str> = command.split_whitespace().collect();
        let written =
            words.array_windows().filter(|[flag, _]| flag.starts_with("--save") || *flag == ">");
        self.0.extend(written.filter(|_| marked).map(|[_, file]| file.to_string()));
        marked
    }
}

fn run(folder: &Folder, command: &str) -> Run {
    let script = format!("bifocal() {{ \"$0\" \"$@\"; }}; {command}");
    let mut shell = Command::new("bash");
    shell.args(["-o", "pipefail", "-c", &script, env!("CARGO_BIN_EXE_bifocal")]);
    // A relative path is from the repository's root.
    shell.envs(env::var_os(DATA).map(|path| (DATA, in_repository(path))));
    Run::of(shell.current_dir(folder.path(".")))
}

/// What is wrong with a page's examples.
fn faults(name: &str, page: &str) -> Vec<String> {
    let folder = Folder::new();
    copy_tables("data", &folder.path("data"));
    let mut varying = Marks(VARYING.map(String::from).into());
    let mut absent =
        Marks(env::var_os(DATA).is_none().then(|| DATA.to_owned()).into_iter().collect());
    let mut faults = Vec::new();
    for Example { line, command, shown } in examples(page) {
        if absent.cover(&command) {
            continue;
        }
        let (Run { code, stdout, stderr }, varies) =
            (run(&folder, &command), varying.cover(&command));
        let output = stdout + &stderr;
        let printed = tokens(&output);
        let missing: Vec<&str> =
            shown.into_iter().filter(|line| !appears(line, &printed, varies)).collect();
        if code != Some(0) || !missing.is_empty() {
            faults.push(format!(
                "{name}:{line}: {command}\nexited with {code:?} and lacks {missing:#?} in:\n{output:.4000}"
            ));
        }
    }
    faults
}

#[test]
fn every_command_shown_runs_and_prints_what_is_shown() {
    let mut pages = files_in(&in_repository("docs"), "md");
    pages.push(in_repository("README.md"));
    let check = |path: &Path| {
        faults(&path.file_name().unwrap().to_string_lossy(), &fs::read_to_string(path).unwrap())
    };
    let found: Vec<String> = pages.iter().flat_map(|page| check(page)).collect();
    assert!(found.is_empty(), "{}", found.join("\n\n"));
}

#[test]
fn the_readme_shows_a_command() {
    assert!(!examples(&fs::read_to_string(in_repository("README.md")).unwrap()).is_empty());
}

#[test]
fn a_stale_page_is_caught() {
    let count = |body: &str| faults("page", &format!("```console\n{body}\n```")).len();
    let fit = "$ bifocal fit data/titanic.csv \\\n  --target survived";
    assert_eq!(
        count(&format!("$ cargo nothing\nunchecked\n{fit}\n...\n sex=male   -2.420\n-----")),
        0
    );
    assert_eq!(count(&format!("{fit}\nsex=male -2.421")), 1);
    assert_eq!(count(&format!("{fit} --method bayes\nsex=male -2.4")), 0);
    assert_eq!(count(&format!("{fit} --method bayes\nsex=female -2.4")), 1);
    assert_eq!(count(&format!("{fit} --no-such-flag | head")), 1);
}
