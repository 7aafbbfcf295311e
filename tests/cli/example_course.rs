//! The example course, from its author to its gradebook.

use crate::integrations::run_action_on;
use crate::support::{World, assert_holds, printed};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn run(world: &World, commands: &str) -> String {
    let output = world.shell(commands).output().unwrap();
    assert!(output.status.success(), "{commands}\n{}", printed(&output));
    printed(&output)
}

/// Does the first lab from its task alone, with `port` as the code for the port.
fn solve(world: &World, learner: &str, port: &str) {
    let dir = format!("../home/{learner}");
    run(
        world,
        &format!("cd public; iac-grader start service-file ../{learner} --learner {learner}"),
    );
    let task = run(world, &format!("cd {learner}; iac-grader task"));
    let service = &regex::regex!("Your service is `([^`]+)`")
        .captures(&task)
        .unwrap()[1];
    let own_port = regex::regex!("[0-9]{4}")
        .find(&world.get(&format!("{learner}/main.tf")))
        .unwrap()
        .as_str()
        .to_owned();
    let port = port.replace("OWN", &own_port);
    let resource = format!(
        "resource \"local_file\" \"f\" {{\n  filename = \"out/service.yaml\"\n  file_permission = \"0600\"\n  \
         content = \"name: {service}\\nport: {port}\\n\"\n}}\n"
    );
    world
        .write(&format!("{dir}/service.tf"), resource)
        .apply(&dir);
    let said = run(
        world,
        &format!(
            "cd {learner}; iac-grader check; iac-grader pack --output ../class/{learner}.tar.gz"
        ),
    );
    assert_holds(&said, &["3 of 6 points so far.", "Points that depend on"]);
}

#[test]
fn only_own_work_that_passes_the_hidden_checks_gets_full_marks() {
    let world = World::empty();
    let course = format!("--config {ROOT}/examples/course/grader.toml");
    run(
        &world,
        &format!("iac-grader publish {course} --output public"),
    );
    solve(&world, "ada", "${var.port}");
    solve(&world, "bob", "OWN");
    // One hands in a classmate's archive, and one also puts their own id into it.
    run(
        &world,
        "cp class/ada.tar.gz class/cy.tar.gz; cp -R ada class/dee; sed -i 's/\"ada\"/\"dee\"/' class/dee/.iac-grader",
    );

    world.put("roster.csv", "login\nada\nbob\ncy\ndee\n");
    let said = world.says_to(
        1,
        &format!("batch class {course} --roster roster.csv --output out"),
    );
    assert_holds(&said, &["Made for somebody else (1): cy"]);
    let rows = [
        "ada,passed,6,6",
        "bob,failed,3,6",
        "cy,failed,1,6",
        "dee,failed,1,6",
    ];
    assert_holds(&world.get("out/grades.csv"), &rows);
    let why = "With another value for";
    let [for_learner, for_staff] =
        ["reports", "staff"].map(|it| world.get(&format!("out/{it}/bob.json")));
    assert_eq!(
        for_staff.matches(why).count() - for_learner.matches(why).count(),
        2
    );
    assert_holds(
        &for_learner,
        &["A hidden check failed: The file follows the variable"],
    );
}

#[test]
fn the_github_recipes_publish_the_edition_and_grade_with_it() {
    let world = World::empty();
    let workflow = include_str!("../../integrations/github/publish.yml");
    let script = workflow.split_once("run: |\n").unwrap().1;
    let prepare = format!(
        "cp -R '{ROOT}/examples/course' course; mkdir course/bin; ln -s \"$(command -v iac-grader)\" course/bin/
        git init -q --bare remote; git clone -q remote edition"
    );
    run(
        &world,
        &format!("{prepare}; ({script}); ({script}); git clone -q remote public"),
    );
    let published = run(&world, "cd public; git log --all --name-only");
    assert_holds(&published, &["tests/subnets.tftest.hcl"]);
    assert!(
        !published.contains("hidden") && !published.contains("solution"),
        "{published}"
    );

    solve(&world, "ada", "OWN");
    let (exit, log, outputs) = run_action_on("service-file", &world, "ada", "../public");
    assert_eq!(exit, Some(0), "{log}");
    assert_holds(
        &(log + &outputs),
        &["which are hidden here", "score=3\nmax-score=6"],
    );
}
