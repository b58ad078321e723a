//! Saved models predict exactly as before, and bad files are refused.

use std::assert_matches;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::{ALL, fitted, quick_spec, simulated};
use crate::model::write_frame;
use crate::{Error, FileFault, Model, Table};

fn payload(candidate: &str, table: &Table) -> Vec<u8> {
    rmp_serde::to_vec_named(&fitted(table, &quick_spec(candidate)).model).unwrap()
}

fn framed(payload: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    write_frame(payload, &mut bytes).unwrap();
    bytes
}

#[test]
fn every_model_predicts_the_same_after_saving() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model");
    for classes in [0, 2, 3] {
        let (table, new) = (simulated(60, classes, 1), simulated(10, classes, 2));
        for candidate in ALL.into_iter().filter(|&candidate| classes > 0 || candidate != "ovr") {
            let model = fitted(&table, &quick_spec(candidate)).model;
            model.save(&path).unwrap();
            let (before, after) =
                (model.predict(&new).unwrap(), Model::load(&path).unwrap().predict(&new).unwrap());
            assert!(before.rows.iter().all(|row| row.value.is_some()), "{candidate}");
            assert_eq!(before, after, "{candidate}");
        }
    }
}

#[test]
fn any_cut_or_altered_byte_is_refused() {
    let bytes = framed(&payload("glm", &simulated(40, 2, 1)));
    assert!(Model::read(bytes.as_slice()).is_ok());
    for at in 0..bytes.len() {
        assert_matches!(Model::read(&bytes[..at]), Err(FileFault::Truncated));
        let mut altered = bytes.clone();
        altered[at] ^= 1 << (at % 8);
        assert!(Model::read(altered.as_slice()).is_err(), "byte {at}");
    }
    assert_matches!(
        Model::read([bytes.as_slice(), b"\n"].concat().as_slice()),
        Err(FileFault::Damaged)
    );
}

#[test]
fn each_fault_is_named() {
    let mut newer = framed(b"");
    newer[8] = 2;
    assert_matches!(Model::read(newer.as_slice()), Err(FileFault::Newer { version: 2 }));
    assert_matches!(Model::read(&b"x,y\n1,2\n"[..]), Err(FileFault::NotAModel));
    assert_matches!(Model::read(framed(b"nonsense").as_slice()), Err(FileFault::Damaged));
    let folder = tempfile::tempdir().unwrap();
    assert_matches!(
        Model::load(folder.path().join("absent")),
        Err(Error::ModelFile { fault: FileFault::Unreadable(_), .. })
    );
}

#[test]
fn an_altered_payload_with_a_matching_checksum_is_refused_or_predicts() {
    let mut rng = Pcg64::seed_from_u64(1);
    for (candidate, classes) in
        [("glm", 0), ("glm", 3), ("mlp:map", 2), ("ovr", 3), ("constant", 2)]
    {
        let (payload, rows) =
            (payload(candidate, &simulated(60, classes, 1)), simulated(3, classes, 2));
        let mut refused = 0;
        for at in 0..payload.len() {
            let mut altered = payload.clone();
            altered[at] = if rng.random() { rng.random() } else { altered[at].wrapping_add(1) };
            match Model::read(framed(&altered).as_slice()).map(|model| model.predict(&rows)) {
                Ok(Ok(predictions)) => {
                    assert_eq!(predictions.rows.len(), 3);
                    assert!(serde_json::to_string(&predictions).is_ok());
                }
                _ => refused += 1,
            }
        }
        assert!(refused > 0);
    }
}
