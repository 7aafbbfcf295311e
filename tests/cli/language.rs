//! The check language, as a course author uses it.

use std::os::unix::fs::PermissionsExt;

use crate::support::{ENGINES, World, assert_holds, write};

const ONE_RESOURCE: &str =
    "variable \"v\" { default = 1 }\nresource \"terraform_data\" \"a\" { input = var.v }\n";

#[test]
fn steps_keep_their_order_and_points_and_a_failed_need_blocks() {
    let world = World::empty();
    let lab = world.lab(
        "[step.z]\ntitle = 'Z'\nneeds = ['y']\npoints = 5\ncheck.c = { title = 'C', expect = 'true' }\n\
         [step.y]\ntitle = 'Y'\ncheck.c = { title = 'C', expect = 'fileexists(\"y\")' }\n\
         [step.x]\ntitle = 'X'\npoints = 3\ncheck.c = { title = 'C', expect = 'true' }",
    );
    let graded = world.check(&["--lab", &lab]);
    graded
        .misses(&["z", "y"])
        .has("z.c", "blocked", "This needs y to pass first.");
    assert_eq!(
        (&graded.0["score"], &graded.0["max_score"]),
        (&3.into(), &9.into())
    );
    assert_eq!(
        world
            .check(&["--lab", &lab, "--step", "z"])
            .misses(&["z"])
            .0["status"],
        "failed"
    );

    let graded = world.write("y", "").check(&["--lab", &lab, "--step", "z"]);
    assert_eq!(
        (
            &graded.0["score"],
            &graded.0["max_score"],
            graded.checks().len()
        ),
        (&5.into(), &5.into(), 1)
    );
}

