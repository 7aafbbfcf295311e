//! A grading that is answered from memory is the one that a fresh run would give.

use std::fs;

use serde_json::Value as Json;

use crate::parsers;
use crate::support::{TERRAFORM, World, assert_holds, binary_of, printed};

/// Each step reads `NAME.txt` in another way. It passes if that says what its check wants.
const LAB: &str = r#"
facts.hidden = 'trimspace(file("fact.txt"))'
step.file = { title = "File", check.c = { title = "C", expect = 'trimspace(file("file.txt")) == "a"' } }
step.engine = { title = "Engine", check.c = { title = "C", do = { run = ["apply", "-auto-approve"] }, expect = 'trimspace(state("terraform.tfstate").outputs.read) == "a"' } }
step.later = { title = "Later", check.c = { title = "C", from = "engine.c", do = { run = ["output"] }, expect = 'trimspace(file("later.txt")) == "a"' } }
step.fact = { title = "Fact", needs = ["file"], check.c = { title = "C", do = { run = ["version"] }, expect = 'hidden == "a"' } }
step.script = { title = "Script", check.c = { title = "C", do = { exec = ["sh", "-c", "wc -c < script.txt"], as = "s" }, expect = 'trimspace(s.stdout) == "1"' } }
"#;
const STEPS: [&str; 5] = ["file", "engine", "later", "fact", "script"];

fn class_of_one(lab: &str) -> World {
    let world = World::empty();
    let lab = world.lab(lab);
    world.settings(&format!("lab = '{lab}'"));
    world.says(0, &["start", &lab, "../work"]);
    world.write(
        "main.tf",
        "output \"read\" {\n  value = file(\"engine.txt\")\n}",
    );
    STEPS
        .iter()
        .for_each(|step| _ = world.write(&format!("{step}.txt"), "a"));
    world.trust_the_work();
    world
}

fn steps_in(world: &World, output: &str) -> Json {
    world.run(&["batch", "../work", "-o", output]);
    let report = parsers::json(&world.beside(&format!("home/{output}/reports/work.json")));
    serde_json::json!([
        report["steps"],
        report["adaptations"],
        report["engine"],
        report["sandbox"]
    ])
}

#[test]
fn after_any_edits_a_remembered_grading_equals_a_fresh_one() {
    let world = class_of_one(LAB);
    let mut random = fastrand::Rng::with_seed(27);
    let mut edits = Vec::new();
    for round in 0..16 {
        let step = random.choice(STEPS).unwrap();
        let file = format!("{step}.txt");
        let edit = random
            .choice([
                "mend all",
                "mend all",
                "break",
                "break",
                "remove",
                "change the check",
            ])
            .unwrap();
        edits.push((edit, step));
        match edit {
            "mend all" => STEPS
                .iter()
                .for_each(|step| _ = world.write(&format!("{step}.txt"), "a")),
            "break" => _ = world.write(&file, "bb"),
            "remove" => _ = fs::remove_file(world.path(&file)),
            _ => {
                let is_changed = |line: &str| line.starts_with(&format!("step.{step} "));
                let lines = LAB.lines().map(|it| {
                    if is_changed(it) {
                        it.replace("==", "!=")
                    } else {
                        it.to_owned()
                    }
                });
                world.lab(&Vec::from_iter(lines).join("\n"));
            }
        }
        let fresh = steps_in(&world, &format!("fresh-{round}"));
        assert_eq!(steps_in(&world, "out"), fresh, "{edits:?}");

        let mut steps = fresh[0].as_array().unwrap().iter();
        let unfinished = steps
            .find(|it| it["status"] != "passed")
            .map_or("Every step", |it| it["title"].as_str().unwrap());
        let said = world
            .shell("cd ../work; iac-grader task")
            .output()
            .unwrap()
            .stdout;
        assert!(
            String::from_utf8_lossy(&said).contains(unfinished),
            "{edits:?}: {}",
            String::from_utf8_lossy(&said)
        );
    }
}

/// The message of the first step has a new id from each run of its check.
const TELLING: &str = r#"
step.slow = { title = "Slow", check.c = { title = "C", do = { run = ["apply", "-auto-approve"] }, expect = 'state("terraform.tfstate").lineage == ""' } }
step.other = { title = "Other", check.c = { title = "C", do = { run = ["version"] }, expect = 'file("file.txt") == "a"' } }
"#;

#[test]
fn batch_runs_only_the_check_that_was_changed_and_all_for_other_work() {
    let world = class_of_one(TELLING);
    let first = steps_in(&world, "out");
    world.lab(&TELLING.replace("== \"a\"", "== \"b\""));
    let second = steps_in(&world, "out");
    assert_eq!(
        (&second[0][0], &second[0][1]["status"]),
        (&first[0][0], &"failed".into())
    );
    world.write("script.txt", "other");
    assert_ne!(steps_in(&world, "out")[0][0], first[0][0]);
}

