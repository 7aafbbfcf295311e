//! The built-in lab: right work passes in any form, and each mistake fails its own check.

use crate::support::{World, utf16};

fn with_provisioner(body: &str) -> World {
    let world = World::solved();
    world.replace("lockdemo/main.tf", r#"command = "sleep 15""#, body);
    world
}

#[test]
fn the_solution_gets_full_marks_and_an_empty_folder_none() {
    let graded = World::solved().check(&[]);
    graded.passes();
    assert_eq!(
        (&graded.0["score"], &graded.0["max_score"]),
        (&7.into(), &7.into())
    );
    assert_eq!(
        graded.0["engine"],
        serde_json::json!({ "name": "tofu", "version": "1.9.1" })
    );

    let graded = World::empty().check(&[]);
    assert_eq!(graded.0["score"], 0);
    assert!(
        graded
            .checks()
            .iter()
            .all(|(_, check)| check["status"] != "passed")
    );
}

/// The recorded mistakes each have the advice that they must get, and the recovery that it names.
#[test]
fn each_named_mistake_is_explained_and_following_the_advice_passes_the_step() {
    let said = World::empty().says(0, &["verify", "iac-state"]);
    let mistakes: Vec<&str> = said
        .lines()
        .filter(|line| line.contains("  mistake "))
        .collect();
    assert!(mistakes.len() >= 20, "{said}");
    assert!(
        mistakes
            .iter()
            .all(|line| line.ends_with("and passes once it is mended")),
        "{said}"
    );
}

#[test]
fn the_form_of_saved_text_costs_nothing() {
    let hard_wrapped = |text: &str| {
        let plain = regex::Regex::new("\x1b\\[[0-9;]*m")
            .unwrap()
            .replace_all(text, "")
            .into_owned();
        let rows = plain.lines().flat_map(|line| {
            line.chars()
                .collect::<Vec<_>>()
                .chunks(23)
                .map(String::from_iter)
                .collect::<Vec<_>>()
        });
        format!("me@host:~$ tofu\n{}", rows.collect::<Vec<_>>().join("\n")).into_bytes()
    };
    let forms: [fn(&str) -> Vec<u8>; 3] = [
        |text| utf16(&text.replace('\n', "\r\n")),
        |text| format!("\u{feff}{}", text.trim_end()).into_bytes(),
        hard_wrapped,
    ];
    for (index, form) in forms.into_iter().enumerate() {
        let world = World::solved();
        for file in ["lost-plan.txt", "push.txt", "lock.txt", "lockwait.txt"] {
            world.write(file, form(&world.read(file)));
        }
        let typed = world
            .read("anatomy.txt")
            .replace('=', " = \"")
            .replace('\n', "\"\n\n")
            .replace("serial", "Serial");
        world.write("anatomy.txt", forms[index % 2](&typed));
        world.check(&[]).passes();
    }
}

#[test]
fn a_plan_saved_as_json_counts_and_the_hinted_way_to_save_it_again_works() {
    let world = World::solved();
    world.write("lost-plan.txt", world.engine(".", "plan"));
    let graded = world.check(&["--step", "lost-state"]);
    graded.fails("lost-state.plan", "It was saved after the apply");
    assert!(
        graded.check("lost-state.plan")["hint"]
            .as_str()
            .unwrap()
            .contains("plan -state=none.tfstate")
    );
    for args in ["plan -state=none.tfstate", "plan -state=none.tfstate -json"] {
        world
            .write("lost-plan.txt", world.engine(".", args))
            .check(&["--step", "lost-state"])
            .passes();
    }
}

#[test]
fn a_slip_in_one_file_costs_one_step() {
    let world = World::solved();
    world
        .replace("anatomy.txt", "resources=2", "resources=22")
        .write("push.txt", "");
    world
        .check(&[])
        .misses(&["anatomy", "push-refused"])
        .fails(
            "anatomy.notes",
            "resources in anatomy.txt: found 22, expected something else.",
        )
        .fails("push-refused.refusal", "standard error");
}

#[test]
fn a_backup_left_behind_fails_but_a_later_one_does_not() {
    let world = World::solved();
    world
        .copy("terraform.tfstate", "terraform.tfstate.backup")
        .check(&["--step", "lost-state"])
        .passes();
    world.copy("lost/terraform.tfstate", "terraform.tfstate.backup");
    world
        .check(&["--step", "lost-state"])
        .fails("lost-state.no-backup", "Move it to lost/");
}

#[test]
fn a_refusal_from_other_states_fails() {
    let world = World::solved();
    let classmate = World::solved_by(crate::support::TOFU);
    world.write("push.txt", classmate.read("push.txt"));
    world
        .check(&["--step", "push-refused"])
        .fails("push-refused.refusal", "not those of your two states");
}

#[test]
fn only_a_real_import_passes() {
    let import = |world: &World| world.check(&["--step", "import"]);
    let world = World::solved();
    import(world.remove("rebuild/import.tf")).passes();
    import(world.replace("rebuild/main.tf", "server ${", "host ${"))
        .fails("import.clean", "local_file.inventory");

    let world = World::solved();
    import(world.copy("lost/terraform.tfstate", "rebuild/terraform.tfstate"))
        .fails("import.own-state", "a copy");

    let block = world.read("rebuild/import.tf");
    world
        .remove("rebuild/import.tf")
        .remove("rebuild/terraform.tfstate")
        .apply("rebuild");
    import(&world).fails("import.same-server", "made a new server");
    import(world.write("rebuild/import.tf", block).apply("rebuild"))
        .fails("import.same-server", "after the first apply");

    let hex = |state| world.attribute(state, "server", "hex");
    world.replace(
        "rebuild/terraform.tfstate",
        &hex("rebuild/terraform.tfstate"),
        &hex("lost/terraform.tfstate"),
    );
    import(&world).fails("import.same-server", "id and hex are of different values");
}

#[test]
fn any_sleep_of_fifteen_seconds_wins_the_race() {
    for provisioner in [
        r#"command = "for i in $(seq 30); do sleep 0.5s; done""#,
        "command = \"0.25m\"\n interpreter = [\"sleep\"]\n quiet = true",
        r#"command = sensitive("sleep 15 &")"#,
    ] {
        with_provisioner(provisioner)
            .check(&["--step", "lock"])
            .passes();
    }
}

#[test]
fn a_provisioner_that_does_not_keep_the_lock_loses_the_race() {
    for (provisioner, words) in [
        (
            r#"command = "sleep 14.9""#,
            "does not keep the apply busy for 15 seconds",
        ),
        (
            r#"command = "true""#,
            "does not keep the apply busy for 15 seconds",
        ),
        (
            "command = \"sleep 15\"\n when = destroy",
            "ran no provisioner",
        ),
        (
            r#"command = "sleep 15; exit 1""#,
            "local-exec provisioner error",
        ),
    ] {
        with_provisioner(provisioner)
            .check(&["--step", "lock"])
            .fails("lock.race", words);
    }
}

#[test]
fn a_sleep_in_the_background_loses_the_race() {
    let graded =
        with_provisioner(r#"command = "sleep 15 >/dev/null 2>&1 &""#).check(&["--step", "lock"]);
    let check = graded.check("lock.race");
    // The apply may end before the `sleep` has begun, or after. Either reason is true then.
    let reasons = [
        "does not keep the apply busy for 15 seconds",
        "Run the `sleep` in the foreground",
    ];
    let message = check["message"].as_str().unwrap();
    assert_eq!(check["status"], "failed");
    assert!(
        reasons.iter().any(|reason| message.contains(reason)),
        "{message}"
    );
}

#[test]
fn a_stale_app_fails_until_it_is_applied_again() {
    let world = World::solved();
    world.engine("network", "apply -auto-approve -replace=random_id.vpc");
    world
        .check(&["--step", "split-state"])
        .fails("split-state.conf", "app/out/app.conf: found")
        .fails("split-state.app-clean", "local_file.app")
        .has("split-state.follows", "blocked", "split-state.app-clean");
    world
        .apply("app")
        .check(&["--step", "split-state"])
        .passes();
}

#[test]
fn content_that_a_plan_cannot_show_still_follows_the_network() {
    let world = World::solved();
    world.replace(
        "app/main.tf",
        "${local.vpc_id}",
        "${terraform_data.id.output}",
    );
    world.write(
        "app/id.tf",
        r#"resource "terraform_data" "id" { input = local.vpc_id }"#,
    );
    world
        .apply("app")
        .check(&["--step", "split-state"])
        .passes();
}

#[test]
fn a_wrong_gitignore_names_the_path_and_the_line() {
    let world = World::solved();
    world.write(".gitignore", "*.tfstate*\n.terraform*\n *.tfplan\n");
    world
        .check(&["--step", "gitignore"])
        .fails(
            "gitignore.kept[.terraform.lock.hcl]",
            "Line 2 of .gitignore, `.terraform*`",
        )
        .fails("gitignore.ignored[change.tfplan]", "starts with a space")
        .has("gitignore.kept[main.tf]", "passed", "");
}
