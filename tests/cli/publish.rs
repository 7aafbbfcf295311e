//! The learner's edition has all that learners need, and nothing that they must not see.

use crate::support::{Node, World, assert_holds, printed, snapshot};

const LAB: &str = r#"format = 1
title = "Guarded"
texts = "lessons.md"
attachments = ["README.md"]
[variant]
size = 'learner.number % 3'
CANARY_answer = 'file("lab:CANARY-key.txt")'
[facts]
open = 'file("lab:open/${word}.txt")'
word = '"wanted"'
expected = '"CANARY-fact ${CANARY_inner}"'
CANARY_inner = 'file("lab:CANARY-data.txt")'
[unique]
CANARY_unique = 'expected'
[step.s]
title = "S"
hints = ["What is expected?"]
check.seen = { points = 1, use = "same", with.text = "${open}" }
# CANARY-comment
[step.s.check.CANARY-id]
title = "CANARY-title ${expected} ${variant.CANARY_answer}"
hidden = true
points = 2
use = "CANARY-library"
[step.quiet]
title = "Quiet"
check.CANARY-history = { hidden = true, title = "H", expect = 'contains(gitfiles("HEAD"), "a")' }
"#;

fn course() -> World {
    let world = World::empty();
    let example = "[example]\nwith.text = 'CANARY-example'\nright = []\nwrong = []";
    let same = format!(
        "title = 'Same'\nparams.text.type = 'string'\nexpect = 'file(\"a\") == param.text'\n{example}"
    );
    let solution = "step.s.do = [{ copy = 'lab:answers/a', to = 'a' }]\nstep.quiet.do = []\n\
        [mistake.CANARY-mistake]\ntitle = 'M'\nfails = 's.seen'\ndo = [{ copy = 'lab:wrong.txt', to = 'a' }]";
    let french = "title = 'Gardé'\nstep.s.title = 'S'\nstep.s.hints.1 = 'Quoi ?'\nstep.quiet.title = 'Q'\n\
        step.s.check.CANARY-id.title = 'CANARY-fr'\nstep.quiet.check.CANARY-history.title = 'H'";
    for (path, text) in [
        ("lab.toml", LAB),
        ("lab.toml~", LAB),
        (
            "lessons.md",
            "<!-- CANARY-note -->\n# s\n## task\nWrite `a`.\n",
        ),
        ("locales/fr.md", "# s\n## task\nÉcrivez `a`.\n"),
        ("locales/fr.toml", french),
        ("README.md", "Welcome"),
        ("open/wanted.txt", "yes"),
        ("CANARY-data.txt", "CANARY-data"),
        ("secret/test.txt", "CANARY-file"),
        ("CANARY-key.txt", "CANARY-key"),
        ("starter/answer.bak", "CANARY-backup"),
        ("answers/a", "CANARY-answer"),
        ("wrong.txt", "CANARY-wrong"),
        ("solution/forgotten.tf", "CANARY-forgotten"),
        ("solution.toml", solution),
        ("starter/given.txt", "given"),
        (
            "starter.toml",
            "# CANARY-starter\ndo = [{ write = 'made.txt', text = 'made${variant.size}' }]",
        ),
    ] {
        world.put(&format!("course/labs/one/guarded/{path}"), text);
    }
    world
        .put("course/checks/same.toml", same)
        .put(
            "course/checks/CANARY-library.toml",
            "title = 'L'\nexpect = 'fileset(\"lab:secret\", \"*\") != []'",
        )
        .put(
            "course/checks/locales/fr.toml",
            "same.title = 'Pareil'\nCANARY-library.title = 'L'",
        )
        .put(
            "course/grader.toml",
            "# CANARY\ntitle = 'Course'\nprovider_mirror = 'CANARY-mirror'",
        );
    world.says_to(0, "lint --stamp --config course/grader.toml");
    world
}

const PUBLISH: &str = "publish --config course/grader.toml --output public";

#[test]
fn no_byte_of_the_edition_holds_a_canary() {
    let world = course();
    let empty = "labs/one/guarded/starter/empty";
    std::fs::create_dir(world.beside("home/course").join(empty)).unwrap();
    let said = world.says_to(0, PUBLISH);
    assert!(world.beside("home/public").join(empty).is_dir());
    assert_holds(
        &said,
        &[
            "Wrote 1 lab to public",
            "2 hidden checks",
            "guarded/lab.toml~",
        ],
    );
    for (path, node) in snapshot(&world.beside("home/public")) {
        let bytes = if let Node::File { bytes, .. } = node {
            bytes
        } else {
            Vec::new()
        };
        let text = format!("{} {}", path.display(), String::from_utf8_lossy(&bytes));
        assert!(
            !text.contains("CANARY") && !text.contains("solution"),
            "{text}"
        );
    }
    assert_eq!(world.get("public/labs/one/guarded/README.md"), "Welcome");
    assert_holds(
        &world.says_to(0, "lint --config public/grader.toml"),
        &["No mistakes in 1 lab and 1 library check."],
    );
}

