//! `verify` changes the solution's code, for the worse and harmlessly.

use crate::support::{TERRAFORM, TOFU, World, assert_holds};

const CODE: &str = r#"variable "size" { default = 2 }
resource "terraform_data" "web" {
  input            = var.size
  triggers_replace = "v1"
}
output "size" { value = terraform_data.web.output }
"#;
const BY_ADDRESS: &str =
    r#"expect = 'state("terraform.tfstate").resources["terraform_data.web"].input.value == 2'"#;
const BY_TYPE: &str = r#"do = { run = ["apply", "-auto-approve"] }, expect = 'resources("terraform_data")[*].input.value == [2]'"#;

fn course(engine: &'static str, header: &str, check: &str, more: &str) -> World {
    let world = World::empty().graded_by(engine);
    let lab = format!(
        "format = 1\ntitle = 'X'\n{header}\nstep.s.title = 'S'\nstep.s.check.c = {{ title = 'C', {check} }}\nstep.s.check.p.use = 'plan-clean'"
    );
    let solution = r#"step.s.do = [{ copy = "lab:main.tf", to = "main.tf" }, { run = ["apply", "-auto-approve"] }]
        [[accept]]
        case = "swapped *"
        reason = "Any state will do.""#;
    world
        .put("labs/x/lab.toml", lab)
        .put("labs/x/main.tf", CODE)
        .put("labs/x/solution.toml", format!("{solution}\n{more}"));
    world
}

#[test]
fn what_no_check_notices_is_listed_and_fails_only_a_strict_run() {
    let world = course(TOFU, "", BY_TYPE, "");
    let unnoticed = [
        "? x  changed resource.terraform_data.web.triggers_replace in main.tf: no check notices \"v2\" in place of \"v1\", on line 4",
        "? x  cut resource.terraform_data.web.input in main.tf: no check notices (2) in place of var.size",
        "? x  dropped output.size in main.tf",
    ];
    let said = world.says_to(0, "verify");
    assert_holds(&said, &unnoticed);
    assert!(!said.contains("variable.size"), "{said}");
    assert!(!world.says_to(0, "verify --quick").contains('?'));

    let accept = "[[accept]]\ncase = ['* output.*', 'changed *']\nreason = 'Open.'";
    let said = course(TOFU, "", BY_TYPE, accept).says_to(1, "verify --strict");
    assert_holds(
        &said,
        &[
            "✗ x  cut resource.terraform_data.web.input",
            "- x  dropped output.size",
            "1 broken",
        ],
    );
}

#[test]
fn a_check_may_demand_only_the_names_that_the_task_fixes() {
    let harmless = [
        "✓ x  harmless renamed",
        "✓ x  harmless in-module",
        "✓ x  harmless variables",
    ];
    assert_holds(
        &course(TERRAFORM, "", BY_TYPE, "").says_to(0, "verify --quick"),
        &harmless,
    );

    let said = course(TOFU, "", BY_ADDRESS, "").says_to(1, "verify --quick");
    assert_holds(
        &said,
        &[
            "✗ x  harmless renamed",
            "✗ x  harmless in-module",
            "`fixed_names`",
        ],
    );
    for header in [
        "fixed_names = 'terraform_data.*'",
        "step.s.task = 'Make `terraform_data.web`.'",
    ] {
        course(TOFU, header, BY_ADDRESS, "").says_to(0, "verify --quick");
    }
    course(
        TOFU,
        "step.s.task = 'Make `terraform_data.webs`.'",
        BY_ADDRESS,
        "",
    )
    .says_to(1, "verify --quick");
}

#[test]
fn a_check_that_reads_a_value_off_the_code_is_caught() {
    let check = r#"expect = 'contains([for it in config(".") : lookup(it.attrs, "triggers_replace", "")], "v1")'"#;
    let said = course(TOFU, "fixed_names = '*'", check, "").says_to(1, "verify --quick");
    assert_holds(&said, &["✗ x  harmless variables: right work fails s.c"]);
}

#[test]
fn eval_queries_what_a_check_has_applied() {
    let world = course(TOFU, "", BY_TYPE, "");
    world.trust_the_work().write("main.tf", CODE);
    let query = [
        "eval",
        "resources(\"*\")[0].triggers_replace.value",
        "../work",
        "--lab",
        "x",
    ];
    assert_eq!(
        world.says(0, &[&query[..], &["--check", "s.c"]].concat()),
        "\"v1\"\n"
    );
    assert_holds(&world.says(2, &query), &["has run `apply`"]);
}
