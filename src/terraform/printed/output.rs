//! Reads the errors that an engine prints, to tell whose fault they are.

use regex::regex;

use crate::terraform::code::constraint::Constraint;

/// How `fmt -check` exits for untidy files.
pub const UNTIDY: i32 = 3;

/// Whether a failed engine broke down, as against refusing the submission. `text` is its transcript.
pub fn broke_down(exit: i32, text: &str) -> bool {
    let crashed = regex!(r"(?m)^(panic|fatal error): |!!! (OPENTOFU|TERRAFORM) CRASH !!!");
    let ran_short =
        regex!(r"no\sspace\sleft\son\sdevice|disk\squota\sexceeded|too\smany\sopen\sfiles");
    let lost_provider = regex!(
        r"(?mx) failed\sto\sinstantiate\sprovider
        | ^Error:\ (Failed\ to\ load\ plugin\ schemas | Plugin\ did\ not\ respond
            | Failed\ to\ install\ provider | Failed\ to\ validate\ installed\ provider
            | Request\ cancelled | Resource\ instance\ managed\ by\ newer\ provider\ version)"
    );
    match exit {
        0 => false,
        // The engines refuse with 1, and never in silence. 2 is a plan with changes.
        1 if text.is_empty() => true,
        3.. => true,
        _ => [crashed, ran_short, lost_provider]
            .iter()
            .any(|sign| sign.is_match(text)),
    }
}

/// Whether a failed program says that it was refused memory, which the kernel does at our limit.
pub fn ran_out_of_memory(text: &str) -> bool {
    let signs =
        regex!(r"(?m)^fatal error: (.*out of memory|.*cannot allocate memory|stack overflow)");
    signs.is_match(text)
}

/// Whether an `apply` got as far as changing a resource.
pub fn began_a_change(stdout: &str) -> bool {
    regex!(r": (Creating|Modifying|Destroying|Importing)\.\.\.").is_match(stdout)
}

/// The first provider, as `namespace/name`, that a failed `init` could not find.
pub fn missing_provider(text: &str) -> Option<String> {
    let found = regex!(r"available\sversions\sfor\sprovider\s([^\s:]+):").captures(text)?;
    Some(found[1].to_owned())
}

/// Whether a failed `init` found the provider, but in no version that all constraints allow.
pub fn has_unmet_pin(text: &str) -> bool {
    let signs = regex!(
        r"(?x) no\savailable\sreleases\smatch\sthe\sgiven\sconstraints
        | does\snot\smatch\sconfigured\sversion\sconstraint"
    );
    signs.is_match(text)
}

/// Whether the engine refused something that another may take. An error that the code itself asks for, or
/// that a missing value or declaration causes, is the same on all.
pub fn refuses_code(text: &str) -> bool {
    let is_asked_for = regex!(
        r"(?x) ^ ( Invalid\ value\ for\ (input\ )?variable | No\ value\ for\ required\ variable
        | Reference\ to\ undeclared\ (input\ variable|local\ value|module)
        | [\w\ ]+ (pre|post)condition\ failed | [\w\ ]+ assertion\ failed | Instance\ cannot\ be\ destroyed
        | Resource\ instance\ cannot\ be\ destroyed | local-exec\ provisioner\ error | Missing\ expected\ failure )"
    );
    let is_about_code = regex!(r"(?m)^\s+on \S+ line [0-9]+|\A(Unsupported|Cycle|Invalid)");
    let mut errors = regex!("(?m)^Error: ").split(text).skip(1);
    let is_wrong_on_all = regex!(
        r#"(?m)^Error: (Incorrect attribute value type|Reference to undeclared module)|^A managed resource "\w+_\w+" "\S+" has not"#
    );
    !is_wrong_on_all.is_match(text)
        && errors.any(|error| is_about_code.is_match(error) && !is_asked_for.is_match(error))
}

/// Whether another release of a provider could take away every error. `printed` is the raw output, in
/// which each error says what kind of block it is in.
pub fn refuses_by_schema(text: &str, printed: &str) -> bool {
    let is_of_schema = regex!(
        r"(?x) ^ ( Unsupported\ (argument|block\ type|attribute) | Invalid\ (resource\ type|data\ source|ephemeral)
        | Missing\ required\ argument | (Insufficient|Too\ many)\ \S+\ blocks | Value\ for\ unconfigurable | Function\ not\ found )"
    );
    let is_of_the_language = regex!(r#"(, in |"context":")(module|variable|output|terraform)\b"#)
        .is_match(printed)
        && !text.contains("Error: Unsupported attribute");
    let mut errors = regex!("(?m)^Error: ").split(text).skip(1).peekable();
    errors.peek().is_some()
        && errors.all(|error| is_of_schema.is_match(error))
        && !is_of_the_language
}

/// Whether an expression has failed on the value that it was given.
pub fn refuses_a_value(text: &str) -> bool {
    regex!(r"(?m)^Error: (Invalid (index|(function|for_each|count) argument|template interpolation)|Error in function call|Attempt to )").is_match(text)
}

/// Whether Terraform has met something that only OpenTofu has.
pub fn meets_tofu_s_language(text: &str) -> bool {
    let signs = regex!(
        r#"(?x) Blocks\sof\stype\s"encryption" | resource\s"tofu"\s"workspace"
        | (?m:^) \s+ [0-9]+: \s+ (source|version) \s* = .* \b (var|local) \.
        | (?m:^) \s+ [0-9]+: \s+ module \s .* \b source \s* = .* \b (var|local) \."#
    );
    signs.is_match(text)
}

/// Whether `init` could not get a module that lies outside the work.
pub fn lacks_remote_module(text: &str) -> bool {
    let signs = regex!(
        r"(?m)^Error: (Failed to download module|Error accessing remote module registry|Module not found)"
    );
    signs.is_match(text)
}

/// Whether the configuration that this version refused asks for a later one: by `required_version`, or
/// by the `language` block that came with OpenTofu 1.12.
pub fn asks_for_later_engine(text: &str, version: &str) -> bool {
    let refused = regex!(
        r#"(?s)Error: Unsupported \w+ Core version.*?required_version"?\s*[=:]\s*"([^"]*)""#
    );
    let pin = refused
        .captures(text)
        .and_then(|it| Constraint::parse(&it[1]));
    pin.is_some_and(|pin| pin.needs_later_than(version))
        || regex!(r#"Blocks\sof\stype\s"language"\sare\snot\sexpected"#).is_match(text)
}

/// The transcript without what comes before its first error.
pub fn from_first_error(text: &str) -> &str {
    let starts = regex!(r"(?m)^Error: ").find_iter(text);
    let errors = Vec::from_iter(starts.map(|error| &text[error.start()..]));
    // Terraform's `init` first announces that errors follow, and calls that an error too.
    let is_real = |error: &&&str| !error.starts_with("Error: Terraform encountered problems");
    errors
        .iter()
        .find(is_real)
        .or(errors.first())
        .unwrap_or(&text)
}

/// The file that the first error points at, relative to where the engine ran.
pub fn blamed_file(text: &str) -> Option<&str> {
    let place = regex!(r"(?m)^\s+on (\S+) line [0-9]+");
    Some(place.captures(from_first_error(text))?.get(1)?.as_str())
}
