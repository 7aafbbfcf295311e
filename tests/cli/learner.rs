//! The learner's commands, their progress, and their languages.

use std::fs;

use crate::support::{TERRAFORM, World, assert_holds, printed, snapshot, utf16};

/// What these commands print. They must succeed.
fn shell(world: &World, commands: &str) -> String {
    let output = world.shell(commands).output().unwrap();
    assert!(output.status.success(), "{}", printed(&output));
    printed(&output)
}

#[test]
fn a_starter_is_really_applied_and_no_command_inside_it_needs_the_lab() {
    let world = World::empty();
    world.says(0, &["start", "state-refactor", "../work"]);
    assert_holds(&world.engine(".", "plan"), &["No changes."]);
    let said = shell(
        &world,
        "cd ../work/out; iac-grader task; iac-grader check || test $? = 1; iac-grader pack",
    );
    assert_holds(
        &said,
        &[
            "Step 1 of 5",
            "Lab state-refactor",
            "to do",
            "0 of 5 points.",
            "Packed state-refactor",
        ],
    );
    assert!(!said.contains("failed"), "{said}");
}

#[test]
fn start_never_overwrites_work() {
    let world = World::empty();
    world.put("mine/main.tf", "# Mine");
    assert_holds(
        &world.says(2, &["start", "mini-plan", "mine"]),
        &["nothing in it was touched"],
    );
    world.says(0, &["start", "mini-plan", "../work"]);
    let before = snapshot(&world.write("miniplan.js", "// Mine").work());
    assert_holds(
        &world.says(0, &["start", "mini-plan", "../work"]),
        &["as you left it"],
    );
    world.says(2, &["start", "workspaces", "../work"]);
    assert!(snapshot(&world.work()) == before && world.get("mine/main.tf") == "# Mine");
}

#[test]
fn a_task_names_the_engine_that_the_lab_was_started_with() {
    let world = World::empty().graded_by(TERRAFORM);
    let said = shell(
        &world,
        "iac-grader start iac-state a; cd a; env -u IAC_GRADER_ENGINE iac-grader task ３",
    );
    assert_holds(&said, &["push-refused", "`terraform state push"]);
}

#[test]
fn progress_stays_out_of_the_work_and_a_file_that_cannot_be_read_is_kept() {
    let world = World::empty();
    world.says(0, &["start", "iac-state", "../work"]);
    let before = snapshot(&world.work());
    let hint = || shell(&world, "cd ../work; iac-grader hint lock");
    assert!(
        !hint().contains("Hint 2")
            && hint().contains("Hint 2")
            && hint().contains("no further hint")
    );
    assert!(snapshot(&world.work()) == before);

    let stored = world
        .beside("home/.local/state/iac-grader/progress")
        .read_dir()
        .unwrap();
    let file = stored
        .map(|entry| entry.unwrap().path())
        .find(|path| path.extension().is_some())
        .unwrap();
    fs::write(&file, "{ cut").unwrap();
    assert_holds(&hint(), &["Hint 1"]);
    assert_eq!(
        fs::read_to_string(file.with_extension("damaged")).unwrap(),
        "{ cut"
    );
    fs::write(&file, r#"{"format": 2}"#).unwrap();
    assert_holds(&hint(), &["Hint 1", "from a later iac-grader"]);
    assert_eq!(fs::read_to_string(&file).unwrap(), r#"{"format": 2}"#);
}

#[test]
fn a_language_changes_the_words_of_every_lab_and_no_verdict() {
    let world = World::empty();
    for lab in [
        "iac-state",
        "workspaces",
        "plan-drift",
        "state-refactor",
        "state-hygiene",
        "mini-plan",
    ] {
        let [en, ja, fr] =
            ["en", "ja", "fr"].map(|code| world.check(&["--lab", lab, "--lang", code]));
        for other in [ja, fr] {
            for ((name, english), (_, check)) in en.checks().into_iter().zip(other.checks()) {
                assert_eq!(english["status"], check["status"]);
                assert!(
                    english["title"] != check["title"]
                        && (english["message"] != check["message"] || check["message"] == ""),
                    "{lab} {name}: {check:#}"
                );
            }
        }
    }
    assert_holds(
        &world.says(2, &["labs", "--lang", "de"]),
        &["the languages are en, ja and fr"],
    );
}

#[test]
fn japanese_input_habits_cost_nothing() {
    let world = World::solved();
    let widen = |c: char| {
        if c.is_ascii_graphic() {
            char::from_u32(c as u32 + 0xfee0).unwrap()
        } else {
            c
        }
    };
    let typed: String = world
        .read("anatomy.txt")
        .replace('=', "\u{3000}=\u{3000}")
        .chars()
        .map(widen)
        .collect();
    let shift_jis = |text: &str| encoding_rs::SHIFT_JIS.encode(text).0.into_owned();
    for bytes in [
        typed.clone().into(),
        utf16(&typed),
        shift_jis(&format!("# メモ：表\r\n{typed}")),
    ] {
        world
            .write("anatomy.txt", bytes)
            .check(&["--step", "anatomy"])
            .passes();
    }
    world.write(
        ".gitignore",
        shift_jis(&format!("# 状態の表\n{}", world.read(".gitignore"))),
    );
    world.check(&["--step", "gitignore"]).passes();
}

#[test]
fn doctor_runs_a_real_plan_or_says_what_to_install() {
    let world = World::empty();
    assert_holds(
        &world.says(0, &["doctor"]),
        &["tofu 1.9.1", "a real plan ran", "Ready to grade iac-state"],
    );
    let output = world
        .grader()
        .arg("doctor")
        .env("IAC_GRADER_CACHE_DIR", "empty")
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(3));
    assert_holds(
        &printed(&output),
        &["✗ engine", "Providers are missing", "iac-grader setup"],
    );
}

#[test]
fn bash_completes_commands_and_their_options() {
    for (words, completed) in [("wat", "watch\n"), ("check --fo", "--format\n")] {
        let complete = format!(
            "eval \"$(iac-grader completions bash)\"; COMP_WORDS=(iac-grader {words}); COMP_CWORD={}; \
             _iac__grader iac-grader ${{COMP_WORDS[-1]}} ${{COMP_WORDS[-2]}}; echo $COMPREPLY",
            words.split(' ').count()
        );
        assert_eq!(
            shell(&World::empty(), &format!("bash -c '{complete}'")),
            completed
        );
    }
}

#[test]
fn a_start_that_was_cut_short_is_finished_or_done_again() {
    let world = World::empty();
    world.put("copying/.iac-grader-starting/half.tf", "");
    world.says(0, &["start", "state-hygiene", "copying"]);
    let whole = || {
        snapshot(&world.beside("home/copying"))
            .into_keys()
            .collect::<Vec<_>>()
    };
    let started = whole();
    assert!(started.contains(&".iac-grader".into()) && !started.contains(&"half.tf".into()));

    let moving = "cd copying; mkdir .iac-grader-starting; mv .iac-grader .git .iac-grader-starting";
    assert!(world.shell(moving).status().unwrap().success());
    world.says(0, &["start", "state-hygiene", "copying"]);
    assert_eq!(whole(), started);
}
