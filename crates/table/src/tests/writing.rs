//! Nothing is lost in writing.

use std::fs;

use encode::Column;
use rand::SeedableRng;

use super::*;
use crate::{Error, write, write_atomically, write_csv};

#[test]
fn each_format_reads_back_exactly() {
    let (folder, table) = (
        tempfile::tempdir().unwrap(),
        resaving::random_table(&mut rand_pcg::Pcg64::seed_from_u64(1), 50),
    );
    for name in ["t.csv", "t.csv.gz", "t.parquet"] {
        let path = folder.path().join(name);
        write(&table, &path, &[]).unwrap();
        assert_eq!(show(&crate::read(&path, &Options::default()).unwrap()), show(&table), "{name}");
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3);
}

#[test]
fn text_cannot_become_a_formula() {
    let table =
        Table::new(vec![Column::text("=name", ["=1+1", "@SUM(A1)", "-2+3", "+x", "-1", "a=b"])])
            .unwrap();
    let mut bytes = Vec::new();
    write_csv(&table, &mut bytes).unwrap();
    assert_eq!(
        String::from_utf8(bytes).unwrap(),
        "'=name\n'=1+1\n'@SUM(A1)\n'-2+3\n'+x\n-1\na=b\n"
    );
}

#[test]
fn a_failed_write_leaves_the_old_file_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model");
    fs::write(&path, "old").unwrap();
    let outcome = write_atomically(&path, &[], |out| {
        out.write_all(&[0; 100_000]).and(Err(std::io::ErrorKind::StorageFull.into()))
    });
    assert!(matches!(outcome, Err(Error::Write { .. })));
    assert_eq!(
        (fs::read_to_string(&path).unwrap().as_str(), fs::read_dir(folder.path()).unwrap().count()),
        ("old", 1)
    );
    assert!(matches!(write_atomically(folder.path(), &[], |_| Ok(())), Err(Error::Write { .. })));
}

#[cfg(unix)]
#[test]
fn an_input_is_safe_under_any_name() {
    let folder = tempfile::tempdir().unwrap();
    let [input, soft, hard, dotted] =
        ["data.csv", "soft", "hard", "./data.csv"].map(|name| folder.path().join(name));
    fs::write(&input, "data").unwrap();
    std::os::unix::fs::symlink(&input, &soft).unwrap();
    fs::hard_link(&input, &hard).unwrap();
    for path in [&input, &soft, &hard, &dotted] {
        let outcome = write_atomically(path, &[&input], |out| out.write_all(b"lost"));
        assert!(matches!(outcome, Err(Error::WouldOverwriteInput { .. })), "{path:?}");
    }
    assert_eq!(fs::read_to_string(&input).unwrap(), "data");
}
