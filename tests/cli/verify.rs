//! `verify` finds checks that pass too much and checks that pass too little.

use crate::support::{World, assert_holds};

const SOLUTION: &str = r#"
[step.s]
do = [
  { write = "main.tf", text = 'output "size" { value = 2 }' },
  { run = ["apply", "-auto-approve"], as = "apply" },
  { write = "apply.txt", text = "${apply.stdout}" },
  { write = "answer.txt", text = "lineage=${state(\"terraform.tfstate\").lineage}\n" },
]
"#;
const FAIR: &str =
    r#"'keyvalues(file("answer.txt")).lineage == state("terraform.tfstate").lineage'"#;

/// Verifies a lab with one step, whose checks `a`, `b`, ... have these expectations.
fn verify(world: &World, exit: i32, expectations: &[&str], more: &str) -> String {
    let checks = expectations
        .iter()
        .zip('a'..)
        .map(|(expect, id)| format!("check.{id} = {{ title = 'C', expect = {expect} }}\n"));
    world.put(
        "labs/x/lab.toml",
        format!(
            "format = 1\ntitle = 'X'\n[step.s]\ntitle = 'S'\n{}",
            checks.collect::<String>()
        ),
    );
    world
        .put("labs/x/solution.toml", format!("{SOLUTION}{more}"))
        .says(exit, &["verify"])
}

#[test]
fn a_fair_check_verifies_and_only_what_it_reads_is_sabotaged() {
    let said = verify(&World::empty(), 0, &[FAIR], "");
    assert_holds(
        &said,
        &[
            "swapped terraform.tfstate: caught by s.a",
            "harmless utf-16: costs nothing in 1 file",
        ],
    );
    assert!(
        !said.contains("apply.txt") && !said.contains("main.tf"),
        "{said}"
    );
}

#[test]
fn a_vacuous_check_is_caught_alone_and_beside_a_real_one() {
    let vacuous = r#"'!strcontains(try(file("apply.txt"), ""), "Error")'"#;
    assert_holds(
        &verify(&World::empty(), 1, &[vacuous], ""),
        &["✗ x  starter: s passes before any work is done"],
    );
    assert_holds(
        &verify(&World::empty(), 1, &[FAIR, vacuous], ""),
        &[
            "✓ x  starter",
            "✗ x  unfailed s.b",
            "✗ x  deleted apply.txt: survives, although it is read by s.b",
        ],
    );
}

#[test]
fn an_over_strict_check_is_caught() {
    let strict = [
        (
            r#"'strcontains(file("apply.txt"), "Apply complete")'"#,
            "✗ x  harmless colour: right work fails s.a",
        ),
        (
            r#"'endswith(file("answer.txt"), "\n")'"#,
            "✗ x  harmless final-newline",
        ),
        (
            r#"'strcontains(file("main.tf"), "value = 2")'"#,
            "✗ x  harmless reformatted-hcl",
        ),
        (
            r#"'state("terraform.tfstate").outputs.size == 3'"#,
            "✗ x  solution: right work fails s.a",
        ),
    ];
    for (expectation, line) in strict {
        assert_holds(&verify(&World::empty(), 1, &[expectation], ""), &[line]);
    }
}