#[test]
fn task_runs_a_check_again_only_for_what_it_read_and_check_trusts_no_memory() {
    let world = class_of_one(TELLING);
    let stored = || {
        assert!(
            world
                .shell("cd ../work; iac-grader task")
                .output()
                .unwrap()
                .status
                .success()
        );
        let mut files = world
            .beside("home/.local/state/iac-grader/memory")
            .read_dir()
            .unwrap();
        let path = files.next().unwrap().unwrap().path();
        (parsers::json(&path), path)
    };
    let (first, _) = stored();
    world.write("file.txt", "other");
    assert_eq!(stored().0, first);
    world.write("engine.txt", "other");
    let (mut second, path) = stored();
    assert_ne!(second, first);

    second["slow.c"]["rows"][0]["status"] = "passed".into();
    fs::write(path, second.to_string()).unwrap();
    world.write("file.txt", "a");
    world.says_to(1, "check ../work");
}

#[test]
fn a_timeout_or_an_error_is_never_remembered() {
    let world = class_of_one(
        r#"step.slow = { title = "S", check.c = { title = "C", do = { exec = ["tail", "-f", "/dev/null"], timeout = 1 } } }
        step.lost = { title = "L", check.c = { title = "C", engine = "tofu@1.6.99", do = { run = ["version"] } } }
        step.fine = { title = "F", check.c = { title = "C", do = { run = ["version"] } } }"#,
    );
    steps_in(&world, "out");
    let stored = parsers::json(&world.beside("home/out/memory/work.json"));
    assert_eq!(
        Vec::from_iter(stored["checks"].as_object().unwrap().keys()),
        ["fine.c"]
    );
}

#[test]
fn batch_runs_a_check_again_when_its_program_has_changed() {
    let world = World::empty();
    let bin = world.beside("home/bin");
    let lab = world
        .lab("step.s.title = 'S'\nstep.s.check.c = { title = 'C', do = { exec = ['judge'] } }");
    world.settings(&format!(
        "lab = '{lab}'\npath = '{0}:/usr/bin:/bin'\nreadable = '{0}'",
        bin.display()
    ));
    world.put("class/ada/main.tf", "");
    for (script, exit) in [("false", 1), ("true", 0)] {
        world.put("bin/judge", format!("#!/bin/sh\n{script}\n"));
        assert!(
            world
                .shell("chmod +x bin/judge")
                .status()
                .unwrap()
                .success()
        );
        world.says_to(exit, "batch class -o out");
    }
}

/// The stand-in draws a new id in each apply, and the first check shows it.
const BUILDING: &str = r#"
providers = ["aws"]
build.root = "aws_vpc"
step.id = { title = "Id", check.c = { title = "C", expect = 'upper(one(resources("aws_vpc")).id) == ""' } }
step.range = { title = "Range", check.c = { title = "C", expect = 'one(resources("aws_vpc")).cidr_block == "10.0.0.0/16"' } }
"#;

#[test]
fn a_mended_check_is_judged_on_the_same_apply_unless_that_holds_a_secret() {
    let world = class_of_one(BUILDING);
    let code = "resource \"aws_vpc\" \"a\" { cidr_block = trimspace(file(\"file.txt\")) }\n";
    world
        .write("main.tf", code)
        .write("file.txt", "10.1.0.0/16");
    let first = steps_in(&world, "out");
    assert_eq!(first[0][1]["status"], "failed");

    world.lab(&BUILDING.replace("10.0.", "10.1."));
    let (second, fresh) = (steps_in(&world, "out"), steps_in(&world, "fresh"));
    assert_eq!(second[0][0], first[0][0]);
    assert_ne!(fresh[0][0], first[0][0]);
    assert_eq!((&second[0][1], &second[1]), (&fresh[0][1], &fresh[1]));
    assert_eq!(second[0][1]["status"], "passed");
    let providers = |it| {
        parsers::json(&world.beside(&format!("home/{it}/reports/work.json")))["providers"].clone()
    };
    assert_eq!(providers("out"), providers("fresh"));

    let task = || printed(&world.shell("cd ../work; iac-grader task").output().unwrap());
    world.lab(&BUILDING.replace("== \"\"", "!= \"\""));
    assert_holds(&task(), &["Step 2 of 2"]);
    world.write("file.txt", "10.0.0.0/16");
    assert_holds(&task(), &["Every step"]);

    world.write(
        "main.tf",
        format!("{code}output \"s\" {{\nvalue = \"open-sesame\"\nsensitive = true\n}}"),
    );
    assert_eq!(steps_in(&world, "out")[0][1]["status"], "passed");
    assert!(!world.get("out/memory/work.json").contains("open-sesame"));

    // No state marks this one.
    let tagged = "variable \"s\" {\ndefault = \"open-sesame\"\nsensitive = true\n}\nprovider \"aws\" {\ndefault_tags { tags = { s = var.s } }\n}";
    world.write("main.tf", format!("{code}{tagged}"));
    assert_eq!(steps_in(&world, "out")[0][1]["status"], "passed");
    assert!(!world.get("out/memory/work.json").contains("open-sesame"));
}

