//! The examples in the docs, run as they are printed.

use std::collections::BTreeSet;
use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::Stdio;

use crate::support::{World, assert_holds, cache, printed, set_up, zip};

/// The fenced blocks of a page that are in this language.
fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    page.split("```")
        .skip(1)
        .step_by(2)
        .filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n'))
        .collect()
}

/// Runs each `sh` block of a page. It must print the lines of the `text` block that follows, and may fail
/// only if those show a failure.
fn follow(page: &str, world: &World) {
    let fenced: Vec<&str> = page.split("```").skip(1).step_by(2).collect();
    for (index, block) in fenced.iter().enumerate() {
        let Some(commands) = block.strip_prefix("sh\n") else {
            continue;
        };
        let shown = fenced
            .get(index + 1)
            .and_then(|next| next.strip_prefix("text\n"))
            .unwrap_or_default();
        let output = world.shell(commands).output().unwrap();
        let said = printed(&output);
        assert_eq!(
            output.status.success(),
            !shown.contains("error:") && !shown.contains('✗'),
            "{commands}\n{said}"
        );
        for line in shown.lines() {
            assert!(
                said.lines().any(|printed| printed == line),
                "no `{line}` from\n{commands}\n{said}"
            );
        }
    }
}

#[test]
fn the_authoring_guide_ends_with_a_started_lab() {
    let world = World::empty();
    follow(
        include_str!("../../docs/authoring.md"),
        world.trust_the_work(),
    );
    assert_holds(&world.get("for-learners/mine/main.tf"), &["hashicorp/aws"]);
}

#[test]
fn the_guide_to_a_course_ends_with_a_verified_lab() {
    let world = World::empty();
    follow(include_str!("../../docs/course.md"), &world);
    world.says(0, &["verify", "--quick"]);
}

#[test]
fn the_cloud_guide_grades_its_work() {
    follow(
        include_str!("../../docs/cloud.md"),
        World::empty().trust_the_work(),
    );
}

#[test]
fn the_readme_shows_what_demo_prints() {
    let without_ids = |text: &str| {
        regex::Regex::new("\"[0-9a-f]{8}\"")
            .unwrap()
            .replace_all(text, "ID")
            .into_owned()
    };
    let world = World::empty().graded_by(crate::support::TOFU);
    let output = world.grader().arg("demo").output().unwrap();
    assert!(output.status.success(), "{}", printed(&output));
    let shown = blocks(include_str!("../../README.md"), "text")[0];
    assert_eq!(
        without_ids(shown),
        without_ids(&String::from_utf8(output.stdout).unwrap())
    );
}

#[test]
fn the_readme_s_commands_work_for_each_kind_of_user() {
    let world = World::solved();
    world.says(0, &["pack", "../work", "--output", "work.tar.gz"]);
    let upload = fs::read(world.beside("home/work.tar.gz")).unwrap();
    world.put("download.zip", zip([("ada_1_2_lab.tar.gz", upload)]));
    world.put(
        "solved/main.tf",
        "resource \"aws_vpc\" \"a\" { cidr_block = \"10.0.0.0/16\" }",
    );
    let lines = blocks(include_str!("../../README.md"), "sh")[1].lines();
    let commands = Vec::from_iter(lines.filter(|it| it.starts_with("iac-grader ")));
    follow(&format!("```sh\n{}\n```", commands.join("\n")), &world);
    assert_holds(&world.get("graded/grades.csv"), &["ada"]);
    assert_holds(&world.get("labs/first/lab.toml"), &["aws_vpc"]);
}

#[test]
fn the_guide_s_pack_is_made_from_the_real_provider() {
    let world = World::empty();
    world.settings("");
    follow(include_str!("../../docs/stand-in.md"), &world);
    assert!(world.beside("home/packs/random/3.9.0.pack").is_file());
}

#[test]
fn the_learner_s_guide_ends_with_an_archive() {
    let world = World::empty();
    follow(include_str!("../../docs/learners.md"), &world);
    assert_holds(
        &world.says(1, &["check", "iac-state.tar.gz"]),
        &["0 of 7 points."],
    );
}