#[test]
fn a_learner_is_promised_nothing_and_packs_what_the_hidden_checks_need() {
    let world = course();
    world.says_to(0, PUBLISH);
    let run = |commands: &str| printed(&world.shell(commands).output().unwrap());
    let told = "This lab has more checks, which are hidden here.";
    assert_holds(
        &run("cd public; iac-grader start guarded ../w --learner w"),
        &[told],
    );
    assert_holds(
        &run("cd w; cat given.txt made.txt; iac-grader check --lang fr"),
        &["givenmade", "Écrivez", "Pareil"],
    );
    let commit =
        "git init -q; git add a; git -c user.name=A -c user.email=a@example.invalid commit -qm A";
    run(&format!("cd w; printf yes >a; {commit}"));
    for command in ["check", "watch", "handout --output ../h.md; cat ../h.md"] {
        let said = run(&format!("cd w; iac-grader {command}"));
        assert_holds(&said, &[told, "Only hidden checks grade quiet."]);
        assert!(!said.contains("Every step passes"), "{said}");
    }
    assert_holds(&run("cd w; iac-grader task"), &["Step 2 of 2: quiet"]);
    assert_holds(
        &world.says_to(0, "check w --format github"),
        &["hidden      0/1  quiet"],
    );
    assert_holds(
        &world.says_to(0, "check w --config course/grader.toml"),
        &["4 of 4 points."],
    );
    for format in [
        "terminal",
        "junit",
        "github",
        "gradescope",
        "markdown",
        "html",
    ] {
        let said = world.says_to(0, &format!("check w --format {format}"));
        assert_holds(&said, &["1 of 4 points so far.", told]);
    }
    assert_holds(
        &run("cd w; iac-grader solution"),
        &["left the solutions out"],
    );

    world.says_to(0, "pack w --output w.zip");
    let batch = "batch w.zip --lab guarded --output out --config";
    assert_holds(
        &world.says_to(2, &format!("{batch} public/grader.toml")),
        &["grade with the full course"],
    );
    assert_holds(
        &world.says_to(0, &format!("{batch} course/grader.toml")),
        &["mean of 4.0 of 4"],
    );
}

#[test]
fn publishing_again_replaces_the_edition_and_nothing_else() {
    let world = course();
    world.put("public/README.md", "Mine").says_to(0, PUBLISH);
    let lab = "course/labs/one/guarded/lab.toml";
    world.put(
        lab,
        LAB.replace("points = 1,", "points = 1, hidden = true,"),
    );
    world.says_to(0, PUBLISH);
    assert_eq!(world.get("public/README.md"), "Mine");
    for gone in ["checks", "labs/one/guarded/open"] {
        assert!(!world.beside("home/public").join(gone).exists(), "{gone}");
    }
    world.put("other/grader.toml", "# mine");
    for (output, complaint) in [
        ("other", "from no earlier edition"),
        ("course", "mixed with the course"),
    ] {
        assert_holds(
            &world.says_to(2, &PUBLISH.replace("public", output)),
            &[complaint],
        );
    }
}

#[test]
fn a_visible_check_that_could_read_a_secret_file_is_refused_or_named() {
    let world = course();
    let with_open = |fact: &str| {
        let lab = LAB.replace(r#"file("lab:open/${word}.txt")"#, fact);
        world.put("course/labs/one/guarded/lab.toml", lab)
    };
    let refused = with_open(r#"file("lab:${file("name")}.txt")"#).says_to(2, PUBLISH);
    assert_holds(&refused, &["`lab:*.txt` takes in CANARY-data.txt"]);
    let refused = with_open(r#"fileset("lab:answers", "*")[0]"#).says_to(2, PUBLISH);
    assert_holds(&refused, &["`lab:answers` takes in answers/a"]);
    let warned = with_open(r#"file("lab:solution/forgotten.tf")"#).says_to(0, PUBLISH);
    assert_holds(&warned, &["solution/forgotten.tf is published"]);
}
