//! `setup` and its sources. Each test starts with an empty cache.

use std::fs;
use std::process::{Command, Stdio};

use assert_cmd::assert::OutputAssertExt;
use predicates::boolean::PredicateBooleanExt;
use predicates::str::contains;

use crate::support::{TERRAFORM, TOFU, World, binary_of, cache, printed, script, write};

/// A mirror with local and random, filed under one registry only.
fn mirror(world: &World, registry: &str) -> String {
    let namespace = world.beside("mirror").join(registry).join("hashicorp");
    fs::create_dir_all(&namespace).unwrap();
    for provider in ["local-2.9.0", "random-3.9.0"] {
        let name = provider.split('-').next().unwrap();
        let source = cache()
            .join("providers")
            .join(provider)
            .join(registry)
            .join("hashicorp")
            .join(name);
        duct::cmd!("cp", "-R", "-s", source, &namespace)
            .run()
            .unwrap();
    }
    world.beside("mirror").display().to_string()
}

/// May install, from this world's own sources only: the CLI configuration rules out the registries.
fn fresh(world: &World, mut grader: Command, engine: &str) -> Command {
    let only_mirror = format!(
        "provider_installation {{\n filesystem_mirror {{\n path = {:?}\n }}\n}}\n",
        world.beside("mirror")
    );
    write(&world.beside("cli.tfrc"), only_mirror);
    grader
        .env_remove("IAC_GRADER_OFFLINE")
        .env("IAC_GRADER_CACHE_DIR", world.beside("cache"));
    grader
        .env("IAC_GRADER_ENGINE", binary_of(engine))
        .env("CHECKPOINT_DISABLE", "1");
    grader.env("TF_CLI_CONFIG_FILE", world.beside("cli.tfrc"));
    grader
}

#[test]
fn a_mirror_for_one_registry_serves_both_engines_whatever_its_versions() {
    let world = World::solved();
    world.settings(&format!(
        "provider_mirror = '{}'\nproviders.local = '1.0.0'",
        mirror(&world, "registry.terraform.io")
    ));
    fresh(&world, world.grader(), TOFU)
        .arg("setup")
        .assert()
        .success()
        .stdout(contains("provider random"));
    fs::remove_dir_all(world.beside("mirror")).unwrap();
    for engine in [TOFU, TERRAFORM] {
        world
            .graded(&mut fresh(
                &world,
                world.checker(&["--offline", "--step", "import"]),
                engine,
            ))
            .passes();
    }
}

#[test]
fn graders_that_start_together_share_one_setup_from_the_user_s_cli_configuration() {
    let world = World::solved();
    mirror(&world, "registry.opentofu.org");
    let mut checkers: Vec<_> = (0..3)
        .map(|_| fresh(&world, world.checker(&["--step", "import"]), TOFU))
        .collect();
    let graders: Vec<_> = checkers
        .iter_mut()
        .map(|checker| {
            checker
                .stdout(Stdio::piped())
                .stderr(Stdio::piped())
                .spawn()
                .unwrap()
        })
        .collect();
    let outputs: Vec<_> = graders
        .into_iter()
        .map(|grader| grader.wait_with_output().unwrap())
        .collect();
    assert!(
        outputs.iter().all(|output| output.status.success()),
        "{:#?}",
        outputs.iter().map(printed).collect::<Vec<_>>()
    );
    assert_eq!(
        outputs
            .iter()
            .filter(|output| printed(output).contains("Installing the providers"))
            .count(),
        1
    );
}

#[test]
fn an_installer_that_fails_halfway_leaves_nothing_in_the_cache() {
    let world = World::empty();
    let half = "while [ \"$1\" != --prefix ]; do shift; done; /bin/mkdir -p \"$2/bin\"; echo >\"$2/bin/tofu\"";
    script(
        &world.beside("bin/micromamba"),
        &format!("{half}; echo \"no route through $HTTPS_PROXY\"; exit 1"),
    );
    let mut setup = fresh(&world, world.grader(), TOFU);
    setup
        .arg("setup")
        .env_remove("IAC_GRADER_ENGINE")
        .env("PATH", world.beside("bin"))
        .env("HTTPS_PROXY", "the-proxy");
    setup
        .assert()
        .code(3)
        .stderr(contains("no route through the-proxy"));
    let left: Vec<_> = fs::read_dir(world.beside("cache"))
        .unwrap()
        .map(|entry| entry.unwrap().file_name())
        .collect();
    assert_eq!(left, ["lock"]);
}