#[test]
fn the_commands_for_ci_and_for_a_class_work() {
    let world = World::solved();
    world.says(0, &["pack", "../work", "--output", "submission"]);
    let upload = fs::read(world.beside("home/submission")).unwrap();
    world.put("submissions.zip", zip([("ada_1_2_lab.tar.gz", upload)]));
    let export = "Student,ID,Section,State lab (4)\nPoints Possible,,,70\nAda,1,,\n";
    let classes = include_str!("../../docs/classes.md");
    world.put("export.csv", export);
    world.put("appeals.csv", blocks(classes, "csv")[0]);
    follow(include_str!("../../docs/ci.md"), &world);
    follow(classes, &world);
    assert_holds(&world.get("report.xml"), &["7 of 7 points."]);
    assert_holds(&world.get("term/canvas.csv"), &["Ada,1,,65"]);
    assert_eq!(
        world.get("merged/grades.csv"),
        world.get("graded/grades.csv")
    );
}

#[test]
fn the_service_in_the_guide_stores_a_state() {
    let world = World::empty();
    let example = blocks(include_str!("../../docs/services.md"), "toml")[0];
    let lab = world.lab(&format!("{example}\n[step.store]\ntitle = 'S'"));
    set_up(cache(), &["--lab", &lab, "--sandbox", "bubblewrap"]);
    let resource = "resource \"terraform_data\" \"a\" {}";
    world.write("main.tf", resource);
    world.check(&["--lab", &lab]).misses(&["store"]);
    let backend = "backend \"s3\" {\nbucket = \"states\"\nkey = \"terraform.tfstate\"\nregion = \"eu-west-3\"\n}";
    world.write("backend.tf", format!("terraform {{\n{backend}\n}}"));
    world.check(&["--lab", &lab]).passes();
}

/// Those that stand in a sentence or a table, and not in a block.
fn quoted_commands() -> BTreeSet<String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let pages = fs::read_dir(root.join("docs"))
        .unwrap()
        .map(|it| it.unwrap().path());
    let pages = pages.filter(|it| it.extension().is_some_and(|it| it == "md"));
    let texts = pages
        .chain([root.join("README.md")])
        .map(|it| fs::read_to_string(it).unwrap());
    let text = String::from_iter(texts);
    let found = regex::regex!("`(iac-grader [^`]+)`").captures_iter(&text);
    found.map(|it| it[1].replace('\n', " ")).collect()
}

#[test]
fn each_command_in_a_sentence_works() {
    let world = World::solved();
    let prepare = "iac-grader pack ../work --output work.tar.gz; iac-grader new lab labs/pets
        mkdir work class; cp work.tar.gz class/ada.tar.gz; cp -r ../work ada
        for work in ada ../work; do (cd $work; git init -q; git config user.name L; git config user.email l@example.com); done
        (cd ada; git add -f .; git commit -qm Work); printf 'name,url\\nAda,%s\\n' $PWD/ada >class.csv
        echo 'resource \"aws_vpc\" \"a\" { cidr_block = \"10.0.0.0/16\" }' >work/main.tf
        iac-grader new lab labs/network --from work; echo 'format = 1' >grader.toml
        iac-grader start aws-network cloud; iac-grader start iac-state begun";
    follow(&format!("```sh\n{prepare}\n```"), &world);
    let commands = quoted_commands();
    assert!(commands.len() > 20);
    // `verify` would try the drafts that the others have made.
    let (first, others): (Vec<_>, Vec<_>) = commands.iter().partition(|it| it.contains(" verify"));
    for command in first.into_iter().chain(others) {
        let folder = match command.split(' ').nth(1).unwrap() {
            "hint" | "task" | "reset" => "begun",
            "shell" => "cloud",
            "check" if !command.contains(['.', 'F']) => "../work",
            "watch" | "solution" | "pack" | "handout" => "../work",
            _ => ".",
        };
        let typed = command
            .replace("[STEP]", "1")
            .replace("FILE", "work.tar.gz");
        let typed = typed.replace("LAB", "iac-state").replace("NAME", "own");
        let mut shell = world.shell(&format!("cd {folder}; exec {typed}"));
        if command.contains(" mark ") {
            let mut server = shell.stdout(Stdio::piped()).spawn().unwrap();
            let mut lines = BufReader::new(server.stdout.take().unwrap()).lines();
            assert!(lines.any(|it| it.unwrap().contains("http://127.0.0.1")));
            server.kill().and_then(|()| server.wait()).unwrap();
        } else {
            let output = shell.output().unwrap();
            assert!(output.status.success(), "{typed}\n{}", printed(&output));
        }
    }
}
