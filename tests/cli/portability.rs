//! Work from one engine or machine grades the same on another.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::support::{ENGINES, TERRAFORM, TOFU, TOFU_1_9, World, assert_holds, write};

const ENGINE_STEPS: [&str; 4] = ["--step", "import", "--step", "split-state"];

#[test]
fn every_engine_accepts_the_work_of_every_engine() {
    for writer in ENGINES {
        for reader in ENGINES {
            World::solved_by(writer)
                .graded_by(reader)
                .check(&[])
                .passes();
        }
    }
}

#[test]
fn the_engine_that_wrote_the_states_is_preferred() {
    for (writer, version) in [(TOFU_1_9, "1.9.1"), (TERRAFORM, "1.15.5")] {
        let world = World::solved_by(writer);
        let graded = world.graded(
            world
                .checker(&["--step", "import"])
                .env_remove("IAC_GRADER_ENGINE"),
        );
        assert_eq!(graded.passes().0["engine"]["version"], version);
    }
}

#[test]
fn pins_backends_and_what_init_left_do_not_matter() {
    let native = r#"
        terraform {
          required_version = "= 0.12.0"
          backend "s3" {
            bucket = "elsewhere"
          }
          required_providers {
            random = { source = "registry.opentofu.org/hashicorp/random", version = "3.0.0" }
            local  = "~> 1.0"
          }
        }
        provider "random" { version = "3.0.0" }"#;
    let json = r#"{"terraform": [{"required_version": "< 1", "backend": {"http": {}},
        "required_providers": {"local": {"source": "registry.terraform.io/hashicorp/local", "version": "2.0.0"}}}]}"#;
    for engine in [TOFU, TERRAFORM] {
        let world = World::solved().graded_by(engine);
        world
            .write("rebuild/versions.tf", native)
            .write("app/versions.tf.json", json);
        world
            .replace("rebuild/.terraform.lock.hcl", "3.9.0", "3.0.0")
            .write("app/.terraform/environment", "other");
        symlink(
            "/opt/gone",
            world
                .remove("network/.terraform")
                .path("network/.terraform"),
        )
        .unwrap();
        world.write("app/.terraform.tfstate.lock.info", "{}");
        fs::set_permissions(
            world.path("app/terraform.tfstate"),
            fs::Permissions::from_mode(0o444),
        )
        .unwrap();
        let graded = world.check(&ENGINE_STEPS);
        assert_holds(
            &graded.passes().0["adaptations"].to_string(),
            &[
                r#"In rebuild/versions.tf, required_version = \"= 0.12.0\" was lifted"#,
                "In rebuild/, the local state stood in for the s3 backend.",
                r#"The provider random 3.9.0 stood in for version \"3.0.0\"."#,
            ],
        );
    }
}

#[test]
fn absolute_paths_follow_the_work_wherever_it_goes() {
    let done = World::solved();
    let home = done.work().display().to_string();
    done.replace(
        "rebuild/main.tf",
        "\"out/",
        "\"${abspath(path.module)}/out/",
    )
    .apply("rebuild");
    done.replace("app/main.tf", "\"../", &format!("\"{home}/"))
        .replace("app/main.tf", "\"out/", &format!("\"{home}/app/out/"));
    done.apply("app").check(&ENGINE_STEPS).passes();

    let moved = World::empty().graded_by(TERRAFORM);
    fs::rename(done.work(), moved.work()).unwrap();
    moved.check(&ENGINE_STEPS).passes();

    for file in [
        "app/main.tf",
        "app/terraform.tfstate",
        "rebuild/terraform.tfstate",
    ] {
        moved.replace(file, &home, "/root/iac-state");
    }
    moved.check(&ENGINE_STEPS).passes();
    moved
        .remove("app/out/app.conf")
        .check(&ENGINE_STEPS)
        .fails("split-state.app-clean", "create");
}

#[test]
fn a_tofu_file_and_a_linked_file_count_on_terraform() {
    let world = World::solved().graded_by(TERRAFORM);
    world
        .copy("app/main.tf", "app/main.tofu")
        .remove("app/main.tf")
        .remove("rebuild/main.tf");
    symlink("/root/iac-state/main.tf", world.path("rebuild/main.tf")).unwrap();
    world.check(&ENGINE_STEPS).passes();
}

#[test]
fn line_ends_in_a_heredoc_count_as_they_do_for_the_engine() {
    let world = World::solved();
    world
        .replace(
            "app/main.tf",
            r#""vpc=${local.vpc_id}\n""#,
            "<<END\nvpc=${local.vpc_id}\nEND",
        )
        .apply("app");
    world
        .replace("app/main.tf", "\n", "\r\n")
        .check(&["--step", "split-state"])
        .fails("split-state.app-clean", "create");
    world
        .apply("app")
        .check(&["--step", "split-state"])
        .passes();
}

#[test]
fn the_grader_s_own_environment_changes_no_verdict() {
    let world = World::solved();
    // This lab reads `.gitignore` and no history, so it needs no Git settings at all.
    write(&world.beside("home/.gitconfig"), "[broken");
    write(&world.beside("home/.config/git/ignore"), "*.tf\n");
    write(&world.beside("home/.tofurc"), "broken {");
    let mut checker = world.checker(&[]);
    checker.envs([
        ("TF_WORKSPACE", "other"),
        ("TF_CLI_ARGS_plan", "-destroy"),
        ("TF_DATA_DIR", "/nonexistent/data"),
    ]);
    world.graded(&mut checker).passes();
}

#[test]
fn the_machine_s_git_settings_never_cost_a_point() {
    let world = World::solved_lab("state-hygiene");
    let check = || world.check(&["--lab", "state-hygiene"]);
    world.put("everything", "*\n").put(
        ".gitconfig",
        "[core]\nexcludesFile = ~/everything\nignoreCase = true\n",
    );
    check().passes();

    world.put(".gitconfig", "[broken");
    check().passes();
}
