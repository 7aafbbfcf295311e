//! The Git readers, on repositories that Git itself has made.

use crate::support::{World, script};

const NO_STATE: &str = "[check.c]\nuse = 'no-state-in-history'";

fn git(world: &World, commands: &str) {
    let mut shell = world.shell(commands);
    shell.envs(["AUTHOR", "COMMITTER"].map(|role| (format!("GIT_{role}_NAME"), "Test")));
    let output = shell
        .env("EMAIL", "test@example.invalid")
        .current_dir(world.work())
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        crate::support::printed(&output)
    );
}

fn repository() -> World {
    let world = World::empty();
    git(
        &world,
        "git init -q -b main; echo 'locals { a = 1 }' >main.tf; git add .; git commit -qm One",
    );
    world
}

#[test]
fn a_state_is_found_from_any_ref_under_any_name_and_never_shown() {
    let state = r#"echo '{"lineage": "hunter2-secret", "serial": 1}' >copy; git add copy"#;
    for (commands, place) in [
        ("git stash -q", "copy in refs/stash"),
        (
            "git commit -qm Two; git tag -am T v1; git reset -q --hard HEAD~; git gc -q",
            "copy in refs/tags/v1",
        ),
        (
            "git checkout -q --detach; git commit -qm Two",
            "copy in HEAD",
        ),
        (
            "git commit -qm Two; git update-ref refs/remotes/o/m HEAD; git reset -q --hard HEAD~",
            "refs/remotes/o/m",
        ),
    ] {
        let world = repository();
        git(&world, &format!("{state}; {commands}"));
        let graded = world.try_checks(NO_STATE);
        assert!(!graded.fails("s.c", place).0.to_string().contains("hunter2"));
    }
    let world = repository();
    git(
        &world,
        &format!("{state}; git commit -qm Two; git reset -q --hard HEAD~"),
    );
    world.try_checks(NO_STATE).passes();
}

#[test]
fn a_saved_plan_is_found_by_its_content_and_searched_inside() {
    let world = repository();
    world
        .write("main.tf", "output \"a\" { value = \"FAKE-KEY\" }\n")
        .engine(".", "plan -out=picture.png");
    git(&world, "git add picture.png; git commit -qm Two");
    world
        .try_checks(&format!(
            "{NO_STATE}\n[check.text]\nuse = 'no-text-in-history'\nwith.texts = ['FAKE-KEY']"
        ))
        .fails("s.c", "picture.png")
        .fails("s.text", "picture.png");
}

#[test]
fn a_revision_is_read_in_place_of_the_disk() {
    let world = repository();
    world.write("main.tf", "locals { a = 2 }\n");
    world
        .try_checks(
            r#"[check.read]
            revision = "HEAD"
            expect = 'config(".")[0].attrs.a == 1'
            [check.planned]
            revision = "main"
            do = [{ run = ["console"], stdin = "local.a", as = "a" }]
            expect = 'a.text == "1"'
            [check.disk]
            expect = 'file("main.tf") != gitfile("HEAD", "main.tf") && gitrefs() == ["refs/heads/main"]'
            [check.absent]
            revision = "v9"
            expect = 'true'"#,
        )
        .has("s.read", "passed", "")
        .has("s.planned", "passed", "")
        .has("s.disk", "passed", "")
        .fails("s.absent", "has no commit `v9`");
}

#[test]
fn a_repository_cannot_lead_out_of_the_submission() {
    let (world, other) = (repository(), repository());
    let (canary, elsewhere) = (
        world.beside("ran"),
        other.path(".git").display().to_string(),
    );
    let hook = script(
        &world.path(".git/hook"),
        &format!("touch {}", canary.display()),
    );
    git(&world, "mkfifo .git/pipe");
    world.write(
        ".git/config",
        format!("[core]\nfsmonitor = {hook}\n[include]\npath = pipe\n[broken"),
    );
    world.try_checks(NO_STATE).passes();
    assert!(!canary.exists());

    world.remove(".git/objects").write(
        ".git/objects/info/alternates",
        format!("{elsewhere}/objects\n"),
    );
    world.write(".git/refs/heads/main", other.read(".git/refs/heads/main"));
    world
        .try_checks(NO_STATE)
        .has("s.c", "error", "kept elsewhere");
    world
        .remove(".git")
        .write(".git", format!("gitdir: {elsewhere}\n"));
    world
        .try_checks(NO_STATE)
        .has("s.c", "error", "kept elsewhere");
}

#[test]
fn a_tree_that_repeats_itself_hits_a_limit() {
    let world = repository();
    git(
        &world,
        r#"tree=$(git write-tree)
        for level in $(seq 30); do tree=$(printf '040000 tree %s\t%s\n' $tree a $tree b | git mktree); done
        git update-ref refs/heads/bomb $(git commit-tree -m Bomb $tree)"#,
    );
    world.try_checks(NO_STATE).fails("s.c", "limits.file_count");
}

#[test]
fn a_shallow_clone_gets_no_verdict() {
    let world = repository();
    git(&world, "git rev-parse HEAD >.git/shallow");
    world
        .try_checks(NO_STATE)
        .has("s.c", "error", "shallow clone");
}

