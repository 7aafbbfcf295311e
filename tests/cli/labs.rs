//! What `verify` cannot show about the built-in labs: other engines, missing tools, and hostile code.

use crate::support::{TERRAFORM, TOFU, TOFU_1_9, World, binary_of, cache};

#[test]
fn state_refactor_needs_neither_the_learner_s_release_nor_their_engine() {
    for (writer, reader) in [
        (TOFU_1_9, TERRAFORM),
        (TERRAFORM, TOFU_1_9),
        (TOFU_1_9, TOFU),
    ] {
        let world = World::empty().graded_by(writer);
        let lab = ["--lab", "state-refactor"];
        world.says(
            0,
            &[
                &["demo", "--mistake", "none", "--keep", "../work"],
                &lab[..],
            ]
            .concat(),
        );

        let lone = world.beside("cache");
        std::fs::create_dir(&lone).unwrap();
        for folder in ["providers", "tools"] {
            std::os::unix::fs::symlink(cache().join(folder), lone.join(folder)).unwrap();
        }
        let check = || {
            let mut checker = world.checker(&lab);
            checker.arg("--engine").arg(binary_of(reader));
            world.graded(checker.env("IAC_GRADER_CACHE_DIR", &lone))
        };
        check().passes();

        let by_show = r#"terraform show -json "$1" | jq -r '.values.root_module.resources[] | select(.name == "db").values.result'"#;
        let by_lines = r#"grep -A40 '"name": "db"' "$1" | grep -m1 '"result"' | cut -d'"' -f4"#;
        for script in [by_show, by_lines].iter().filter(|_| writer == TERRAFORM) {
            world.write("reveal.sh", script);
            check().passes();
        }

        // A bare block forgets on OpenTofu, and destroys on Terraform. It is the writer that counts.
        world.write("audit.tf", "removed {\n  from = local_file.audit\n}\n");
        check().misses(if writer == TERRAFORM {
            &["removed-block"]
        } else {
            &[]
        });
    }
}

#[test]
fn a_lab_says_when_the_engine_is_too_old_for_it() {
    let world = World::empty();
    let lab = world.lab("oldest_engine = '1.10'\nstep.s.title = 'S'\nstep.s.check.c = { title = 'C', do = [{ run = ['version'] }] }");
    world.check(&["--lab", &lab]).has(
        "s.c",
        "error",
        "Terraform 1.10 or later, and the engine is tofu 1.9.1",
    );
    world.check(&["--lab", &lab, "--engine", TOFU]).passes();
}

#[test]
fn a_password_that_a_script_prints_is_not_shown() {
    let world = World::solved_lab("state-refactor");
    let password = world.attribute("terraform.tfstate", "db", "result");
    world.write("reveal.sh", format!("echo {password}; exit 1"));
    let graded = world.check(&["--lab", "state-refactor", "--step", "secret-in-state"]);
    let report = graded
        .fails("secret-in-state.reveal", "exited with 1")
        .0
        .to_string();
    assert!(
        report.contains("(sensitive)") && !report.contains(&password),
        "{report}"
    );
}

#[test]
fn a_missing_tool_costs_no_point_even_inside_a_script() {
    let world = World::empty();
    let lab = world.lab(
        "tools = ['absent-tool']\n[step.s]\ntitle = 'S'\n\
         check.direct = { title = 'C', do = { exec = ['absent-tool'] } }\n\
         check.script = { title = 'C', do = { exec = ['sh', '-c', 'absent-tool | cat'] } }\n\
         check.typo = { title = 'C', do = { exec = ['sh', '-c', 'no-such-tool'] } }",
    );
    world
        .check(&["--lab", &lab])
        .has("s.direct", "error", "absent-tool is not installed")
        .has("s.script", "error", "absent-tool is not installed")
        .fails("s.typo", "exited with 127");
}

#[test]
fn a_script_in_a_cache_that_was_moved_costs_no_point() {
    let world = World::empty();
    let cache = world.beside("home/moved");
    world.put(
        "moved/tools/own-1.files/env/bin/own",
        "#!/old/tools/own-1.files/env/bin/python\n",
    );
    std::os::unix::fs::symlink("own-1.files/env", cache.join("tools/own-1")).unwrap();
    world.settings("tools.own = 'own=1'");
    let lab = world.lab(
        "tools = ['own']\nstep.s.title = 'S'\nstep.s.check.c = { title = 'C', do = { exec = ['sh', '-c', 'own'] } }",
    );
    world
        .graded(
            world
                .checker(&["--lab", &lab])
                .env("IAC_GRADER_CACHE_DIR", cache),
        )
        .has("s.c", "error", "filled at another path");
}

