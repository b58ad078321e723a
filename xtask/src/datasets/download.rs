//! Fetching one file of the manifest.

use std::io::{Cursor, Read};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use ureq::tls::{TlsConfig, TlsProvider};

/// Ten times the largest file of the manifest, packed or unpacked.
const MAX_BYTES: u64 = 64 << 20;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
const TIMEOUT: Duration = Duration::from_secs(300);

/// The body at `address`.
pub(super) fn get(address: &str) -> Result<Vec<u8>, ureq::Error> {
    #[expect(
        deprecated,
        reason = "it lacks post-quantum key exchange, which public files checked by their hash do not need"
    )]
    let crypto = Arc::new(rustls::crypto::ring::default_provider());
    let tls = TlsConfig::builder()
        .provider(TlsProvider::Rustls)
        .unversioned_rustls_crypto_provider(crypto)
        .build();
    let mut config = ureq::Agent::config_builder()
        .tls_config(tls)
        .timeout_connect(Some(CONNECT_TIMEOUT))
        .timeout_global(Some(TIMEOUT));
    if cfg!(test) {
        assert!(address.starts_with("http://127.0.0.1:"), "a test may only ask its own server");
        config = config.proxy(None);
    }
    let mut response = config.build().new_agent().get(address).call()?;
    response.body_mut().with_config().limit(MAX_BYTES).read_to_vec()
}

/// One member of a zip archive.
pub(super) fn unzip(archive: &[u8], member: &str) -> Result<Vec<u8>> {
    let mut archive = zip::ZipArchive::new(Cursor::new(archive)).context("not a zip archive")?;
    let file = archive.by_name(member).with_context(|| format!("the archive lacks {member}"))?;
    let mut bytes = Vec::new();
    file.take(MAX_BYTES).read_to_end(&mut bytes)?;
    Ok(bytes)
}
