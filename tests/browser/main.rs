//! The pages of a class, as headless Chromium lays them out and runs them.
#![expect(
    clippy::unwrap_used,
    clippy::expect_used,
    reason = "helpers may fail as the tests that call them do"
)]

mod chromium;
mod class;
mod marking;

use std::fs;
use std::path::Path;
use std::process::Command;

const HOSTILE: &str = r#""></script><img src=x onerror=alert(1)>#?%"#;
/// As hostile as a submission's name can be.
const EVE: &str = "eve' onfocus='x&y#%";

fn write(dir: &Path, path: &str, text: &str) {
    fs::create_dir_all(dir.join(path).parent().unwrap()).unwrap();
    fs::write(dir.join(path), text).unwrap();
}

fn grader(dir: &Path, arguments: &str) -> Command {
    let mut grader = Command::new(env!("CARGO_BIN_EXE_iac-grader"));
    grader
        .env_clear()
        .current_dir(dir)
        .args(arguments.split_whitespace());
    grader
}

#[track_caller]
fn run(dir: &Path, exit: i32, arguments: &str) {
    assert_cmd::Command::from_std(grader(dir, arguments))
        .assert()
        .code(exit);
}