#[test]
fn setup_mends_a_provider_that_is_gone_or_cut_off() {
    let world = World::solved();
    let mirror = mirror(&world, "registry.terraform.io");
    world.settings(&format!("provider_mirror = '{mirror}'"));
    let setup = || {
        fresh(&world, world.grader(), TOFU)
            .arg("setup")
            .assert()
            .success()
    };
    setup();
    for damage in ["rm", "truncate -s 100000"] {
        let harm =
            format!("{damage} ../cache/providers/random*/*opentofu*/*/*/*/*/terraform-provider-*");
        assert!(world.shell(&harm).status().unwrap().success());
        setup().stderr(contains("random-3.9.0, which is damaged"));
        let mut checker = fresh(&world, world.checker(&["--step", "import"]), TOFU);
        world.graded(&mut checker).passes();
    }
    setup().stderr("");
}

#[test]
fn a_provider_from_another_namespace_is_installed_and_meets_any_pin() {
    let world = World::empty();
    let folder = mirror(&world, "registry.opentofu.org");
    let registry = world.beside("mirror/registry.opentofu.org");
    fs::rename(registry.join("hashicorp"), registry.join("acme")).unwrap();
    world.settings(&format!(
        "provider_mirror = '{folder}'\nproviders.'Acme/random' = '3.9.0'"
    ));
    let lab = world.lab(
        "providers = ['acme/random']\n[step.s]\ntitle = 'S'\n\
         check.c = { title = 'C', do = [{ run = ['apply', '-auto-approve'] }] }",
    );
    let graded_with = |source: &str, engine: &str| {
        let required = format!("random = {{ source = \"{source}\", version = \"~> 2.1\" }}");
        let settings = format!("terraform {{\n required_providers {{\n  {required}\n }}\n}}\n");
        world.write("main.tf", settings + "resource \"random_pet\" \"a\" {}");
        world.graded(&mut fresh(&world, world.checker(&["--lab", &lab]), engine))
    };
    for engine in [TOFU, TERRAFORM] {
        graded_with("acme/random", engine).passes();
    }
    graded_with("other/random", TOFU).fails("s.c", "The only ones here are acme/random, local");
    let mut doctor = fresh(&world, world.grader(), TOFU);
    doctor.args(["doctor", "--lab", &lab]).assert().success();
}

#[test]
fn setup_fails_if_a_pinned_tool_cannot_be_installed() {
    let world = World::empty();
    mirror(&world, "registry.opentofu.org");
    world.settings("tools.pinned-tool = 'pinned-tool=1'");
    for (tool, exit) in [("pinned-tool", 3), ("own-tool", 0)] {
        let lab = world.lab(&format!(
            "tools = ['{tool}']\nproviders = ['local']\n[step.s]\ntitle = 'S'\n\
             check.c = {{ title = 'C', do = {{ exec = ['{tool}'] }} }}"
        ));
        let mut setup = fresh(&world, world.grader(), TOFU);
        let setup = setup.args(["setup", "--lab", &lab]).assert().code(exit);
        setup.stdout(contains(format!("still needs {tool}.")).and(contains("Ready").not()));
    }
}

#[test]
fn an_image_that_is_built_without_a_sandbox_gets_bubblewrap() {
    let world = World::empty();
    let mirror = mirror(&world, "registry.opentofu.org");
    let setup = |engine: &str| {
        let mut setup = fresh(&world, world.grader(), TOFU);
        setup.args(["setup", "--sandbox", "off", "--engine", engine]);
        setup.env("PATH", world.beside("bin")).assert().success()
    };
    let own_engine = binary_of(TOFU).display().to_string();
    setup(&own_engine).stderr(contains("bubblewrap was not installed. micromamba could"));
    world.settings(&format!("provider_mirror = '{mirror}'"));
    setup(&own_engine).stderr("");

    // One prefix serves for both packages.
    let package = cache().join("bubblewrap-0.11.1").display().to_string();
    let client = format!(
        "while [ \"$1\" != --prefix ]; do shift; done
        /bin/cp -R '{package}' \"$2\"; /bin/ln -s '{own_engine}' \"$2/bin\""
    );
    script(&world.beside("bin/micromamba"), &client);
    setup(TOFU).stderr(contains("was not installed").not());
    let mut doctor = fresh(&world, world.grader(), TOFU);
    doctor
        .args(["doctor", "--sandbox", "bubblewrap"])
        .assert()
        .success();
}
