//! The learner's edition has all that learners need, and nothing that they must not see.

use std::os::unix::fs::{PermissionsExt, symlink};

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
    assert_holds(&refused, &["`lab:answers` for * takes in answers/a"]);
    let warned = with_open(r#"file("lab:solution/forgotten.tf")"#).says_to(0, PUBLISH);
    assert_holds(&warned, &["solution/forgotten.tf is published"]);
}

/// A course whose lab has the cases `open-1` and `kept-1`, and a visible and a hidden check with these keys.
fn with_cases(top: &str, visible: &str, hidden: &str) -> World {
    let world = World::empty();
    let lab = format!(
        "format = 1\ntitle = 'T'\n{top}\n[step.s]\ntitle = 'S'\n[step.s.check.a]\ntitle = 'A'\n{visible}\n\
         [step.s.check.b]\ntitle = 'B'\nhidden = true\n{hidden}"
    );
    let index = r#"[{"name": "open-1", "kept": false}, {"name": "kept-1", "kept": true}]"#;
    world
        .put("course/grader.toml", "format = 1")
        .put("course/labs/l/lab.toml", lab)
        .put("course/labs/l/index.json", index)
        .put("course/labs/l/cases/open-1", "open")
        .put("course/labs/l/cases/kept-1", "CANARY");
    world
}

fn each_of(names: &str) -> String {
    format!("for_each = '{names}'\nexpect = 'file(\"a\") == file(\"lab:cases/${{each.value}}\")'")
}