#[test]
fn a_survivor_can_be_kept_to_look_at_and_accepted_with_a_reason() {
    let (world, loose) = (
        World::empty(),
        [r#"'keyvalues(file("answer.txt")).lineage != ""'"#],
    );
    assert_holds(
        &verify(&world, 1, &loose, ""),
        &["✗ x  swapped answer.txt: survives"],
    );
    world.says(1, &["verify", "--keep", "kept"]);
    assert!(
        world
            .get("kept/x/swapped-answer.txt/answer.txt")
            .starts_with("lineage=")
    );

    let accept = "[[accept]]\ncase = ['swapped *.txt', 'emptied nothing']\nreason = 'Any will do.'";
    let said = verify(&world, 0, &loose, accept);
    assert_holds(
        &said,
        &[
            "- x  swapped answer.txt: accepted. Any will do.",
            "accepts `emptied nothing`, and no such",
        ],
    );
    assert_holds(
        &verify(&world, 2, &loose, "[[accept]]\ncase = '*'\nreason = ''"),
        &["expected a reason"],
    );
}

#[test]
fn a_mistake_must_fail_its_check_with_its_words_and_its_recovery_must_work() {
    let mistake =
        |id: &str, rest: &str| format!("[mistake.{id}]\ntitle = 'T'\nfails = 's.a'\n{rest}\n");
    let spoil = "do = { write = 'answer.txt', text = 'lineage=1' }";
    let mistakes = [
        mistake("harmless", "do = { remove = 'apply.txt' }"),
        mistake("silent", &format!("{spoil}\nsays = 'a pony'")),
        mistake(
            "unmended",
            &format!("{spoil}\nmend = {{ remove = 'apply.txt' }}"),
        ),
        mistake(
            "stuck",
            "do = { replace = 'main.tf', old = 'absent', new = '' }",
        ),
    ];
    assert_holds(
        &verify(&World::empty(), 1, &[FAIR], &mistakes.concat()),
        &[
            "✗ x  mistake harmless: passes s.a",
            "✗ x  mistake silent: fails s.a, which does not say \"a pony\"",
            "✗ x  mistake unmended: right work fails s.a",
            "✗ x  mistake stuck: An action of the mistake stuck failed: main.tf does not contain",
        ],
    );
}

#[test]
fn a_step_that_needs_later_work_is_caught() {
    let world = World::empty();
    let step = |id: &str| {
        format!(
            "[step.{id}]\ntitle = 'S'\ncheck.c = {{ title = 'C', expect = 'file(\"b\") != \"\"' }}\n"
        )
    };
    world.put(
        "labs/x/lab.toml",
        format!("format = 1\ntitle = 'X'\n{}{}", step("one"), step("two")),
    );
    world.put(
        "labs/x/solution.toml",
        "step.one.do = []\nstep.two.do = { write = 'b', text = 'b' }",
    );
    assert_holds(
        &world.says(1, &["verify", "x"]),
        &["✗ x  after one: right work fails one.c"],
    );
}

#[test]
fn files_that_only_the_engine_reads_are_sabotaged_too() {
    let world = World::empty();
    world.put(
        "labs/x/lab.toml",
        "format = 1\ntitle = 'X'\nstep.s = { title = 'S', check.c.use = 'plan-clean' }",
    );
    let said = world
        .put("labs/x/solution.toml", SOLUTION)
        .says(1, &["verify"]);
    assert_holds(
        &said,
        &[
            "✓ x  deleted terraform.tfstate: caught",
            "✗ x  swapped terraform.tfstate: survives",
        ],
    );
}

#[test]
fn without_an_engine_nothing_is_called_broken() {
    let world = World::empty();
    world.says(0, &["new", "lab", "x"]);
    assert_holds(
        &world.says(3, &["verify", "x", "--engine", "/nonexistent/tofu"]),
        &["! x  solution: could not tell"],
    );
}

#[test]
fn saved_json_gets_no_colours_and_a_blocked_check_gets_no_credit() {
    let world = World::empty();
    let lab = r#"format = 1
        title = 'X'
        [step.s]
        title = 'S'
        check.json = { title = 'C', expect = 'jsondecode(file("out.json")).size.value == 2' }
        [step.guard]
        title = 'G'
        needs = ['s']
        check.cross = { title = 'C', expect = 'fileexists("out.json")' }"#;
    let solution = r#"step.guard.do = []
        step.s.do = [
          { write = "main.tf", text = 'output "size" { value = 2 }' },
          { run = ["apply", "-auto-approve"] },
          { run = ["output", "-json"], as = "out" },
          { write = "out.json", text = "${out.stdout}" },
        ]"#;
    world
        .put("labs/x/lab.toml", lab)
        .put("labs/x/solution.toml", solution);
    let said = world.says(1, &["verify"]);
    assert_holds(
        &said,
        &["✓ x  harmless utf-16", "✗ x  unfailed guard.cross"],
    );
    assert!(
        !said.contains("colour") && !said.contains("by guard.cross"),
        "{said}"
    );
}
