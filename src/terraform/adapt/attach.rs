//! Has an engine use providers that are running already. They need no `init`, binary or lock file.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::json;

use crate::base::{join, shell_word};
use crate::settings::{NAMESPACES, namespace_and_name};
use crate::terraform::release::Flavour;

pub const ATTACHED_PROVIDERS: &str = "TF_REATTACH_PROVIDERS";

/// With these, a provider serves though no engine has started it. The cookie is the same for all, and no secret.
const SERVING: &str = "PLUGIN_PROTOCOL_VERSIONS=5,6 TF_PLUGIN_MAGIC_COOKIE=d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2";

/// Lines for a shell that start these providers, and have its next command attach to them. Left to itself, an
/// engine starts each one three times for a plan. If one does not start, the engine fails before it does anything.
pub fn warm_up(binaries: &BTreeMap<String, PathBuf>) -> String {
    let mut script = String::new();
    for (number, binary) in binaries.values().enumerate() {
        let binary = shell_word(&binary.to_string_lossy());
        // Its first line is like `1|5|unix|/tmp/plugin1|grpc|`.
        script += &format!(
            r#"said=$({{ {SERVING} {binary} 2>/dev/null & }} | {{ IFS='|' read -r _ version _ socket _; echo "$version|$socket"; }})
version{number}=${{said%%|*}} socket{number}=${{said#*|}}
"#
        );
    }
    let attachments = binaries.keys().enumerate().map(|(number, name)| {
        (
            name.as_str(),
            format!("$version{number}"),
            format!("$socket{number}").into(),
        )
    });
    script
        + &format!(
            "export {ATTACHED_PROVIDERS}=\"{}\"\n",
            attached_providers(attachments, "$$").replace('"', "\\\"")
        )
}

/// The value of `ATTACHED_PROVIDERS`, for providers with their protocols and sockets. `pid` and a protocol are put
/// in as they are, so they may be words that are replaced later.
pub fn attached_providers<'p>(
    attachments: impl Iterator<Item = (&'p str, String, PathBuf)>,
    pid: &str,
) -> String {
    let mut entries = Vec::new();
    for (provider, protocol, socket) in attachments {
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
