//! Has an engine use providers that are running already. They need no `init`, binary or lock file.

use std::path::PathBuf;

use serde_json::json;

use crate::base::join;
use crate::settings::{NAMESPACES, namespace_and_name};
use crate::terraform::release::Flavour;

pub const ATTACHED_PROVIDERS: &str = "TF_REATTACH_PROVIDERS";

/// With these, a provider serves though no engine has started it. The cookie is the same for all, and no secret.
pub const SERVING_VARIABLES: [(&str, &str); 2] = [
    (
        "TF_PLUGIN_MAGIC_COOKIE",
        "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2",
    ),
    ("PLUGIN_PROTOCOL_VERSIONS", "5,6"),
];

#[derive(Clone)]
pub struct Attachment {
    pub protocol: u8,
    pub socket: PathBuf,
}

impl Attachment {
    /// From the line that a provider prints first, as in `1|5|unix|/tmp/plugin1|grpc|`.
    pub fn from_handshake(line: &str) -> Option<Self> {
        let ["1", protocol, "unix", socket, "grpc", ..] =
            Vec::from_iter(line.trim().split('|'))[..]
        else {
            return None;
        };
        Some(Self {
            protocol: protocol.parse().ok()?,
            socket: socket.into(),
        })
    }
}

/// The value of `ATTACHED_PROVIDERS`. `pid` is put in as it is, so it may be a word that is replaced later.
pub fn attached_providers<'p>(
    attachments: impl Iterator<Item = (&'p str, Attachment)>,
    pid: &str,
) -> String {
    let mut entries = Vec::new();
    for (provider, Attachment { protocol, socket }) in attachments {
        let address = json!({ "Network": "unix", "String": socket.to_string_lossy() });
        // Without `Test`, an engine speaks protocol 5, and stops the server when it is done.
        let how = format!(
            r#"{{"Protocol":"grpc","ProtocolVersion":{protocol},"Test":true,"Pid":{pid},"Addr":{address}}}"#
        );
        let (own, name) = namespace_and_name(provider);
        let namespaces = if NAMESPACES.contains(&own) {
            &NAMESPACES[..]
        } else {
            &[own]
        };
        for registry in Flavour::ALL.map(Flavour::registry) {
            entries.extend(
                namespaces
                    .iter()
                    .map(|it| format!("{}:{how}", json!(format!("{registry}/{it}/{name}")))),
            );
        }
    }
    format!("{{{}}}", join(entries, ","))
}
