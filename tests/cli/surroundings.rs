//! The engine judges the learner's own files. Where it cannot be given what the work had, there is
//! no verdict.

use std::fs;

use crate::support::{ENGINES, Graded, TERRAFORM, TOFU, World, assert_holds, binary_of};

const CLEAN: &str = "[check.c]\nuse = 'plan-clean'";
const VALID: &str = "[check.c]\ndo = [{ run = ['validate'] }]";
const ID: &str = "resource \"random_id\" \"a\" { byte_length = 2 }\n";

fn check_in(world: &World, mode: &str, checks: &str) -> Graded {
    world.check(&["--lab", &world.lab_of_checks(checks), "--sandbox", mode])
}

fn requiring(random: &str) -> String {
    format!("terraform {{\n  required_providers {{\n    random = {{ {random} }}\n  }}\n}}\n")
}

#[test]
fn a_pin_is_met_without_an_edit_and_nonsense_stays_nonsense() {
    let checks = format!("{VALID}\n[check.tidy]\ndo = [{{ run = ['fmt', '-check'] }}]");
    for engine in ENGINES {
        let world = World::empty().graded_by(engine);
        let with = |random: &str| {
            world
                .write("main.tf", requiring(random))
                .try_checks(&checks)
        };
        with(r#"source = "opentofu/random", version = "= 3.5.1""#).passes();
        with(r#"version = "???""#).fails("s.c", "constraint");
        with(r#"version = ">= 3, < 2""#).fails("s.c", "provider");
        with(r#"version    = "3.9.0""#).fails("s.tidy", "exited with 3");
    }
}

#[test]
fn a_pin_that_nothing_meets_fails_a_plan_and_blames_no_lock_file() {
    for engine in ENGINES {
        let world = World::empty().graded_by(engine);
        world.write("main.tf", requiring(r#"version = "< 1, > 2""#) + ID);
        let graded = world.try_checks(CLEAN);
        let said = graded.fails("s.c", "provider").check("s.c").to_string();
        assert!(
            said.contains("releases") && !said.contains("locked"),
            "{said}"
        );
    }
}

#[test]
fn a_lifted_required_version_leaves_the_file_tidy_and_its_lines_in_place() {
    let world = World::empty();
    world.write(
        "main.tf",
        "terraform {\n  required_version = \"~> 1.6.0\" # Ours\n}\n",
    );
    world
        .try_checks("[check.c]\ndo = [{ run = ['fmt', '-check'] }, { run = ['validate'] }]")
        .passes();

    world.write(
        "b.tf.json",
        "{\n\"terraform\": {\"required_version\": \"1.6.0\"},\n\"no\": 1\n}",
    );
    let graded = world.try_checks(VALID);
    assert_holds(
        &graded.fails("s.c", "b.tf.json").check("s.c").to_string(),
        &["line 3"],
    );
}

#[test]
fn a_required_version_that_refused_the_learner_too_is_not_lifted() {
    let world = World::empty();
    world.write("main.tf", ID).apply(".");
    let with = |pin: &str| {
        let settings = format!("terraform {{\n  required_version = \"{pin}\"\n}}");
        world.write("versions.tf", settings).try_checks(CLEAN)
    };
    with("< 1").fails("s.c", "Core version");
    with(">= 1.99").has("s.c", "error", "later engine");
}

#[test]
fn work_from_a_later_engine_is_not_wrong() {
    let world = World::empty().graded_by(TOFU);
    world.write("main.tf", ID).apply(".");
    world
        .write("new.tf", "language {}")
        .try_checks(CLEAN)
        .has("s.c", "error", "later engine");
    world
        .write("new.tf", "novelty {}")
        .try_checks(CLEAN)
        .fails("s.c", "Unsupported block type");
    world.replace("terraform.tfstate", "1.11.5", "1.99.0");
    world
        .try_checks(CLEAN)
        .has("s.c", "error", "made with tofu 1.99.0");
}

#[test]
fn a_check_may_expect_the_engine_to_refuse_what_init_refuses_too() {
    let world = World::empty();
    let refusal = "[check.c]\ndo = [{ run = ['validate'], exit = 1 }]";
    world
        .write("main.tf", "resource {")
        .try_checks(refusal)
        .passes();
    world
        .write("main.tf", ID)
        .try_checks(refusal)
        .fails("s.c", "expected 1");
}

#[test]
fn a_state_is_shown_and_moved_by_either_engine_whichever_wrote_it() {
    let checks = r#"[check.c]
        do = [{ run = ["show", "-json"], as = "s" }, { plan = [], as = "p" }]
        expect = ['length(s.json.values.root_module.resources) == 1', 'p.changes == {}']"#;
    for (writer, reader) in [(TOFU, TOFU), (TOFU, TERRAFORM), (TERRAFORM, TOFU)] {
        let world = World::empty().graded_by(writer);
        world.write("main.tf", ID).apply(".");
        let world = world.graded_by(reader);
        world.try_checks(checks).passes();
        let moved = "moved {\n from = random_id.a\n to = random_id.b\n}";
        world
            .write("moved.tf", moved)
            .replace("main.tf", "\"a\"", "\"b\"");
        let plan = "[check.c]\ndo = [{ plan = [], as = 'p' }]\nexpect = 'p.changes == {}'";
        world.try_checks(plan).passes();
    }
}

#[test]
fn the_writer_is_told_without_a_provider_and_under_the_other_registry() {
    let other_host = requiring(r#"source = "registry.terraform.io/hashicorp/random""#) + ID;
    let built_in = "resource \"terraform_data\" \"a\" {}";
    for (writer, code) in [(TERRAFORM, built_in), (TOFU, built_in), (TOFU, &other_host)] {
        let world = World::empty().graded_by(writer);
        world.write("main.tf", code).apply(".");
        let mut checker = world.checker(&["--lab", &world.lab_of_checks(CLEAN)]);
        let graded = world.graded(checker.env_remove("IAC_GRADER_ENGINE"));
        let (name, version) = writer.split_once('@').unwrap();
        let engine = serde_json::json!({ "name": name, "version": version });
        assert_eq!(graded.passes().0["engine"], engine);
    }
}

#[test]
fn a_copy_that_was_only_edited_is_adapted_for_the_check_that_goes_on_from_it() {
    let world = World::empty().graded_by(TERRAFORM);
    let checks = "[check.edit]\ndo = [{ write = 'note', text = '' }]
        [check.c]\nfrom = 's.edit'\ndo = [{ plan = [], as = 'p' }]\nexpect = 'p.changes != {}'";
    let graded = world.write("main.tofu", ID).try_checks(checks);
    assert_holds(
        &graded.passes().0["adaptations"].to_string(),
        &["as main.tf"],
    );
}

#[test]
fn a_backend_s_settings_from_init_count_and_a_state_out_of_reach_gives_no_verdict() {
    let world = World::empty();
    let backend = |block: &str| format!("terraform {{\n backend {block}\n}}\n{ID}");
    world
        .write("main.tf", backend(r#""local" { path = "given" }"#))
        .apply(".");
    world
        .write("main.tf", backend(r#""local" {}"#))
        .try_checks(CLEAN)
        .passes();

    world.write("main.tf", backend(r#""s3" {}"#));
    world
        .try_checks(CLEAN)
        .has("s.c", "error", "outside the submission");
    world.copy("given", "terraform.tfstate");
    world.write(
        "main.tf",
        backend(r#""local" { path = "/elsewhere/terraform.tfstate" }"#),
    );
    world
        .try_checks(CLEAN)
        .has("s.c", "error", "outside the submission");
    world
        .write("main.tf", backend(r#""s4" {}"#))
        .try_checks(VALID)
        .fails("s.c", "backend");
}

#[test]
fn without_a_mount_paths_are_replaced_and_a_hash_of_one_gives_no_verdict() {
    let world = World::empty();
    let script = |content: &str| {
        format!(
            "resource \"local_file\" \"f\" {{\n filename = \"${{path.cwd}}/run.sh\"\n content = {content}\n}}"
        )
    };
    world
        .write("main.tf", script(r#""cd ${abspath(path.module)}""#))
        .apply(".");
    let graded = check_in(&world, "landlock", CLEAN);
    assert_holds(
        &graded.passes().0["adaptations"].to_string(),
        &["In terraform.tfstate, absolute"],
    );
    assert_eq!(
        check_in(&world, "bubblewrap", CLEAN).passes().0["adaptations"],
        serde_json::json!([])
    );

    world.write("main.tf", script("md5(path.cwd)")).apply(".");
    check_in(&world, "bubblewrap", CLEAN).passes();
    check_in(&world, "landlock", CLEAN).has("s.c", "error", "--sandbox bubblewrap");
}

#[test]
fn a_path_from_the_home_folder_leads_to_the_copy() {
    let world = World::empty();
    let top = world.beside("home/labs/mine");
    std::os::unix::fs::symlink(&top, world.path("link")).unwrap();
    let code = "resource \"local_file\" \"f\" {\n filename = pathexpand(\"~/labs/mine/f\")\n content = \"\"\n}";
    world.put("labs/mine/main.tf", code).apply("link");
    let lab = world.lab_of_checks(CLEAN);
    world
        .graded(world.grader().args(["check", "labs/mine", "--lab", &lab]))
        .passes();
}

#[test]
fn work_cannot_have_itself_mounted_over_the_engine_or_the_system() {
    let world = World::empty();
    let engine = binary_of(crate::support::TOFU_1_9);
    let origins = [
        engine.parent().unwrap().to_str().unwrap(),
        "/usr/bin",
        "/usr",
        "/proc/1",
    ];
    let marker = serde_json::json!({ "lab": "trial", "origins": origins });
    world
        .write(".iac-grader", marker.to_string())
        .write("main.tf", ID);
    for name in ["tofu", "sh"] {
        crate::support::script(&world.path(name), "exit 0");
    }
    let checks =
        format!("{CLEAN}\n[check.shell]\ndo = [{{ exec = ['sh', '-c', 'exit 7'], exit = 7 }}]");
    let graded = check_in(&world, "bubblewrap", &checks);
    graded.fails("s.c", "create").has("s.shell", "passed", "");
}

#[test]
fn a_script_that_logs_to_tmp_is_not_failed_for_the_sandbox() {
    let world = World::empty();
    let log = world.beside("log").display().to_string();
    let checks = "[check.c]\ndo = [{ exec = ['sh', 'run.sh'] }]";
    world.write("run.sh", "echo x 2>/dev/null >/tmp/log");
    check_in(&world, "bubblewrap", checks).passes();
    world.write("run.sh", format!("echo x 2>/dev/null >{log}"));
    check_in(&world, "landlock", checks).has("s.c", "error", "keeps closed");
    assert!(!fs::exists(log).unwrap());
    world.write("run.sh", "exit 1 # not /tmp/log");
    check_in(&world, "landlock", checks).fails("s.c", "exited with 1");
}

#[test]
fn a_missing_program_gives_no_verdict_and_a_misspelt_one_fails() {
    let world = World::solved();
    let solution = world.read("lockdemo/main.tf");
    let with = |settings: &str| {
        let code = solution.replace(r#"command = "sleep 15""#, settings);
        world
            .write("lockdemo/main.tf", code)
            .check(&["--step", "lock"])
    };
    with("command = \"Start-Sleep 15\"\ninterpreter = [\"PowerShell.exe\", \"-Command\"]").has(
        "lock.race",
        "error",
        "runs PowerShell.exe",
    );
    with(r#"command = "slep 15""#).fails("lock.race", "slep");

    let python = "[check.c]\ndo = [{ exec = ['sh', '-c', 'python -c pass'] }]";
    world.offer_tools().try_checks(python).passes();
}

#[test]
fn work_from_windows_is_not_failed_for_it() {
    let world = World::solved();
    let refusal = "Error: Error acquiring the state lock\r\n\r\nError message: read terraform.tfstate: The \
        process cannot\r\naccess the file because another process has locked a portion of the file.\r\n";
    world
        .write("lock.txt", refusal)
        .check(&["--step", "lock"])
        .passes();
    for file in ["app/main.tf", "app/terraform.tfstate"] {
        world.replace(file, "out/app.conf", r"out\\app.conf");
    }
    let graded = world.check(&["--step", "split-state"]);
    graded.has("split-state.app-clean", "error", "backslash");
}

#[test]
fn what_lies_outside_the_copy_gives_no_verdict() {
    let world = World::empty();
    for name in ["../shared/a".into(), world.beside("other/a")] {
        let file =
            format!("resource \"local_file\" \"f\" {{\nfilename = {name:?}\ncontent = 1\n}}");
        let graded = world.write("main.tf", file).apply(".").try_checks(CLEAN);
        graded.has("s.c", "error", "lies outside its folder");
    }
    let script = "[check.c]\ndo = [{ exec = ['sh', '-c', 'git rev-parse --show-toplevel'] }]";
    let graded = world
        .write(".git/HEAD", "")
        .offer_tools()
        .try_checks(script);
    graded.has("s.c", "error", "its repository");
}

#[test]
fn a_repeated_map_key_which_the_engine_accepts_fails_nothing() {
    let world = World::empty();
    let code = "resource \"terraform_data\" \"a\" {\n  input = { k = 1, k = 2 }\n}\n";
    world.write("main.tf", code).apply(".");
    world.try_checks(CLEAN).passes();
    let graded = world.try_checks("[check.c]\nexpect = 'length(config(\".\")) == 1'");
    graded.has("s.c", "error", "repeats a key on line 2");
}

/// With so many files, a folder goes from one check's copy to the next for as long as none changes it.
fn with_large_folder() -> World {
    let world = World::empty();
    for number in 0..1200 {
        world.write(&format!("notes/{}/{number}", number % 3), "old");
    }
    world.write("top", "");
    world
}

#[test]
fn each_check_finds_a_large_folder_as_it_was_handed_in_or_as_the_check_before_left_it() {
    let sh = |script: &str| format!("do = [{{ exec = ['sh', '-ec', '{script}'] }}]");
    let is_whole = r#"[ $(cat notes/*/* | wc -c) = 3600 ]; [ -z "$(grep -rL old notes; find notes -perm -002; find notes -type f -newer top)" ]"#;
    let count = |dir: &str, count| format!(r#"length(fileset("{dir}", "**/[0-9]*")) == {count}"#);
    let changes = [
        (
            "ln -s notes/1 link",
            format!(r#"file("link/4") == "old" && {}"#, count("link", 400)),
        ),
        (
            "true",
            format!(
                r#"dirs("notes") == ["0", "1", "2"] && {}"#,
                count(".", 1200)
            ),
        ),
        (
            "cp -p notes/0/3 was; printf new >notes/0/3; touch -r was notes/0/3",
            r#"file("notes/0/3") == "new""#.into(),
        ),
        ("rm notes/1/1", count("notes", 1199)),
        ("printf x >notes/7", count("notes", 1201)),
        ("mv notes moved; ln -s moved notes", count("moved", 1200)),
        ("chmod o+w notes", count("notes", 1200)),
    ];
    let mut checks = String::new();
    for (number, (change, seen)) in changes.iter().enumerate() {
        let (change, nothing, fresh) = (
            sh(&format!("{is_whole}; {change}")),
            sh("true"),
            sh(is_whole),
        );
        let after = format!("from = 's.change{number}'\nexpect = '{seen}'");
        checks += &format!(
            "[check.change{number}]\n{change}\n[check.read{number}]\n{after}
            [check.run{number}]\n{nothing}\n{after}\n[check.fresh{number}]\n{fresh}\n"
        );
    }
    // Landlock lets no command change a mode or a time.
    check_in(&with_large_folder(), "bubblewrap", &checks).passes();
}

#[test]
fn a_large_folder_is_copied_once_for_each_core_and_shows_no_trace_of_a_read() {
    let cores = std::thread::available_parallelism().unwrap().get();
    let shows_stamp = "do = [{ exec = ['sh', '-c', 'stat --printf \"%i %z %x\" notes/0/0; grep -q old notes/0/0'], as = 'it' }]\nexpect = 'it.stdout == \"\"'";
    let checks = (0..cores + 3).map(|it| format!("[check.c{it}]\n{shows_stamp}\n"));
    let graded = check_in(
        &with_large_folder(),
        "bubblewrap",
        &String::from_iter(checks),
    );
    let stamps = (0..cores + 3).map(|it| graded.check(&format!("s.c{it}"))["found"].to_string());
    let stamps = std::collections::BTreeSet::from_iter(stamps);
    assert!(
        stamps.len() <= cores && stamps.iter().all(|it| it.contains(':')),
        "{stamps:?}"
    );
}
