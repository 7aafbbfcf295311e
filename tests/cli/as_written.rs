//! A check reads what the learner handed in, and never takes the grader's changes or other files for that.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::support::{World, assert_holds, zip};

const PET: &str = "resource \"random_pet\" \"a\" {}\n";

#[test]
fn the_lock_file_is_the_learner_s_after_any_command() {
    let world = World::empty();
    world.write("main.tf", PET);
    let checks = ["plan = []", "run = ['init']"].iter().zip(1..).map(|(action, number)| {
        format!(
            "[check.read{number}]\ndo = [{{ {action} }}]\nexpect = 'file(\".terraform.lock.hcl\") == \"# mine\"'
            [check.list{number}]\ndo = [{{ {action} }}]\nexpect = 'length(fileset(\".\", \"**/*.hcl\")) == 1'\n"
        )
    });
    let checks = String::from_iter(checks);
    let graded = world.try_checks(&checks);
    assert!(
        graded
            .checks()
            .iter()
            .all(|(_, check)| check["status"] == "failed")
    );
    world
        .write(".terraform.lock.hcl", "# mine")
        .try_checks(&checks)
        .passes();
}

#[test]
fn a_lifted_required_version_reads_as_it_was_written() {
    let world = World::empty();
    world.write(
        "main.tf",
        format!("terraform {{ required_version = \"~> 1.7.0\" }}\n{PET}"),
    );
    let expect = "expect = 'config(\".\")[0].attrs.required_version == \"~> 1.7.0\"'";
    let graded = world.try_checks(&format!(
        "[check.plain]\ndo = [{{ plan = [] }}]\n{expect}
        [check.edited]\ndo = [{{ drop = 'resource.random_pet.a' }}, {{ plan = [] }}]\n{expect}"
    ));
    assert_holds(
        &graded.passes().0["adaptations"].to_string(),
        &["was lifted"],
    );
    let grep = "[check.c]\ndo = [{ exec = ['grep', '1.7.0', 'main.tf'] }]";
    world.try_checks(grep).has("s.c", "error", "was lifted");
}

#[test]
fn a_check_that_expects_a_refusal_is_not_failed_by_a_lifted_pin() {
    let world = World::empty();
    world.write("main.tf", "terraform { required_version = \">= 99\" }");
    let checks = "[check.c]\ndo = [{ run = ['init'], exit = 1 }]";
    world.try_checks(checks).has("s.c", "error", "was lifted");
    world.write("main.tf", "terraform { required_version = \">= 1\" }");
    world.try_checks(checks).fails("s.c", "exited with 0");
}

#[test]
fn a_mode_is_the_same_with_and_without_commands() {
    let world = World::empty();
    for name in ["key", "old.tfstate"] {
        world.write(name, "{}");
        fs::set_permissions(world.path(name), fs::Permissions::from_mode(0o400)).unwrap();
    }
    let checks = "[check.kept]\ndo = [{ exec = ['true'] }]\nexpect = ['filemode(\"key\") == \"0400\"', 'filemode(\"old.tfstate\") == \"0400\"']
        [check.changed]\ndo = [{ exec = ['chmod', '600', 'key'] }]\nexpect = 'filemode(\"key\") == \"0600\"'";
    world.try_checks(checks).passes();
}

#[test]
fn a_saved_plan_of_any_name_is_not_taken_for_the_work() {
    let world = World::empty();
    let lab = world.lab_of_checks("[check.c]\nexpect = 'config(\".\")[0].labels[1] == \"final\"'");
    world
        .write("main.tf", "resource \"terraform_data\" \"draft\" {}")
        .write("a.tf", "")
        .write("b.tf", "");
    world.engine(".", "plan -out saved");
    let plan = fs::read(world.path("saved")).unwrap();
    let code = b"resource \"terraform_data\" \"final\" {}";
    for name in ["tfplan", "plan.out", "plan.zip"] {
        world.put("upload.zip", zip([("main.tf", &code[..]), (name, &plan)]));
        world.says(0, &["check", "upload.zip", "--lab", &lab]);
    }
}

#[test]
fn work_for_another_lab_gets_no_score_from_check() {
    let world = World::solved_lab("workspaces");
    world.says_to(0, "pack ../work --lab workspaces --output upload/work.zip");
    for path in ["upload --unwrap", "upload/work.zip", "../work --unwrap"] {
        let said = world.says_to(3, &format!("check {path} --lab iac-state"));
        assert_holds(&said, &["work for the lab workspaces"]);
    }
}
