//! Has an engine use providers that are running already. They need no `init`, binary or lock file.

use std::path::PathBuf;

use serde_json::json;

use crate::base::join;
use crate::settings::{NAMESPACES, namespace_and_name};
use crate::terraform::release::Flavour;

pub const ATTACHED_PROVIDERS: &str = "TF_REATTACH_PROVIDERS";

/// That variable's value. `pid` is put in as it is, so it may be a word that is replaced later.
pub fn attached_providers<'p>(
    sockets: impl Iterator<Item = (&'p str, PathBuf)>,
    pid: &str,
) -> String {
    let mut entries = Vec::new();
    for (provider, socket) in sockets {
        let address = json!({ "Network": "unix", "String": socket.to_string_lossy() });
        // Without `Test`, an engine speaks protocol 5, and stops the server when it is done.
        let how = format!(
            r#"{{"Protocol":"grpc","ProtocolVersion":6,"Test":true,"Pid":{pid},"Addr":{address}}}"#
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
