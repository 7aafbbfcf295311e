//! Downloads micromamba, for a machine that has no conda client.

use std::env::consts::{ARCH, OS};
use std::io::Read;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::Duration;

use sha2::{Digest, Sha256};
use ureq::Agent;
use ureq::tls::{RootCerts, TlsConfig};

use super::host::Host;
use super::staging::Staging;
use crate::base::{Event, Fault, Listener, Result, interrupt};

/// Several times its size.
const MOST_BYTES: u64 = 128 << 20;
const CHUNK: u64 = 256 << 10;
const LONGEST_SILENCE: Duration = Duration::from_secs(20);
const TO_ARRIVE: Duration = Duration::from_mins(20);

/// The path of the pinned release in the cache. It is downloaded if it is not there.
pub fn provide(host: Host<'_>, staging: &Staging) -> Result<PathBuf> {
    // One run installs several things, and each would wait again for a server that does not answer.
    static PROVIDED: OnceLock<Result<PathBuf>> = OnceLock::new();
    PROVIDED
        .get_or_init(|| cached_or_downloaded(host, staging))
        .clone()
}

fn cached_or_downloaded(host: Host<'_>, staging: &Staging) -> Result<PathBuf> {
    let source = &host.settings.micromamba;
    let path = staging.cache.micromamba(&source.version);
    let platform = conda_platform();
    let Some(pinned) = source.sha256.get(&platform) else {
        return Err(Fault::grader(tr!(
            "The settings pin no micromamba for {platform}.",
            platform
        )));
    };
    if std::fs::read(&path).is_ok_and(|binary| sha256(&binary) == *pinned) {
        return Ok(path);
    }
    if source.is_off_limits {
        return Err(Fault::grader(tr!(
            "No conda client is on PATH, and micromamba is not downloaded while offline."
        )));
    }
    let url = source.url.replace("{version}", &source.version);
    let url = url.replace("{platform}", &platform);
    let version = &source.version;
    host.listener
        .note(&tr!("Downloading micromamba {version}.", version));
    let downloaded = download(&url, LONGEST_SILENCE, host.listener);
    host.listener.hear(Event::Downloaded(None));
    let binary = downloaded.map_err(|reason| {
        Fault::grader(tr!(
            "micromamba could not be downloaded from {url}: {reason}. IAC_GRADER_MICROMAMBA_URL can name another address.",
            url = without_password(&url),
            reason
        ))
    })?;
    interrupt::check()?;
    let found = sha256(&binary);
    if found != *pinned {
        return Err(Fault::grader(tr!(
            "What came from {url} is not micromamba {version}, so it was not installed. Its SHA-256 is {found}, and the settings pin {pinned}.",
            url = without_password(&url),
            version,
            found,
            pinned
        )));
    }
    staging.add_micromamba(version, &binary)?;
    Ok(path)
}

fn conda_platform() -> String {
    let system = if OS == "macos" { "osx" } else { OS };
    match (system, ARCH) {
        (_, "x86_64") => format!("{system}-64"),
        ("osx", "aarch64") => "osx-arm64".to_owned(),
        _ => format!("{system}-{ARCH}"),
    }
}

fn sha256(bytes: &[u8]) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

/// The message may end up in a report.
fn without_password(url: &str) -> String {
    regex::regex!("//[^/]*@").replace(url, "//").into_owned()
}

/// ureq takes a proxy from the usual variables by itself.
fn download(
    url: &str,
    longest_silence: Duration,
    listener: &dyn Listener,
) -> Result<Vec<u8>, ureq::Error> {
    #[expect(
        deprecated,
        reason = "it lacks post-quantum ciphers, but this file is public and pinned, and the other builds far slower"
    )]
    let ciphers = rustls::crypto::ring::default_provider();
    // A company's proxy signs with a certificate that only the system's store has.
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(ciphers.into());
    let config = Agent::config_builder()
        .tls_config(tls.build())
        .timeout_connect(Some(longest_silence))
        .timeout_recv_response(Some(longest_silence))
        .timeout_per_read(Some(longest_silence))
        .timeout_recv_body(Some(TO_ARRIVE));
    let body = config.build().new_agent().get(url).call()?.into_body();
    let total = body.content_length();
    let mut reader = body.into_with_config().limit(MOST_BYTES).reader();
    let mut bytes = Vec::new();
    while interrupt::signal().is_none() && (&mut reader).take(CHUNK).read_to_end(&mut bytes)? > 0 {
        let done = bytes.len() as u64;
        listener.hear(Event::Downloaded(Some((done, total.unwrap_or(done)))));
    }
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use std::io::Write;
    use std::net::TcpListener;

    use super::*;
    use crate::base::Silent;

    #[test]
    fn a_server_that_falls_silent_is_given_up() {
        for said in [
            "",
            "HTTP/1.1 200 OK\r\nContent-Length: 100\r\n\r\nthe start",
        ] {
            let server = TcpListener::bind("127.0.0.1:0").unwrap();
            let url = format!("http://{}", server.local_addr().unwrap());
            std::thread::spawn(move || {
                let (mut stream, _) = server.accept().unwrap();
                stream.write_all(said.as_bytes()).unwrap();
                std::io::copy(&mut stream, &mut std::io::sink())
            });
            let error = download(&url, Duration::from_millis(200), &Silent).unwrap_err();
            assert!(matches!(error, ureq::Error::Timeout(_)), "{error}");
        }
    }
}