/// Grades before and after a change, which must take the one step from a failure to a pass in `batch` and `task`.
#[track_caller]
fn is_mended_by(world: &World, change: &str) {
    let task = || printed(&world.shell("cd ../work; iac-grader task").output().unwrap());
    assert_eq!(steps_in(world, "out")[0][0]["status"], "failed");
    assert_holds(&task(), &["Step 1 of 1"]);
    assert!(world.shell(change).status().unwrap().success());
    assert_eq!(steps_in(world, "out")[0][0]["status"], "passed", "{change}");
    assert_holds(&task(), &["Every step"]);
}

fn with_check(keys: &str) -> World {
    class_of_one(&format!(
        "step.s.title = 'S'\n[step.s.check.c]\ntitle = 'C'\n{keys}"
    ))
}

const APPLIES: &str = "do = { run = ['apply', '-auto-approve'] }\nexpect = 'state(\"terraform.tfstate\").outputs.read == \"b\"'";

#[test]
fn a_change_counts_however_the_check_comes_to_the_file() {
    let mend = "printf b >../work/file.txt";
    let linked = with_check(APPLIES);
    linked.remove("engine.txt");
    std::os::unix::fs::symlink("file.txt", linked.path("engine.txt")).unwrap();
    is_mended_by(&linked, mend);

    let replaced =
        with_check("do = [{ replace = 'file.txt', old = 'b', new = 'c' }, { run = ['version'] }]");
    is_mended_by(&replaced, mend);

    let moved = with_check(
        "do = { run = ['apply', '-auto-approve'] }\nexpect = 'file(\"live.txt\") == \"b\"'",
    );
    let mover = "resource \"terraform_data\" \"a\" {\nprovisioner \"local-exec\" { command = \"mv file.txt live.txt\" }\n}";
    is_mended_by(moved.write("main.tf", mover), mend);

    let listed = with_check("do = { run = ['version'] }\nexpect = 'fileset(\".\", \"*~\") == []'");
    is_mended_by(listed.write("main.tf~", ""), "rm ../work/main.tf~");
}

#[test]
fn a_change_to_the_mirror_of_modules_counts() {
    let world = with_check(APPLIES);
    let call =
        "module \"m\" { source = \"acme/label/null\" }\noutput \"read\" { value = module.m.o }";
    let mirror = "module-mirror/acme+label+null";
    world.put(
        &format!("{mirror}/1.0.0/main.tf"),
        "output \"o\" { value = \"a\" }",
    );
    let publish =
        format!("cd {mirror}; mkdir 1.1.0; sed 's/\"a\"/\"b\"/' 1.0.0/main.tf >1.1.0/main.tf");
    is_mended_by(world.write("main.tf", call), &publish);
}

#[test]
fn a_check_s_own_engine_counts() {
    let world = with_check("engine = 'terraform'\ndo = { run = ['version'] }");
    let grade = || {
        world
            .shell("PATH=$PWD/bin:$PATH iac-grader batch ../work -o out")
            .output()
            .unwrap()
    };
    grade();
    assert_holds(&printed(&grade()), &["unchanged"]);
    fs::create_dir(world.beside("home/bin")).unwrap();
    std::os::unix::fs::symlink(binary_of(TERRAFORM), world.beside("home/bin/terraform")).unwrap();
    assert!(!printed(&grade()).contains("unchanged"));
}

#[test]
fn a_commit_and_an_editor_s_own_files_leave_the_memory_as_it_is() {
    let world = class_of_one(TELLING);
    world.write(".idea/workspace.xml", "1");
    let after = |change: &str| {
        let commands = format!(
            "cd ../work; {change}; iac-grader task >&2; cat ~/.local/state/iac-grader/memory/*"
        );
        world.shell(&commands).output().unwrap().stdout
    };
    let first = after("git init -q");
    assert!(!first.is_empty());
    let commit = "echo 2 >.idea/workspace.xml; git add .; git -c user.name=L -c user.email=l@example.com commit -qm Work";
    assert_eq!(after(commit), first);
}

#[test]
fn a_memory_that_no_run_wrote_gives_no_grade() {
    let world = class_of_one(TELLING);
    steps_in(&world, "out");
    let edited = world
        .get("out/memory/work.json")
        .replace("\"failed\"", "\"passed\"");
    world.put("out/memory/work.json", edited);
    world.lab(&format!("# A comment\n{TELLING}"));
    assert_eq!(steps_in(&world, "out")[0][0]["status"], "failed");
}

#[test]
fn what_a_removed_check_has_noted_goes_with_it() {
    let first = "step.s.title = 'S'\nstep.s.check.a = { title = 'A', do = { run = ['version'] } }";
    let second = r#"step.s.check.b = { title = 'B', from = 's.a', do = [{ write = 'b.tf', text = 'resource "aws_vpc" "a" {}' }, { plan = [] }] }"#;
    let world = class_of_one(&format!("providers = ['aws']\n{first}\n{second}"));
    let providers = || {
        steps_in(&world, "out");
        parsers::json(&world.beside("home/out/reports/work.json"))["providers"].clone()
    };
    assert_eq!(providers()[0]["name"], "aws");
    world.lab(&format!("providers = ['aws']\n{first}"));
    assert_eq!(providers(), Json::Null);
}
