//! Serves the marking pages on loopback, below a path that nobody can guess.

use std::io::Read;
use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use percent_encoding::percent_decode_str;
use serde_json::{Value as Json, json};
use tiny_http::{Header, Method, Request, Response, Server};

use super::entry::{EntryOutcome, MarkEntry};
use super::pages::MarkedClass;
use crate::base::{CommandError, OrGraderFault, Result, digest, interrupt, strip_colour};
use crate::class::grading::join::whole_batch;
use crate::class::store::manifest::Manifest;
use crate::class::store::output::manifest_in;

const LARGEST_ENTRY: u64 = 64 << 10;
/// How long a signal may wait to be noticed.
const TICK: Duration = Duration::from_millis(200);
const HEADERS: [(&str, &str); 4] = [
    ("Cache-Control", "no-store"),
    ("Referrer-Policy", "no-referrer"),
    ("X-Content-Type-Options", "nosniff"),
    ("X-Frame-Options", "DENY"),
];

pub struct MarkingServer {
    server: Server,
    site: Arc<MarkingSite>,
}

struct MarkingSite {
    folder: PathBuf,
    token: String,
    /// Entries are held against it while a run has taken the folder's own away.
    manifest: Manifest,
}

struct Answer {
    status: u16,
    kind: &'static str,
    body: String,
}

impl MarkingServer {
    /// Port 0 is any that is free.
    pub fn start(folder: &Path, port: u16) -> Result<Self, CommandError> {
        MarkedClass::read(folder)?;
        let mut secret = [0; 24];
        getrandom::fill(&mut secret).could_not("make a token")?;
        let site = MarkingSite {
            folder: folder.to_owned(),
            token: BASE64_URL_SAFE_NO_PAD.encode(secret),
            manifest: whole_batch(folder)?,
        };
        let server = Server::http((Ipv4Addr::LOCALHOST, port))
            .could_not(format_args!("listen on port {port}"))?;
        Ok(Self {
            server,
            site: Arc::new(site),
        })
    }

    pub fn address(&self) -> String {
        format!("http://{}/{}/", self.server.server_addr(), self.site.token)
    }

    /// Until a signal arrives.
    pub fn serve(&self) -> Result<()> {
        while interrupt::signal().is_none() {
            if let Some(request) = self.server.recv_timeout(TICK).could_not("take a request")? {
                let site = Arc::clone(&self.site);
                // A client that stalls must hold up nobody else.
                std::thread::Builder::new()
                    .spawn(move || site.respond(request))
                    .could_not("start a thread")?;
            }
        }
        Ok(())
    }
}

impl MarkingSite {
    fn respond(&self, mut request: Request) {
        let answer = self
            .answer(&mut request)
            .unwrap_or_else(|error| match error {
                CommandError::Usage(error) => Answer::text(400, error),
                CommandError::Fault(fault) => Answer::text(500, fault),
            });
        let mut response = Response::from_data(answer.body).with_status_code(answer.status);
        for (name, value) in HEADERS.into_iter().chain([("Content-Type", answer.kind)]) {
            Header::from_bytes(name, value)
                .into_iter()
                .for_each(|it| response.add_header(it));
        }
        // The browser may have gone.
        let _ = request.respond(response);
    }

    fn answer(&self, request: &mut Request) -> Result<Answer, CommandError> {
        let url = request.url().trim_start_matches('/').to_owned();
        let (token, rest) = url.split_once('/').unwrap_or_default();
        // Digests, so that the time of the comparison tells nothing.
        if digest(token) != digest(&self.token) {
            return Ok(Answer::text(
                403,
                "Open the address that `iac-grader mark` has printed.",
            ));
        }
        let page = match (request.method(), rest.split_once('?').unwrap_or((rest, ""))) {
            (Method::Post, ("entry", _)) => return self.take_entry(request),
            (Method::Get, ("", _)) => Some(MarkedClass::read(&self.folder)?.list()),
            (Method::Get, ("work", name)) => MarkedClass::read(&self.folder)?
                .page_of(&percent_decode_str(name).decode_utf8_lossy()),
            _ => None,
        };
        Ok(match page.transpose()? {
            Some(body) => Answer {
                status: 200,
                kind: "text/html; charset=utf-8",
                body,
            },
            None => Answer::text(404, "There is no such page."),
        })
    }

    fn take_entry(&self, request: &mut Request) -> Result<Answer, CommandError> {
        let Ok(entry) =
            serde_json::from_reader::<_, MarkEntry>(request.as_reader().take(LARGEST_ENTRY))
        else {
            return Err(CommandError::usage(
                "an entry must be JSON of at most 64 KiB",
            ));
        };
        let manifest = manifest_in(&self.folder);
        Ok(
            match entry.save(&self.folder, manifest.as_ref().unwrap_or(&self.manifest))? {
                EntryOutcome::Saved(saved) => {
                    let total = MarkedClass::read(&self.folder)
                        .ok()
                        .and_then(|it| it.total_of(&entry.submission));
                    Answer::json(200, &json!({ "saved": saved, "total": total }))
                }
                EntryOutcome::Overtaken(saved) => Answer::json(409, &json!({ "saved": saved })),
            },
        )
    }
}

impl Answer {
    fn text(status: u16, text: impl ToString) -> Self {
        let body = strip_colour(&text.to_string()).into_owned();
        Self {
            status,
            kind: "text/plain; charset=utf-8",
            body,
        }
    }

    fn json(status: u16, value: &Json) -> Self {
        Self {
            status,
            kind: "application/json",
            body: value.to_string(),
        }
    }
}