#[test]
fn for_each_gives_a_row_for_each_item_and_fails_on_none() {
    let world = World::empty();
    world
        .write("envs/dev/size", "1")
        .write("envs/prod/size", "3");
    world
        .try_checks(
            r#"[check.map]
            for_each = '{ dev = "1", prod = "2" }'
            dir = "envs/${each.key}"
            expect = 'file("size") == each.value'
            [check.list]
            dir = "envs"
            for_each = 'dirs(".")'
            expect = 'each.key == each.value'
            [check.none]
            for_each = 'fileset("envs", "*.tf")'
            expect = 'true'"#,
        )
        .has("s.map[dev]", "passed", "")
        .fails("s.map[prod]", r#"envs/prod/size: found "3", expected "2"."#)
        .has("s.list[prod]", "passed", "")
        .fails("s.none", "envs/: found nothing, expected at least one.");
}

#[test]
fn the_first_explanation_that_fits_speaks_before_otherwise() {
    let graded = World::empty().try_checks(
        r#"[check.known]
        expect = { that = '1 == 2', otherwise = "General." }
        explain = [{ when = 'file("gone") == ""', say = "No." }, { when = 'true', say = "It is ${1 + 1}." }, { when = 'true', say = "No." }]
        [check.unknown]
        hint = "A hint."
        expect = ['true', { that = '1 == 2', otherwise = "General." }, 'file("gone") == ""']
        [check.unreadable]
        expect = { that = 'file("gone") == ""', otherwise = "General." }"#,
    );
    assert_eq!(
        graded.check("s.known")["message"],
        "It is 2.\nFound 1, expected 2."
    );
    assert_eq!(
        graded.check("s.unknown")["message"],
        "General.\nFound 1, expected 2."
    );
    assert_eq!(graded.check("s.unknown")["hint"], "A hint.");
    assert_eq!(
        graded.check("s.unreadable")["message"],
        "gone does not exist."
    );
}

#[test]
fn a_course_s_library_check_takes_parameters_and_the_caller_s_additions() {
    let world = World::empty();
    write(
        &world.beside("course/checks/greets.toml"),
        r#"title = "Greets ${param.name}"
        hint = "The library's."
        params.name = { type = "string" }
        params.times = { type = "number", default = 2 }
        do = [{ write = "greeting", text = "${param.name} ${param.times}" }, { let.who = 'param.name' }]
        expect = 'file("greeting") != ""'"#,
    );
    let lab = world.lab(
        r#"facts.name = '"Ada"'
        [step.s]
        title = "S"
        check.plain = { use = "greets", with.name = "${name}", expect = 'file("greeting") == "Ada 2" && who == "Ada"' }
        check.more = { use = "greets", title = "Mine", hint = "The lab's.", with.name = "x", do = [{ remove = "greet*" }] }
        check.typed = { use = "greets", with = { name = "x", times = "${name}" } }"#,
    );
    let graded = world.check(&["--lab", &lab]);
    graded
        .has("s.plain", "passed", "")
        .fails("s.more", "greeting does not exist")
        .fails("s.typed", "expected a number");
    assert_eq!(graded.check("s.plain")["title"], "Greets Ada");
    assert_eq!(
        (
            &graded.check("s.more")["title"],
            &graded.check("s.more")["hint"]
        ),
        (&"Mine".into(), &"The lab's.".into())
    );
}

#[test]
fn edits_change_the_copy_while_facts_stay_with_the_submission() {
    let world = World::empty();
    world.write("a.txt", "one two").write("out/x/y", "").write(
        "main.tf",
        format!("{ONE_RESOURCE}moved {{\n}}\nmoved {{\n}}\n"),
    );
    write(&world.beside("course/labs/trial/given/deep/g.txt"), "given");
    world
        .try_checks(
            r#"[facts]
            original = 'file("a.txt")'
            [check.edits]
            do = [
              { replace = "a.txt", old = "two", new = "$${2}" },
              { copy = "a.txt", to = "new/b.txt" },
              { copy = "lab:given", to = "new" },
              { remove = ["../out", "nothing*"], dir = "new" },
              { drop = ["moved", "resource.terraform_data.a.input"] },
            ]
            expect = [
              'original == "one two" && file("new/b.txt") == "one $${2}"',
              'fileset(".", "**") == ["a.txt", "main.tf", "new/b.txt", "new/deep/g.txt"]',
              '[for b in config(".") : keys(b.attrs)] == [["default"], []]',
            ]
            [check.no-text]
            do = [{ replace = "a.txt", old = "three", new = "" }]
            [check.no-block]
            do = [{ drop = "resource.terraform_data.b" }]
            [check.outside]
            do = [{ write = "../escape", text = "" }]
            [check.no-lab-file]
            do = [{ copy = "lab:gone", to = "x" }]"#,
        )
        .has("s.edits", "passed", "")
        .fails("s.no-text", r#"a.txt does not contain "three"."#)
        .fails("s.no-block", "has no `resource.terraform_data.b`")
        .fails("s.outside", "leads out of the submission")
        .has("s.no-lab-file", "error", "Among the lab's own files");
}

#[test]
fn from_continues_with_a_copy_of_the_directory_and_the_names() {
    let world = World::empty();
    world.write("sub/main.tf", ONE_RESOURCE);
    world
        .try_checks(
            r#"[check.spoils]
            from = "s.applied"
            do = [{ remove = "terraform.tfstate" }, { plan = [], as = "p" }]
            expect = ['p.changes == { "terraform_data.a" = ["create"] }', 'strcontains(apply.text, "1 added")']
            [check.applied]
            dir = "sub"
            do = [{ run = ["apply", "-auto-approve"], as = "apply" }]
            [check.unspoilt]
            from = "s.applied"
            use = "plan-clean"
            [check.fails]
            expect = 'false'
            [check.blocked]
            from = "s.fails"
            expect = 'true'"#,
        )
        .has("s.spoils", "passed", "")
        .has("s.unspoilt", "passed", "")
        .has("s.blocked", "blocked", "s.fails");
}

#[test]
fn a_plan_s_fields_are_the_same_on_every_engine() {
    let before = r#"resource "terraform_data" "old" {}
        resource "terraform_data" "gone" {}
        resource "terraform_data" "updated" { input = 1 }
        resource "terraform_data" "replaced" { triggers_replace = 1 }"#;
    let after = r#"resource "terraform_data" "new" {}
        resource "terraform_data" "updated" { input = sensitive("hunter2") }
        resource "terraform_data" "replaced" { triggers_replace = 2 }
        resource "random_id" "found" { byte_length = 3 }
        moved {
          from = terraform_data.old
          to   = terraform_data.new
        }
        import {
          to = random_id.found
          id = "wP_u"
        }"#;
    for engine in ENGINES {
        let world = World::empty().graded_by(engine);
        world
            .write("main.tf", before)
            .write("after", after)
            .write("output", r#"output "o" { value = 1 }"#);
        world
            .try_checks(
                r#"[check.applied]
                do = [{ run = ["apply", "-auto-approve"] }]
                [check.fields]
                from = "s.applied"
                do = [{ copy = "after", to = "main.tf" }, { plan = [], as = "p" }]
                expect = [
                  'p.exit == 0 && !p.clean',
                  'p.changes == { "terraform_data.gone" = ["delete"], "terraform_data.updated" = ["update"], "terraform_data.replaced" = ["delete", "create"] }',
                  'p.moves == { "terraform_data.new" = "terraform_data.old" }',
                  'p.imports == { "random_id.found" = "wP_u" }',
                  'length(p.json.resource_changes) == 5',
                ]
                [check.secret]
                from = "s.fields"
                expect = 'one([for c in p.json.resource_changes : c if c.name == "updated"]).change.after.input == ""'
                [check.output-only]
                from = "s.applied"
                do = [{ copy = "output", to = "output.tf" }, { plan = [], as = "p" }]
                expect = 'p.changes == {} && !p.clean'"#,
            )
            .has("s.fields", "passed", "")
            .has("s.output-only", "passed", "")
            .fails("s.secret", "It is sensitive, so it is not shown.");
    }
}

#[test]
fn commands_take_their_options_and_bind_their_results() {
    let world = World::empty();
    world
        .write(
            "sub/main.tf",
            format!("{ONE_RESOURCE}output \"v\" {{ value = var.v }}"),
        )
        .write("tool.sh", "echo hi");
    world
        .try_checks(
            r#"[check.engine]
            do = [
              { run = ["apply"], dir = "sub", stdin = "yes\n", env = { TF_VAR_v = "${nonce}" } },
              { run = ["output", "-json"], dir = "sub", as = "out" },
              { run = ["state", "show", "nothing.here"], dir = "sub", exit = "any", as = "bad" },
            ]
            expect = ['out.json.v.value == nonce', 'bad.exit == 1 && bad.stdout == "" && bad.seconds > 0']
            [check.program]
            do = [{ exec = ["sh", "-c", "$TF version; cat >&2; exit 3"], env.TF = "${engine.path}", stdin = "in", exit = 3, as = "sh" }]
            expect = ['strcontains(sh.stdout, engine.version)', 'sh.stderr == "in"', 'endswith(sh.text, "in")']
            [check.wrong-exit]
            do = [{ exec = ["sh", "tool.sh"], exit = 2 }]
            [check.not-executable]
            do = [{ exec = ["./tool.sh"] }]
            [check.no-program]
            do = [{ exec = ["no-such-program"] }]
            [check.slow]
            do = [{ exec = ["tail", "-f", "/dev/null"], timeout = 1 }]"#,
        )
        .has("s.engine", "passed", "")
        .has("s.program", "passed", "")
        .fails("s.wrong-exit", "`sh tool.sh` in the top folder exited with 0, expected 2.")
        .fails("s.not-executable", "tool.sh is not executable")
        .has("s.no-program", "error", "no-such-program is not installed")
        .fails("s.slow", "did not finish in 1 second");
}

#[test]
fn a_killed_apply_leaves_its_info_file_but_no_lock() {
    let world = World::solved();
    world
        .try_checks(
            r#"[check.killed]
            dir = "lockdemo"
            do = [
              { start = ["apply", "-auto-approve", "-replace=terraform_data.slow"], as = "a", hold_sleep = true, until = 'a.slept == 15' },
              { expect = 'locked("terraform.tfstate")' },
              { kill = "a" },
            ]
            expect = ['!locked("terraform.tfstate")', 'fileexists(".terraform.tfstate.lock.info")', 'a.exit == 137']
            [check.too-soon]
            do = [{ start = ["version"], as = "a", until = 'false' }]"#,
        )
        .has("s.killed", "passed", "")
        .fails("s.too-soon", "ended before");
}

#[test]
fn a_wait_that_is_no_sleep_takes_its_real_time() {
    let world = World::solved();
    world.replace("lockdemo/main.tf", "sleep 15", "/bin/sleep 2");
    world
        .try_checks(
            r#"[check.long-enough]
            dir = "lockdemo"
            do = [
              { remove = "terraform.tfstate" },
              { start = ["apply", "-auto-approve"], as = "a", hold_sleep = true },
              { release = "a" },
              { wait = "a" },
            ]
            expect = 'a.slept >= 2 && a.slept <= a.seconds'"#,
        )
        .passes();
}

#[test]
fn a_seed_replays_the_nonce() {
    let world = World::empty();
    let lab = world.lab_of_checks("[check.c]\nexpect = 'nonce == \"\"'");
    let found = |graded: &crate::support::Graded| graded.check("s.c")["found"].clone();
    let (first, second) = (world.check(&["--lab", &lab]), world.check(&["--lab", &lab]));
    assert_ne!(found(&first), found(&second));
    assert_eq!(
        found(&world.check(&["--lab", &lab, "--seed", &first.0["seed"].to_string()])),
        found(&first)
    );
}

#[test]
fn opening_an_ephemeral_resource_is_no_change() {
    let world = World::empty().graded_by(crate::support::TOFU);
    let ephemeral = "ephemeral \"random_password\" \"p\" { length = 12 }\n";
    world.write("main.tf", format!("{ONE_RESOURCE}{ephemeral}"));
    let plan = "[check.c]\ndo = [{ plan = [], as = 'p' }]\nexpect = 'keys(p.changes) == [\"terraform_data.a\"]'";
    world.try_checks(plan).passes();
}

#[test]
fn a_syntax_error_is_named_by_every_engine() {
    for engine in ENGINES {
        let world = World::empty().graded_by(engine);
        world.write("main.tf", "resource \"terraform_data\" \"a\" {\n");
        let graded = world.try_checks("[check.c]\nuse = 'plan-clean'");
        graded.fails("s.c", "main.tf: Unclosed configuration block");
    }
}

#[test]
fn what_a_file_manager_leaves_is_listed_only_by_name() {
    let world = World::empty();
    for file in ["a", "a:Zone.Identifier", "._a", "Thumbs.db", "__MACOSX/a"] {
        world.write(file, "");
    }
    let lists = r#"[check.c]
    expect = ['fileset(".", "**") == ["a"]', 'dirs(".") == []', 'fileset(".", "**/{._*,Thumbs.db}") == ["._a", "Thumbs.db"]']"#;
    world.try_checks(lists).passes();
}

#[test]
fn checks_that_open_alike_share_those_commands_and_keep_their_own_verdicts() {
    let world = World::empty();
    let log = world.beside("log");
    let library = format!(
        "doc = 'd'\nparams.word = {{ type = 'string' }}\n\
         do = [{{ exec = ['sh', '-c', 'echo $0 | tee -a {} >said; [ $0 != bad ]', '${{param.word}}'] }}]",
        log.display()
    );
    crate::support::write(&world.beside("course/labs/trial/checks/say.toml"), library);
    let check = |id: &str, word: &str, rest: &str| {
        format!("[check.{id}]\nuse = 'say'\nwith.word = '{word}'\n{rest}\n")
    };
    let lab = world.lab_of_checks(
        &[
            check(
                "edits",
                "one",
                "do = [{ remove = 'said' }]\nexpect = 'fileexists(\"said\")'",
            ),
            check("reads", "one", "expect = 'fileexists(\"said\")'"),
            check("a", "bad", ""),
            check("b", "bad", ""),
        ]
        .concat(),
    );
    let graded = world.check(&["--lab", &lab, "--sandbox", "off"]);
    graded.fails("s.edits", "said").has("s.reads", "passed", "");
    graded
        .fails("s.a", "exited with 1")
        .fails("s.b", "exited with 1");
    assert_eq!(std::fs::read_to_string(log).unwrap().lines().count(), 2);
}

#[test]
fn a_wrong_exit_names_the_arguments_and_a_failed_test_gives_every_message() {
    let run = |name: &str| {
        let message = format!(
            "Run {name} wants a value that is far larger than the one which the variable has by default."
        );
        format!(
            "run \"{name}\" {{\n  assert {{\n    condition = var.v > 5\n    error_message = \"{message}\"\n  }}\n}}\n"
        )
    };
    for engine in ENGINES {
        let world = World::empty().graded_by(engine);
        world
            .write("main.tf", ONE_RESOURCE)
            .write("a.tftest.hcl", run("one") + &run("two"));
        world
            .try_checks(
                r#"[check.refused]
                do = [{ plan = ["-var", "v=0"], exit = 1 }]
                [check.tests]
                do = [{ run = ["test"] }]"#,
            )
            .fails("s.refused", "`plan -var v=0` in the top folder exited with 0, expected 1.")
            .fails("s.tests", "failed in these runs: one, two.\nRun one wants")
            .fails("s.tests", "\nRun two wants a value that is far larger than the one which the variable has by default.");
    }
}

#[test]
fn a_file_has_the_same_mode_in_its_folder_its_copy_and_its_archive() {
    let world = World::empty();
    world.write("key", "k").write("main.tf", "");
    std::fs::set_permissions(world.path("key"), PermissionsExt::from_mode(0o400)).unwrap();
    let lab = world.lab_of_checks(
        r#"[check.handed]
        expect = 'filemode("key") == "0400"'
        [check.copied]
        do = [{ exec = ["touch", "other"] }]
        expect = 'filemode("key") == "0400"'"#,
    );
    world.check(&["--lab", &lab]).passes();
    for archive in ["a.tar.gz", "a.zip"] {
        world.says(0, &["pack", "../work", "--lab", &lab, "--output", archive]);
        world.says(0, &["check", archive, "--lab", &lab]);
    }
    let clone = "cd ../work; git init -q; git add .; git -c user.name=A -c user.email=a@example.invalid commit -qm A; git clone -q . ../home/clone";
    assert!(world.shell(clone).status().unwrap().success());
    let said = world.says(3, &["check", "clone", "--lab", &lab]);
    assert_holds(&said, &["do not keep"]);
    assert_holds(
        &world.says(2, &["pack", "../work", "--git", "--lab", &lab]),
        &["without --git"],
    );
    let mut from_windows = crate::support::zip([("key", "k")]);
    let entry = from_windows
        .windows(4)
        .position(|it| it == b"PK\x01\x02")
        .unwrap();
    // This byte names the system that made the entry.
    from_windows[entry + 5] = 0;
    world.put("windows.zip", from_windows);
    assert_holds(
        &world.says(3, &["check", "windows.zip", "--lab", &lab]),
        &["do not keep"],
    );
}

#[test]
fn the_lab_s_own_tests_give_a_row_for_each_run_whatever_the_learner_did_to_theirs() {
    let run = |name: &str, condition: &str| {
        format!(
            "run \"{name}\" {{\n  assert {{\n    condition = {condition}\n    error_message = \"Wrong in {name}.\"\n  }}\n}}\n"
        )
    };
    let helper = "run \"helper\" {\n  module {\n    source = \"./tests/helper\"\n  }\n}\n";
    let tests = [
        run("one", "var.v == 1"),
        helper.to_owned(),
        run("two", "var.v == 2"),
        run("broken", "output.absent == 1"),
        run("after", "var.v == 1"),
    ];
    for engine in ENGINES {
        let world = World::empty().graded_by(engine);
        write(
            &world.beside("course/labs/trial/tests/a.tftest.hcl"),
            tests.concat(),
        );
        write(&world.beside("course/labs/trial/tests/helper/main.tf"), "");
        world
            .write("main.tf", ONE_RESOURCE)
            .write("tests/a.tftest.hcl", run("two", "var.v == 1"))
            .write("tests/a.tofutest.hcl", run("two", "var.v == 1"))
            .write("mine.tftest.hcl", "not { HCL");
        let check = "[check.t]\nuse = 'lab-tests'";
        let graded = world.try_checks(check);
        let rows = Vec::from_iter(graded.checks().into_iter().map(|(id, _)| id));
        let wanted = ["one", "helper", "two", "broken", "after"].map(|run| format!("s.t[{run}]"));
        assert_eq!(rows, wanted, "{:#}", graded.0);
        graded
            .has("s.t[one]", "passed", "")
            .has("s.t[helper]", "passed", "")
            .fails("s.t[two]", "Wrong in two.\nvar.v is 1")
            .fails("s.t[broken]", "\"absent\"")
            .fails("s.t[after]", "did not run");
        world.write("main.tf", "output \"a\" { value = var.absent }");
        world
            .try_checks(check)
            .fails("s.t", "undeclared input variable");
    }
}

#[test]
fn a_long_number_keeps_its_digits_wherever_it_is_read() {
    let world = World::empty();
    let code = "variable \"id\" { default = 1234567890123456789 }\noutput \"id\" { value = var.id * 1000 + 1 }";
    world.write("main.tf", code).apply(".");
    world.write(
        "main.tf",
        format!("{code}\nlocals {{ a = -123456789012345678901234 }}"),
    );
    let library = "title = 'T'\nparams.id.type = 'number'\nexpect = 'tostring(param.id) == \"1234567890123456789\"'";
    write(&world.beside("course/checks/given.toml"), library);
    world
        .try_checks(
            r#"[check.read]
            expect = [
              'tostring(state("terraform.tfstate").outputs.id) == "1234567890123456789001"',
              'state("terraform.tfstate").outputs.id != 1234567890123456789000',
              'tostring(config(".")[2].attrs.a) == "-123456789012345678901234"',
              'tostring(config(".")[0].attrs.default) == "1234567890123456789"',
            ]
            [check.given]
            use = "given"
            with.id = 1_234_567_890_123_456_789"#,
        )
        .passes();
    let shown = world.says(
        0,
        &["eval", "state(\"terraform.tfstate\").outputs", "../work"],
    );
    assert_eq!(shown, "{\n  \"id\": 1234567890123456789001\n}\n");
}

#[test]
fn a_reader_sees_each_change_that_a_command_or_an_edit_makes() {
    let world = World::empty();
    world.write("main.tf", ONE_RESOURCE).apply(".");
    let reads = |input, default| {
        format!(
            r#"{{ expect = '[for n in [1, 2] : [state("terraform.tfstate").instances[0].attributes.input.value, config(".")[0].attrs.default]][1] == [{input}, {default}]' }}"#
        )
    };
    let actions = [
        reads(1, 1),
        r#"{ replace = "main.tf", old = "1", new = "2" }"#.to_owned(),
        reads(1, 2),
        r#"{ run = ["apply", "-auto-approve"] }"#.to_owned(),
        reads(2, 2),
    ];
    let changed = format!("[check.changed]\ndo = [{}]", actions.join(", "));
    let untouched = format!("[check.untouched]\ndo = [{}]", reads(1, 1));
    world
        .try_checks(&format!("{changed}\n{untouched}"))
        .passes();
}

#[test]
fn a_tainted_instance_passes_neither_as_made_nor_as_gone() {
    let failing = "resource \"terraform_data\" \"web\" {\n  input = terraform_data.a.id\n  provisioner \"local-exec\" { command = \"exit 1\" }\n}";
    let undecided = [
        r#"s.resources["terraform_data.web"].id != """#,
        r#"!can(s.resources["terraform_data.web"])"#,
        r#"lookup(s.resources, "terraform_data.web", null) == null"#,
        r#"contains(keys(s.resources), "terraform_data.web")"#,
        r#"!contains(s.instances[*].name, "web")"#,
        r#"length(s.instances) > 0"#,
        r#"[for i in s.instances : i if i.name == "web"] == []"#,
        r#"{ for i in s.instances : i.name => i }.web.key == null"#,
        r#"flatten([[s.instances]]) != []"#,
    ];
    let decided = [
        r#"s.resources["terraform_data.a"].input.value == 1"#,
        r#"contains(s.instances[*].type, "terraform_data")"#,
        r#"!contains(keys(s.resources), "terraform_data.b")"#,
        r#"length([for i in s.instances : i if i.name == "a"]) == 1"#,
        r#"s.tainted[*].address == ["terraform_data.web"] && s.deposed == []"#,
    ];
    let mut checks = "[facts]\ns = 'state(\"terraform.tfstate\")'\n".to_owned();
    for (index, expectation) in undecided.iter().chain(&decided).enumerate() {
        checks += &format!("[check.{index}]\nexpect = '{expectation}'\n");
    }
    for engine in ENGINES {
        let world = World::empty().graded_by(engine);
        world.write("main.tf", format!("{ONE_RESOURCE}{failing}"));
        world.engine(".", "apply -auto-approve");
        let graded = world.try_checks(&checks);
        for index in 0..undecided.len() + decided.len() {
            match index < undecided.len() {
                true => graded.fails(&format!("s.{index}"), "terraform_data.web as tainted"),
                false => graded.has(&format!("s.{index}"), "passed", ""),
            };
        }
    }
}
