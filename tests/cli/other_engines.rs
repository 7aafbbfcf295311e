//! Right work is never failed for being graded with another engine than the learner's.

use crate::support::{TERRAFORM, TOFU, TOFU_1_9, World, binary_of, cache, script};

const CLEAN: &str = "[check.c]\nuse = 'plan-clean'";

fn applied(engine: &'static str, code: &str) -> World {
    let world = World::empty().graded_by(engine);
    world.write("main.tf", code).apply(".");
    world
}

#[test]
fn code_that_an_older_or_other_engine_refuses_gets_no_score() {
    for (writer, grader, prefix) in [
        (TERRAFORM, TOFU_1_9, "element([\"a\", \"b\"], -1)"),
        (
            TOFU,
            TOFU_1_9,
            "local.none != null && local.none.on ? \"a\" : \"b\"",
        ),
        (TOFU, TERRAFORM, "tofu.workspace"),
    ] {
        let code = format!(
            "locals {{ none = null }}\nresource \"random_pet\" \"a\" {{ prefix = {prefix} }}\n"
        );
        let world = applied(writer, &code);
        world.try_checks(CLEAN).passes();
        let world = world.graded_by(grader);
        world
            .try_checks(CLEAN)
            .has("s.c", "error", "refuses its code");
        world
            .write("main.tf", "output \"a\" { value = var.none }")
            .try_checks(CLEAN)
            .fails("s.c", "undeclared");
        world
            .write("main.tf", "resource {{")
            .try_checks(CLEAN)
            .has("s.c", "failed", "");

        let world = world.graded_by(writer);
        world.write("main.tf", code + "output \"typo\" { value = var.none }");
        world.try_checks(CLEAN).fails("s.c", "undeclared");
    }
}

#[test]
fn a_variable_in_a_module_s_source_reaches_init() {
    let world = World::empty().graded_by(TOFU);
    world
        .write("blue/main.tf", "")
        .write(
            "main.tf",
            "variable \"kind\" {}\nmodule \"m\" {\n  source = \"./${var.kind}\"\n}",
        )
        .write("blue.tfvars", "kind = \"blue\"");
    let checks = "[check.one]\ndo = [{ plan = ['-var', 'kind=blue'] }]
        [check.file]\ndo = [{ plan = ['-var-file=blue.tfvars'] }]";
    world.try_checks(checks).passes();
    world
        .graded_by(TERRAFORM)
        .try_checks(checks)
        .has("s.one", "error", "only OpenTofu");
}

#[test]
fn an_encrypted_state_gets_no_score_and_hides_no_typo() {
    let code = r#"
        terraform {
          encryption {
            key_provider "pbkdf2" "key" { passphrase = "correct horse battery staple" }
            method "aes_gcm" "aes" { keys = key_provider.pbkdf2.key }
            state { method = method.aes_gcm.aes }
          }
        }
        resource "terraform_data" "a" {}
    "#;
    let world = applied(TOFU, code);
    let checks =
        format!("{CLEAN}\n[check.read]\nexpect = 'state(\"terraform.tfstate\").serial > 0'");
    world
        .try_checks(&checks)
        .has("s.c", "passed", "")
        .has("s.read", "error", "is encrypted");
    let world = world.graded_by(TERRAFORM);
    world
        .try_checks(CLEAN)
        .has("s.c", "error", "made with tofu");
    let world = world.graded_by(TOFU);
    world.write("typo.tf", "output \"typo\" { value = var.none }");
    world.try_checks(CLEAN).fails("s.c", "undeclared");
}

#[test]
fn a_half_written_test_file_stops_the_added_init_as_it_stops_a_real_one() {
    let world = applied(TOFU, "resource \"random_pet\" \"a\" {}");
    world.write("tests/a.tftest.hcl", "run \"a\" {");
    world.try_checks(CLEAN).fails("s.c", "tests/a.tftest.hcl");
}

#[test]
fn a_module_from_a_repository_gets_no_score() {
    let world = World::empty();
    let source = format!("git::file://{}", world.path("library").display());
    world.write(
        "main.tf",
        format!("module \"m\" {{ source = \"{source}\" }}"),
    );
    world.try_checks(CLEAN).has(
        "s.c",
        "error",
        "calls a module that is not in the course's mirror",
    );
}

#[test]
fn the_release_that_wrote_the_work_is_installed_if_it_can_be_had() {
    let world = applied(TOFU_1_9, "resource \"random_pet\" \"a\" {}");
    let fill = format!(
        "mkdir -p cache/engines; ln -s '{0}'/providers '{0}'/bubblewrap-* cache || :; ln -s '{0}'/engines/tofu-1.11.5 cache/engines",
        cache().display()
    );
    assert!(world.shell(&fill).status().unwrap().success());
    // It has one release, and notes each that it is asked for.
    let client = format!(
        "PATH=/usr/bin:/bin; while [ $1 != --prefix ]; do shift; done; echo $3 >>'{}'
        [ $3 = opentofu==1.9.1 ] && mkdir -p $2/bin && cp '{}' $2/bin",
        world.beside("home/asked").display(),
        binary_of(TOFU_1_9).display()
    );
    script(&world.beside("bin/micromamba"), &client);
    let lab = world.lab_of_checks(CLEAN);
    let graded_with = |offline: &str| {
        let mut checker = world.checker(&["--lab", &lab]);
        checker
            .env_remove("IAC_GRADER_ENGINE")
            .env("IAC_GRADER_OFFLINE", offline);
        checker
            .env("PATH", world.beside("bin"))
            .env("IAC_GRADER_CACHE_DIR", world.beside("home/cache"));
        world.graded(&mut checker).passes().0["engine"]["version"].clone()
    };
    assert_eq!(graded_with("1"), "1.11.5");
    assert_eq!(graded_with("0"), "1.9.1");
    world.replace("terraform.tfstate", "1.9.1", "1.10.99");
    assert_eq!([graded_with("0"), graded_with("0")], ["1.11.5"; 2]);
    assert_eq!(world.get("asked"), "opentofu==1.9.1\nopentofu==1.10.99\n");
}

#[test]
fn terraform_plans_in_a_workspace_that_opentofu_has_made() {
    let world = World::solved_lab("workspaces").graded_by(TERRAFORM);
    world.check(&["--lab", "workspaces"]).passes();
}

#[test]
fn a_pin_is_lifted_whatever_comments_stand_in_its_line() {
    let world = World::empty();
    world.write(
        "main.tf",
        "terraform {\n  required_version /* of */ = /* mine */ \"~> 1.12.0\"\n}\n",
    );
    world.try_checks(CLEAN).passes();
}
