//! Makes a pack from a real provider's schema.

use std::path::{Path, PathBuf};

use iac_grader_stand_in::Pack;
use serde_json::json;

use crate::base::{
    CommandError, Fault, Listener, OrGraderFault, Result, TempDir, decode, is_plain, read_given,
};
use crate::sandbox::{Command, Ending, Process};
use crate::settings::{Settings, namespace_and_name};
use crate::stand_in::{PACKS_FOLDER, Packs};
use crate::terraform::{ProviderBuild, Requirement, Writer, version_numbers};
use crate::toolchain::Toolchain;
use crate::toolchain::engine::isolated;

/// Returns the file's path in the course, and its content. Without a file of what `providers schema -json`
/// has printed, the provider is installed and asked.
pub fn new_pack(
    source: &str,
    version: &str,
    schema: Option<&Path>,
    mut settings: Settings,
    listener: &dyn Listener,
) -> Result<(PathBuf, Vec<u8>), CommandError> {
    let provider = Requirement::new(source, None).key();
    let (namespace, name) = namespace_and_name(&provider);
    if ![namespace, name, version].into_iter().all(is_plain) || version_numbers(version).len() < 3 {
        return Err(CommandError::usage(
            "give a provider such as `random` or `acme/cloud`, and a whole version such as 3.9.0",
        ));
    }
    let (printed, version) = match schema {
        Some(file) => (decode(&read_given(file)?), version.to_owned()),
        None => {
            settings
                .providers
                .insert(provider.clone(), version.to_owned());
            ask_for_schema(&provider, &settings, listener)?
        }
    };
    let unusable = |error| {
        CommandError::usage(format!(
            "that is not what `providers schema -json` prints for {provider}: {error}"
        ))
    };
    let bytes = Pack::make(&printed, name).map_err(unusable)?;
    Ok((
        Path::new(PACKS_FOLDER).join(Packs::path_of(&provider, &version)),
        bytes,
    ))
}

/// With the version that was installed, which is another if the source lacks the one that is pinned.
fn ask_for_schema(
    provider: &str,
    settings: &Settings,
    listener: &dyn Listener,
) -> Result<(String, String)> {
    let attempt = format_args!("get the schema of {provider}");
    let toolchain = Toolchain::new(settings, listener, &[]);
    let engine = toolchain.ready_engine(&Writer::default(), &[provider.to_owned()])?;
    let mirror = toolchain.providers()?.remove(provider).unwrap_or_default();
    let build =
        ProviderBuild::in_mirror(&mirror, provider, engine.release.flavour).could_not(attempt)?;
    let dir = TempDir::new()?;
    let source = engine.release.flavour.provider_address(provider);
    let config =
        json!({ "terraform": { "required_providers": { "wanted": { "source": source } } } });
    std::fs::write(dir.path().join("main.tf.json"), config.to_string()).could_not(attempt)?;
    let program = toolchain.sandbox.within_reach(engine.path)?;
    let command = Command::confined(
        &toolchain.sandbox.isolation()?,
        &program,
        dir.path(),
        settings,
    );
    let command = isolated(command)
        .reading(program)
        .reading(&mirror)
        .writing(dir.path());
    let mut command = command
        .env("HOME", dir.path())
        .env("PLUGIN_UNIX_SOCKET_DIR", ".");
    // The largest providers need a gigabyte, and print 20 MB.
    let limits = &mut command.limits;
    (limits.output, limits.memory, limits.time) =
        (limits.total_size, limits.lab_memory, limits.lab_time);
    let mut printed = String::new();
    for args in [
        &["init", "-plugin-dir", &mirror.to_string_lossy()],
        &["providers", "schema", "-json"],
    ] {
        let process = Process::start(&command.clone().args(args))?;
        if process.wait() != Ending::Exited(0) {
            return Err(Fault::grader(format!(
                "Could not {attempt}.\n{}",
                process.stderr()
            )));
        }
        printed = process.stdout();
    }
    Ok((printed, build.version))
}