#[test]
fn a_committed_provider_is_past_no_limit_but_another_file_that_large_is() {
    let world = repository();
    world.settings("limits.file_size = '64 KiB'");
    let commit = |path: &str| {
        let noise = format!("mkdir -p $(dirname {path}); head -c 99999 /dev/urandom >{path}");
        git(
            &world,
            &format!("{noise}; git add .; git commit -qm More; git gc -q; rm {path}"),
        );
    };
    commit(".terraform/providers/binary");
    let lab = world.lab_of_checks(&format!(
        "{NO_STATE}\n[check.d]\nrevision = 'HEAD'\nexpect = 'fileexists(\"main.tf\")'"
    ));
    world.check(&["--lab", &lab]).passes();
    world.says(
        0,
        &["pack", "../work", "--lab", &lab, "--output", "a.tar.gz"],
    );
    world.says(0, &["check", "a.tar.gz", "--lab", &lab]);
    commit("padded.json");
    world.try_checks(NO_STATE).fails("s.c", "limits.file_size");
}

#[test]
fn the_lab_about_git_passes_in_a_fresh_clone() {
    let world = World::solved_lab("state-hygiene");
    git(&world, "git clone -q . ../home/clone");
    let mut checker = world.grader();
    world
        .graded(
            checker
                .args(["check", "clone", "--unwrap", "--lab", "state-hygiene"])
                .env("CI", "true"),
        )
        .passes();
}

#[test]
fn a_script_keeps_its_execute_bit_in_a_revision_and_as_a_hard_link() {
    let world = repository();
    script(&world.path("a.sh"), "true");
    git(
        &world,
        "ln a.sh b.sh; git add .; git commit -qm Two; tar cf ../home/w.tar a.sh b.sh",
    );
    let run = "[check.c]\ndo = [{ exec = ['./a.sh'] }, { exec = ['./b.sh'] }]";
    world
        .try_checks(&format!("{run}\nrevision = 'HEAD'"))
        .passes();
    let lab = world.lab_of_checks(run);
    world
        .graded(world.grader().args(["check", "w.tar", "--lab", &lab]))
        .passes();
}

#[test]
fn a_repository_that_keeps_part_of_itself_elsewhere_gets_no_verdict() {
    for make in [
        "git clone -q --shared ../origin .",
        "git clone -q --no-checkout --filter=blob:none file://$PWD/../origin .",
        "git -C ../origin worktree add -q ../work",
    ] {
        let world = repository();
        git(
            &world,
            &format!(
                "git config uploadpack.allowFilter true; mkdir ../origin; mv .git main.tf ../origin; {make}"
            ),
        );
        let read = "[check.file]\nexpect = 'gitfile(\"HEAD\", \"main.tf\") != \"\"'";
        let graded = world.try_checks(&format!("{NO_STATE}\n{read}"));
        for check in ["s.c", "s.file"] {
            graded.has(check, "error", "kept elsewhere");
        }
    }
}

#[test]
fn a_damaged_or_missing_repository_fails() {
    let world = repository();
    world
        .remove(".git/objects")
        .try_checks(NO_STATE)
        .fails("s.c", ".git is damaged");
    world
        .remove(".git")
        .try_checks(NO_STATE)
        .fails("s.c", "no Git repository");
}

#[test]
fn revisions_are_found_as_git_finds_them_whatever_the_machine_s_settings() {
    let world = repository();
    let second = "git tag -am T v1; echo 2 >main.tf; git commit -qam Two; git branch v1; git pack-refs --all";
    let third = "echo 3 >main.tf; git commit -qam Three; git update-ref refs/remotes/o/m HEAD~";
    let rest =
        "git symbolic-ref refs/remotes/o/HEAD refs/remotes/o/m; git rev-parse --short HEAD~ >short";
    git(&world, &format!("{second}; {third}; {rest}"));
    let mut expectations = String::new();
    for revision in [
        "@",
        "main",
        "HEAD~2",
        "main^",
        "v1",
        "heads/v1",
        "v1^{}",
        "o",
        "o/m~",
        world.read("short").trim(),
    ] {
        git(&world, &format!("git show '{revision}:main.tf' >shown"));
        let shown = world.read("shown");
        expectations += &format!("'gitfile(\"{revision}\", \"main.tf\") == {shown:?}', ");
    }
    for absent in [
        "other",
        "HEAD~3",
        "",
        "main@{1}",
        "0123456789012345678901234567890123456789",
    ] {
        expectations += &format!("'!can(gitfiles(\"{absent}\"))', ");
    }
    world
        .put(".gitconfig", "[broken")
        .put(".config/git/config", "[broken");
    let ignored = "[check.ignored]\nexpect = 'gitignored(\"a\")'";
    world.write(".gitignore", "a");
    world
        .try_checks(&format!("[check.c]\nexpect = [{expectations}]\n{ignored}"))
        .passes();
}

#[test]
fn a_commit_or_a_tag_has_the_limit_of_a_file() {
    for command in [
        "commit -q --allow-empty -F -",
        "tag -F - v1",
        "commit -q --allow-empty -F -; git gc -q",
    ] {
        let world = repository();
        git(
            &world,
            &format!("head -c 70000 /dev/zero | tr '\\0' a | git {command}"),
        );
        world.try_checks(NO_STATE).passes();
        world.settings("limits.file_size = '64 KiB'");
        world
            .try_checks(NO_STATE)
            .fails("s.c", "a commit, a tag or a folder of more than 64 KiB");
    }
}