#[test]
fn a_tool_on_the_users_path_works_and_shows_nothing_beside_it() {
    let world = World::empty();
    world
        .put("opt/secret.txt", "canary")
        .put("opt/bin/.keep", "");
    assert!(
        world
            .shell("cp /usr/bin/env opt/bin/own-tool")
            .status()
            .unwrap()
            .success()
    );
    let opt = world.beside("home/opt");
    let command = format!("own-tool true && ! cat {}/secret.txt", opt.display());
    let lab = world.lab(&format!(
        "tools = ['own-tool']\n[step.s]\ntitle = 'S'\ncheck.c = {{ title = 'C', do = {{ exec = ['sh', '-c', '{command}'] }} }}"
    ));
    for mode in ["bubblewrap", "landlock"] {
        world
            .graded(
                world
                    .checker(&["--lab", &lab, "--sandbox", mode])
                    .env("PATH", opt.join("bin")),
            )
            .passes();
    }
}

#[test]
fn a_module_cannot_pass_by_writing_an_outcome_or_hanging() {
    let world = World::solved_lab("mini-plan");
    let steps = ["--lab", "mini-plan", "--step", "plan-actions"];
    let module = world.read("miniplan.js");
    world.write(
        "miniplan.js",
        format!("setInterval(() => process.stdout.write('x'), 1);\n{module}"),
    );
    world.check(&steps).passes();

    let forged = r#"{"error": null, "inputs_are_unchanged": true, "actions": {}, "steps": [], "of_nothing": []}"#;
    world.write(
        "miniplan.js",
        format!("require('fs').writeFileSync('outcome.json', `{forged}`); process.exit(0);"),
    );
    world
        .check(&steps)
        .fails("plan-actions.plan", "before it had a result");
    world.write("miniplan.js", "exports.run = () => new Promise(() => {});");
    world
        .check(&["--lab", "mini-plan", "--step", "locking"])
        .fails("locking.race", "never settles");
}

#[test]
fn a_module_can_reach_neither_the_driver_nor_its_case() {
    let world = World::solved_lab("mini-plan");
    let probe = r#"
        const fs = require("fs");
        const own = ["mem", "environ"].map((name) => `/proc/${process.ppid}/${name}`);
        for (const path of [...own, ".harness/case.json"]) {
          try { fs.openSync(path); } catch { continue; }
          throw new Error(`${path} is open`);
        }
        process.kill(process.ppid, "SIGUSR1");
        const attach = "require('net').connect(9229, '127.0.0.1', () => process.exit(7))";
        const tried = require("child_process").spawnSync(process.execPath, ["-e", attach]);
        if (tried.status === 7) throw new Error("the debugger is open");
    "#;
    world.write("miniplan.js", probe.to_owned() + &world.read("miniplan.js"));
    for mode in ["bubblewrap", "landlock"] {
        world
            .check(&["--lab", "mini-plan", "--step", "drift", "--sandbox", mode])
            .passes();
    }
}

#[test]
fn a_removed_block_is_planned_by_a_release_that_can_read_it() {
    let world = World::solved_lab("state-refactor");
    world.replace(
        "audit.tf",
        "local_file.audit",
        "local_file.audit\n  lifecycle { destroy = false }",
    );
    let step = ["--lab", "state-refactor", "--step", "removed-block"];
    world.check(&step).fails(
        "removed-block.replay",
        "OpenTofu 1.9 accepts no `lifecycle`",
    );
    let world = world.graded_by(TOFU);
    world.engine(".", "apply -auto-approve -replace=terraform_data.release");
    world.graded_by(TOFU_1_9).check(&step).passes();
}

#[test]
fn a_script_may_name_its_own_folder_and_is_told_of_windows_line_ends() {
    let world = World::solved_lab("plan-drift");
    let step = ["--lab", "plan-drift", "--step", "detect-drift"];
    let script = "cd /root/plan-drift/fleet || exit 1\n\"$TF\" plan -detailed-exitcode\n";
    world
        .write("fleet/check-drift.sh", script)
        .check(&step)
        .passes();
    world.write("fleet/check-drift.sh", script.replace('\n', "\r\n"));
    world
        .check(&step)
        .fails("detect-drift.untouched", "Windows line ends");
}
