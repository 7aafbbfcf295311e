//! A bad file fails the checks that read it, with its name and the cause, and costs nothing else.

use crate::support::{World, utf16};

#[test]
fn a_bad_state_is_named_with_its_cause() {
    let world = World::solved();
    let state = world.read("backup/terraform.tfstate");
    let cases: [(Vec<u8>, &str); 5] = [
        (Vec::new(), "is empty"),
        (state.as_bytes()[..state.len() / 2].to_vec(), "is cut off"),
        (utf16(&state), "is encoded as UTF-16"),
        (
            format!("\u{feff}{state}").into(),
            "starts with a byte order mark",
        ),
        ((0..=255).collect(), "is not valid JSON"),
    ];
    for (bytes, cause) in cases {
        let graded = world.write("backup/terraform.tfstate", bytes).check(&[
            "--step",
            "anatomy",
            "--step",
            "lost-state",
        ]);
        graded.misses(&["anatomy"]).fails(
            "anatomy.backup",
            &format!("backup/terraform.tfstate {cause}"),
        );
        assert_eq!(
            graded.check("anatomy.backup")["file"],
            "backup/terraform.tfstate"
        );
    }
}

#[test]
fn a_state_that_opentofu_encrypted_is_named() {
    let encryption = r#"terraform {
      encryption {
        key_provider "pbkdf2" "key" {
          passphrase = "sixteen characters or more"
          iterations = 200000
        }
        method "aes_gcm" "method" { keys = key_provider.pbkdf2.key }
        state { method = method.aes_gcm.method }
      }
    }"#;
    let world = World::solved();
    world
        .write("rebuild/encryption.tf", encryption)
        .remove("rebuild/terraform.tfstate")
        .apply("rebuild");
    world.check(&[]).misses(&["import"]).has(
        "import.same-server",
        "error",
        "rebuild/terraform.tfstate is encrypted",
    );
}

#[test]
fn several_bad_files_each_cost_their_own_step() {
    let world = World::solved();
    world.engine(".", "plan -out=lost-plan.txt");
    world
        .write("anatomy.txt", "")
        .copy("lock.txt", "lockdemo/lock.txt")
        .remove("lock.txt");
    world.write(
        "app/main.tf",
        world.read("app/main.tf").trim_end().trim_end_matches('}'),
    );
    world.write(".gitignore", utf16(&world.read(".gitignore")));
    world
        .check(&[])
        .misses(&["anatomy", "lost-state", "lock", "split-state", "gitignore"])
        .fails("anatomy.notes", "anatomy.txt has no `lineage`: it is empty")
        .fails(
            "lost-state.plan",
            "lost-plan.txt is not text. It is a zip archive",
        )
        .fails(
            "lock.refused",
            "lock.txt does not exist. The nearest is lockdemo/lock.txt.",
        )
        .fails(
            "split-state.app-clean",
            "app/main.tf: Unclosed configuration block",
        )
        .fails("gitignore.kept[main.tf]", ".gitignore is encoded as UTF-16");
}

#[test]
fn what_the_engine_chokes_on_is_named_in_plain_words() {
    let world = World::solved();
    world.write("rebuild/main.tf", utf16(&world.read("rebuild/main.tf")));
    world.write(
        "network/terraform.tfstate",
        &world.read("network/terraform.tfstate")[..100],
    );
    world
        .check(&[])
        .misses(&["import", "split-state"])
        .fails("import.clean", "rebuild/main.tf is encoded as UTF-16")
        .fails(
            "split-state.network-clean",
            "network/terraform.tfstate is cut off",
        );
}

#[test]
fn a_provider_that_the_lab_does_not_offer_is_the_learner_s_mistake() {
    let world = World::solved();
    world
        .write("rebuild/typo.tf", r#"resource "randon_id" "x" {}"#)
        .write("network/extra.tf", r#"resource "null_resource" "x" {}"#);
    world
        .apply("network")
        .check(&[])
        .misses(&["import"])
        .fails("import.clean", "needs the provider hashicorp/randon");
}

#[test]
fn a_submission_s_text_cannot_drive_the_terminal() {
    let world = World::solved();
    world.write(
        "push.txt",
        format!(
            "\x1b]0;title\x07\x1b[2J\u{9b}31m\x08{}",
            "long text ".repeat(50)
        ),
    );
    let output = world.checker(&["--step", "push-refused"]).output().unwrap();
    let report = String::from_utf8(output.stdout).unwrap();
    assert!(
        report.contains("long text") && !report.contains(|c: char| c.is_control() && c != '\n'),
        "{report:?}"
    );
}
