//! No secret from a state, a backup or a saved plan reaches any part of any report.

use crate::support::{ENGINES, World};

const FORMATS: [&str; 7] = [
    "terminal",
    "json",
    "junit",
    "markdown",
    "html",
    "github",
    "gradescope",
];

/// Shows the file `said` in every place that a lab can.
const LAB: &str = r#"
[facts]
said = 'file("said")'
[step.s]
title = "Step ${said}"
task = "Task ${said}"
[step.s.check.value]
title = "Check ${said}"
hint = "Hint ${said}"
expect = { that = '[said] == []', otherwise = "Advice ${said}" }
[step.s.check.excerpt]
title = "t"
expect = 'said == ""'
[step.s.check.row]
title = "t"
for_each = '{ (said) = 1 }'
expect = 'true'
[step.s.check.command]
title = "t"
do = [{ exec = ["sh", "-c", "cat said; exit 1"] }]
"#;

fn reports(world: &World) -> String {
    let lab = world.lab(LAB);
    let mut checker = world.checker(&["--lab", &lab, "--verbose"]);
    for format in FORMATS {
        checker.args(["--report", &format!("{format}={format}.out")]);
    }
    assert_eq!(checker.output().unwrap().status.code(), Some(1));
    FORMATS
        .map(|format| world.get(&format!("{format}.out")))
        .concat()
}

#[test]
fn a_secret_that_only_a_backup_has_is_masked_in_every_position() {
    let mut random = fastrand::Rng::with_seed(7);
    for lines in [1, 1, 1, 3, 12] {
        let mut line = || format!("CANARY<&>{}CANARY", "CANARY".repeat(random.usize(..50)));
        let secret = Vec::from_iter((0..lines).map(|_| line())).join("\n");
        let outputs = serde_json::json!({ "o": { "value": secret, "sensitive": true } });
        let state = serde_json::json!({ "version": 4, "outputs": outputs });
        let escaped = serde_json::json!(secret)
            .to_string()
            .replace('<', r"\u003c");
        let lead = "-".repeat(random.usize(..240));
        let world = World::empty();
        world.write("terraform.tfstate.backup", state.to_string());
        world.write("said", format!("{lead}{secret}\n{escaped}"));
        let said = reports(&world);
        assert!(
            said.contains("(sensitive)") && !said.contains("CAN"),
            "{said}"
        );
    }
}

#[test]
fn what_only_a_saved_plan_marks_as_sensitive_is_masked() {
    let main = r#"
        variable "given" { sensitive = true }
        resource "terraform_data" "a" { input = sensitive(upper("canary-of-a-resource")) }
        output "o" {
          value     = upper("canary-of-an-output")
          sensitive = true
        }"#;
    for engine in ENGINES {
        let world = World::empty().graded_by(engine);
        world.write("main.tf", main);
        world.engine(".", "plan -out=saved -var=given=CANARY-OF-A-VARIABLE");
        world.write(
            "said",
            "CANARY-OF-A-VARIABLE CANARY-OF-A-RESOURCE CANARY-OF-AN-OUTPUT",
        );
        let said = reports(&world);
        assert!(
            said.contains("(sensitive)") && !said.contains("CANARY"),
            "{said}"
        );
    }
}

#[test]
fn no_excerpt_is_shown_beside_a_state_that_cannot_be_read() {
    let world = World::empty();
    world.write("said", "CANARY ".repeat(20));
    let excerpt = || {
        let graded = world.try_checks("[check.c]\nexpect = 'file(\"said\") == \"\"'");
        graded.check("s.c")["excerpt"].clone()
    };
    assert!(excerpt().is_string());
    world.write(
        "terraform.tfstate",
        r#"{"outputs": {"o": {"value": "CANARY"#,
    );
    assert!(excerpt().is_null());
}

#[test]
fn short_and_numeric_secrets_are_masked_and_the_words_beside_them_are_not() {
    let world = World::empty();
    let code = r#"
        variable "code" { sensitive = true }
        output "pin" {
          value     = 739184620557
          sensitive = true
        }
        resource "terraform_data" "a" { input = sensitive("Qz7k") }
        resource "random_pet" "b" { keepers = { open = "plain", shut = sensitive("Xw9") } }
    "#;
    world
        .write("main.tf", code)
        .write("terraform.tfvars", "code = 8642")
        .apply(".");
    world.write("said", "739184620557 Qz7k Xw9 8642, a plain string");
    let shown = reports(&world);
    for secret in ["739184620557", "Qz7k", "Xw9", " 8642"] {
        assert!(!shown.contains(secret), "{secret} in {shown}");
    }
    assert!(shown.contains("(sensitive), a plain string"));
}

#[test]
fn a_sensitive_variable_s_line_is_masked_though_the_engine_cannot_read_it() {
    let world = World::empty();
    world.write("main.tf", "variable \"pw\" { sensitive = true }");
    for line in ["pw = HUNTER2hunter", "pw = \"HUNTER2hunter\" x"] {
        let graded = world
            .write("terraform.tfvars", line)
            .try_checks("[check.c]\ndo = [{ plan = [] }]");
        let report = graded.has("s.c", "failed", "").0.to_string();
        assert!(!report.contains("HUNTER2"), "{report}");
    }
}
