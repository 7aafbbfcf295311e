//! What a check can ask for beside the usual copy: the work as it was submitted, and as it was started.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use crate::support::{TERRAFORM, TOFU, TOFU_1_9, World, assert_holds};

const LOCK: &str = "provider \"registry.terraform.io/hashicorp/random\" {\n  version = \"3.5.1\"\n  hashes = [\n    \"h1:AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA=\",\n  ]\n}\n";
const ID: &str = "resource \"random_id\" \"a\" { byte_length = 2 }\n";

fn world(engine: &'static str, code: &str) -> World {
    let world = World::empty().graded_by(engine);
    world.trust_the_work().write("main.tf", code);
    world
}

#[test]
fn a_pin_holds_in_a_check_that_asks_for_it_and_each_action_has_its_engine() {
    let checks = format!(
        r#"[check.kept]
        as_submitted = true
        do = [{{ run = ["validate"], engine = "{TOFU_1_9}", exit = 1 }}, {{ run = ["validate"] }}, {{ plan = [], engine = "{TERRAFORM}" }}]
        [check.lifted]
        do = [{{ run = ["apply", "-auto-approve"] }}, {{ run = ["version"], engine = "{TOFU_1_9}", as = "old" }}, {{ plan = [], engine = "{TOFU_1_9}" }}]
        expect = ['strcontains(old.text, "v1.9.1")', 'engine.version == "1.11.5"']"#
    );
    let world = world(
        TOFU,
        &format!("{ID}terraform {{ required_version = \">= 1.10\" }}"),
    );
    world.try_checks(&checks).passes();
    world
        .write("main.tf", ID)
        .try_checks(&checks)
        .fails("s.kept", "exited with 0");
}

#[test]
fn a_cloud_block_stays_in_a_check_that_asks_for_it() {
    let checks = r#"[check.c]
        as_submitted = true
        do = [{ run = ["init", "-backend=false"] }, { run = ["validate"], init = false }, { exec = ["ls"], as = "files" }]
        expect = '!strcontains(files.text, "override")'"#;
    let cloud = "terraform {\n  cloud {\n    hostname = \"127.0.0.1:1\"\n    organization = \"a\"\n  }\n}\n";
    world(TERRAFORM, &format!("{ID}{cloud}"))
        .try_checks(checks)
        .passes();
}

#[test]
fn a_lock_file_from_another_machine_holds_on_either_engine() {
    let checks = r#"[check.readonly]
        do = [{ run = ["init", "-lockfile=readonly"] }, { plan = [], init = false }]
        [check.written]
        do = [{ write = ".terraform.lock.hcl", text = '${replace(file(".terraform.lock.hcl"), "3.5.1", "3.9.0")}' }, { plan = [] }]"#;
    for engine in [TOFU, TERRAFORM] {
        let world = world(engine, ID);
        world
            .write(".terraform.lock.hcl", LOCK)
            .try_checks(checks)
            .passes();
        world.write("more.tf", "resource \"null_resource\" \"a\" {}");
        world.try_checks(checks).fails("s.readonly", "`init`");
    }
}

#[test]
fn a_check_compares_the_work_with_what_the_starter_made_for_it() {
    let world = World::empty();
    let id = r#"state("terraform.tfstate").resources["random_id.a"].hex"#;
    let lab = |expect: &str| {
        world.lab(&format!("providers = 'random'\nat_start.id = '{id}'\nstep.s = {{ title = 'S', check.c = {{ title = 'C', expect = '{expect}' }} }}"))
    };
    world.put("../course/labs/trial/starter/main.tf", ID.replace('2', "8"));
    world.put(
        "../course/labs/trial/starter.toml",
        "do = { run = ['apply', '-auto-approve'] }",
    );
    let said = world.says(
        2,
        &[
            "lint",
            &lab(r#"file("lab:starter/terraform.tfstate") != """#),
        ],
    );
    assert_holds(&said, &["lab.toml:5", "[at_start]"]);

    let lab = lab(&format!("{id} == at_start.id"));
    world.says(0, &["start", &lab, "../work"]);
    world
        .write(".gitignore", ".*\n")
        .says_to(0, "pack ../work --output w.zip");
    world.says(0, &["check", "w.zip", "--lab", &lab]);
    world.engine("", "apply -auto-approve -replace=random_id.a");
    world
        .check(&["--lab", &lab])
        .fails("s.c", "as it was started");
    world
        .remove(".iac-grader-start")
        .check(&["--lab", &lab])
        .has("s.c", "error", ".iac-grader-start");
}

#[test]
fn variable_files_and_the_modes_of_folders_are_read_also_from_an_archive() {
    let world = World::empty();
    world
        .write("a.tfvars", "\u{feff}size = 2\r\n")
        .write("b.tfvars.json", r#"{"size": 3}"#)
        .write("keys/a", "");
    fs::set_permissions(world.path("keys"), Permissions::from_mode(0o710)).unwrap();
    let lab = world.lab_of_checks(
        r#"[check.c]
        expect = ['tfvars("a.tfvars").size == 2', 'config("b.tfvars.json")[0].attrs.size == 3', 'filemode("keys") == "0710"']"#,
    );
    world.check(&["--lab", &lab]).passes();
    for archive in ["w.zip", "w.tar.gz"] {
        world.says(0, &["pack", "../work", "--lab", &lab, "--output", archive]);
        world.says(0, &["check", archive, "--lab", &lab]);
    }
}

#[test]
fn a_failure_names_its_item_and_has_no_hint_about_something_else() {
    let world = world(TOFU, "output \"a\" { value = 1 }");
    world
        .write("tests/a.tftest.hcl", "run \"one\" {}\nrun \"two\" {}\n")
        .apply("");
    let graded = world.try_checks(
        r#"[check.own]
        use = "plan-clean"
        expect = 'false'
        [check.item]
        expect = 'alltrue([for it in config(".") : !can(it.attrs.value)])'
        [check.plain]
        expect = 'alltrue([for it in ["x", "y"] : lookup({ x = true }, it, false)])'
        [check.missed]
        do = [{ drop = "run.one" }, { expect = '!strcontains(file("tests/a.tftest.hcl"), "one")' }, { run = ["test"], exit = 1 }]"#,
    );
    assert_eq!(graded.check("s.own")["hint"], "");
    graded
        .fails("s.item", "output.a.value in main.tf")
        .fails("s.plain", "\"y\"")
        .fails("s.missed", "no test notices");
}