fn matching(glob: &str) -> String {
    each_of(&format!(r#"fileset("lab:cases", "{glob}")"#))
}

fn published_cases(world: &World) -> Vec<String> {
    let cases = std::fs::read_dir(world.beside("home/public/labs/l/cases")).unwrap();
    Vec::from_iter(cases.map(|it| it.unwrap().file_name().into_string().unwrap()))
}

#[test]
fn a_visible_check_brings_exactly_the_files_that_it_reads() {
    let listed = |test: &str| {
        each_of(&format!(
            r#"[for it in jsondecode(file("lab:index.json")) : it.name if {test}]"#
        ))
    };
    let chosen = r#"expect = 'file("a") == file(1 > 2 ? "lab:cases/kept-1" : "lab:cases/open-1")'"#;
    let drawn = r#"variant.n = '["open-1"][learner.number % 1]'"#;
    let by_fact = r#"facts.folder = '"lab:cases"'"#;
    for (top, visible, hidden) in [
        ("", matching("open-*"), matching("kept-*")),
        ("", matching("open-*"), matching("*")),
        ("", matching("{open,other}-?"), "expect = 'false'".into()),
        (
            "",
            r#"for_each = '["open-1"]'
            use = "has-line"
            with = { file = "a", line = '${file("lab:cases/${each.value}")}' }"#
                .into(),
            matching("kept-*"),
        ),
        ("", listed("!it.kept"), listed("it.kept")),
        ("", chosen.into(), matching("kept-*")),
        (drawn, each_of("[variant.n]"), matching("kept-*")),
        (
            by_fact,
            r#"expect = 'file("${folder}/open-1") == ""'"#.into(),
            matching("kept-*"),
        ),
    ] {
        let world = with_cases(top, &visible, &hidden);
        world.says_to(0, PUBLISH);
        assert_eq!(published_cases(&world), ["open-1"], "{visible}");
    }
}

#[test]
fn a_file_that_may_be_hidden_is_refused_with_what_to_do() {
    let picked = |start: &str| {
        each_of(&format!(
            r#"[for it in fileset("lab:cases", "*") : it if startswith(it, "{start}")]"#
        ))
    };
    let computed = each_of(r#"lines(file("wanted"))"#);
    let copied = "do = [{ copy = 'lab:cases', to = '.' }]".to_owned();
    for (visible, hidden, words) in [
        (
            matching("*"),
            matching("kept-*"),
            "for * takes in cases/kept-1",
        ),
        (
            picked("open"),
            picked("kept"),
            "for * takes in cases/kept-1",
        ),
        (
            copied,
            matching("kept-*"),
            "`lab:cases` takes in cases/kept-1",
        ),
        (computed.clone(), computed.clone(), "takes in cases/kept-1"),
        (
            computed.clone(),
            "expect = 'false'".into(),
            "may lead to cases/kept-1",
        ),
    ] {
        let world = with_cases("", &visible, &hidden);
        assert_holds(&world.says_to(2, PUBLISH), &[words, "`attachments`"]);
        assert!(!world.beside("home/public").exists());
    }
    let world = with_cases("attachments = ['cases']", &computed, "expect = 'false'");
    world.says_to(0, PUBLISH);
    assert_eq!(published_cases(&world).len(), 2);

    let values = "variant = { open = '1', kept = '2' }";
    let world = with_cases(
        values,
        "expect = 'variant[file(\"a\")] == 1'",
        "expect = 'variant.kept == 2'",
    );
    assert_holds(&world.says_to(2, PUBLISH), &["takes in `variant.kept`"]);
}

#[test]
fn of_many_facts_only_the_visible_ones_are_published() {
    let fact = |n| format!("facts.f{n} = 'file(\"{n}\")'\n");
    let list = |parity| Vec::from_iter((parity..600).step_by(2).map(|n| format!("f{n}"))).join(",");
    let visible = format!("expect = '[for it in [] : [{}]] == []'", list(0));
    let hidden = format!("expect = '[{}] == []'", list(1));
    let world = with_cases(&String::from_iter((0..600).map(fact)), &visible, &hidden);
    world.says_to(0, PUBLISH);
    let lab: toml::Table = world.get("public/labs/l/lab.toml").parse().unwrap();
    let facts = lab["facts"].as_table().unwrap().keys().cloned();
    assert_eq!(Vec::from_iter(facts).join(","), list(0));
}

#[test]
fn no_credential_or_own_path_in_the_settings_is_published() {
    let world = with_cases("", "expect = 'false'", "expect = 'false'");
    let publish = |exit, settings: &str| {
        world
            .put("course/grader.toml", settings)
            .says_to(exit, PUBLISH)
    };
    for url in [
        "https://staff:CANARY@mirror.invalid/{version}",
        "https://mirror.invalid/{version}?key=CANARY",
        "https://mirror.invalid/{version}#CANARY",
        "https://mirror.invalid/t/CANARY/{version}",
        "file:///home/CANARY/micromamba",
    ] {
        let said = publish(
            0,
            &format!("micromamba = {{ version = '1', url = '{url}' }}"),
        );
        assert_holds(&said, &["`micromamba.url`", "left out"]);
        assert_eq!(
            world.get("public/grader.toml"),
            "[micromamba]\nversion = \"1\"\n"
        );
    }
    let lab = world.beside("home/course/labs/l");
    let mirror = "https://mirror.invalid/{version}/micromamba-{platform}";
    let own = "engine = '/CANARY/tofu'\nreadable = ['/CANARY']\noffline = true";
    publish(
        0,
        &format!(
            "{own}\nlab = '{}'\nmicromamba.url = '{mirror}'",
            lab.display()
        ),
    );
    let expected = format!("lab = \"l\"\n\n[micromamba]\nurl = \"{mirror}\"\n");
    assert_eq!(world.get("public/grader.toml"), expected);
    for (settings, key) in [
        ("default_lab = '../CANARY/l'", "`default_lab`"),
        ("title.en = 'See https://a:CANARY@wiki.invalid'", "`title`"),
    ] {
        assert_holds(&publish(2, settings), &[key]);
    }
}

#[test]
fn a_file_that_publish_did_not_write_is_neither_replaced_nor_removed() {
    let world = with_cases("", &matching("open-*"), "expect = 'false'");
    let output = world.beside("home/public");
    let refuses = |words: &str| {
        let before = snapshot(&output);
        assert_holds(&world.says_to(2, PUBLISH), &[words]);
        assert!(before == snapshot(&output), "{words}");
    };
    for own in ["labs", ".iac-grader-edition"] {
        world.put(&format!("public/{own}"), "mine");
        refuses("from no earlier edition");
        std::fs::remove_file(output.join(own)).unwrap();
    }
    world.put("public/mine/notes", "mine");
    symlink("mine", output.join("labs")).unwrap();
    refuses("from no earlier edition");
    std::fs::remove_file(output.join("labs")).unwrap();

    world.says_to(0, PUBLISH);
    world.put("public/labs/l/cases/open-1", "edited");
    refuses("open-1 has changed since it was published");
    std::fs::remove_file(world.beside("home/course/labs/l/cases/open-1")).unwrap();
    refuses("open-1 has changed since it was published");

    let bare_paths = "grader.toml\nlabs/l/cases/open-1\nlabs/l/lab.toml\n";
    world
        .put("public/.iac-grader-edition", bare_paths)
        .says_to(0, PUBLISH);
    assert!(!output.join("labs/l/cases").exists());
    assert_eq!(world.get("public/mine/notes"), "mine");
}

#[test]
fn a_starter_s_script_stays_executable() {
    let world = course();
    let script = "labs/one/guarded/starter/given.txt";
    let mode = PermissionsExt::from_mode(0o755);
    std::fs::set_permissions(world.beside("home/course").join(script), mode).unwrap();
    world.says_to(0, PUBLISH);
    let published = world.beside("home/public").join(script).metadata().unwrap();
    assert_eq!(published.permissions().mode() & 0o777, 0o755);
}
