//! Fuzzes the readers of the kind of file that the variable `KIND` names.
#![no_main]

use std::sync::LazyLock;

static KIND: LazyLock<String> = LazyLock::new(|| std::env::var("KIND").unwrap_or_default());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    iac_grader::fuzzing::read(&KIND, bytes);
});
