//! Seeing what a check did: `check --trace`, `verify --keep` and `eval --check`.

use crate::parsers;
use crate::support::{World, assert_holds, snapshot};

const MAIN: &str = r#"
variable "v" { default = "old" }
resource "terraform_data" "a" { input = var.v }
resource "random_password" "p" { length = 20 }
"#;
const CHECKS: &str = r#"
[check.apply]
do = [
  { run = ["init"] },
  { run = ["apply", "-auto-approve"], env.TF_VAR_v = "new one", as = "applied" },
  { exec = ["sh", "-c", "seq 5000; cat terraform.tfstate"] },
  { let.input = 'state("terraform.tfstate").resources["terraform_data.a"].input.value' },
]
expect = 'input == "other"'
[check.rows]
for_each = '["../up", "b"]'
do = [{ write = "key.txt", text = "${each.key}" }]
expect = 'true'
"#;

#[test]
fn a_trace_has_each_command_in_full_the_values_and_the_copy() {
    let world = World::empty();
    let lab = world.write("main.tf", MAIN).lab_of_checks(CHECKS);
    world
        .check(&["--lab", &lab, "--trace", "trace"])
        .misses(&["s"]);
    let page = |name: &str| world.get(&format!("trace/s.apply/{name}"));
    assert_holds(
        &page("result.txt"),
        &["failed", "lab.toml:", "input == \"other\""],
    );
    assert_holds(&page("01-init.txt"), &["Initializing provider plugins"]);
    assert_holds(
        &page("02-apply.txt"),
        &[
            "tofu apply -auto-approve",
            "TF_VAR_v='new one'",
            "exit code 0",
            "Apply complete",
        ],
    );
    let values = parsers::json(&world.beside("home/trace/s.apply/values.json"));
    assert_eq!(
        (&values["input"], &values["applied"]["exit"]),
        (&"new one".into(), &0.into())
    );

    let state = "../home/trace/s.apply/files/terraform.tfstate";
    let password = world.attribute(state, "p", "result");
    let output = page("03-exec.txt");
    assert_holds(&output, &["\n1\n2\n", "\n5000\n", "(sensitive)"]);
    assert!(!output.contains(&password));
    assert_eq!(world.get("trace/s.rows[..-up]/files/key.txt"), "../up");

    let check = |trace: &str| world.says(2, &["check", "../work", "--lab", &lab, "--trace", trace]);
    assert_holds(&check("trace"), &["not an empty folder"]);
    assert_holds(&check("../work/trace"), &["part of the work"]);
}

#[test]
fn eval_sees_the_names_and_files_that_a_check_ended_with() {
    let world = World::empty();
    let lab = world.write("main.tf", MAIN).lab_of_checks(CHECKS);
    let eval = |exit: i32, expression: &str, row: &str| {
        world.says(
            exit,
            &["eval", expression, "../work", "--lab", &lab, "--check", row],
        )
    };
    assert_eq!(
        eval(0, r#""${input} ${applied.exit}""#, "s.apply"),
        "\"new one 0\"\n"
    );
    assert_eq!(
        eval(0, r#"file("key.txt") == each.key"#, "s.rows[b]"),
        "true\n"
    );
    assert_holds(&eval(2, "1", "s.rows"), &["s.rows[../up], s.rows[b]"]);
    assert_holds(&eval(2, "1", "s.aply"), &["did you mean `s.apply`"]);
}

#[test]
fn verify_keeps_the_trace_of_a_broken_case_and_of_a_failed_action() {
    let world = World::empty();
    let lab = world.lab_of_checks("[check.c]\ndo = [{ exec = ['cat', 'a.txt'], as = 'cat' }]\nexpect = 'cat.stdout == \"right\"'");
    let solve = |action: &str, keep: &str| {
        let solution = format!("step.s.do = [{action}]");
        world.put("../course/labs/trial/solution.toml", solution);
        world.says(1, &["verify", &lab, "--keep", keep]);
    };
    solve("{ write = 'a.txt', text = 'wrong' }", "kept");
    assert_eq!(world.get("kept/trial/solution/a.txt"), "wrong");
    assert_holds(
        &world.get("kept/trial/solution.trace/s.c/01-exec.txt"),
        &["--- stdout ---\nwrong"],
    );
    let kept = snapshot(&world.beside("home/kept/trial"));
    assert!(!kept.keys().any(|path| path.starts_with("starter.trace")));

    solve("{ exec = ['sh', '-c', 'echo stuck; exit 4'] }", "stuck");
    let page = world.get("stuck/trial/actions.trace/the-solution-of-s/01-exec.txt");
    assert_holds(&page, &["exit code 4", "stuck"]);
}
