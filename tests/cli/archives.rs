//! `pack`, and `check` on what people really hand in.

use std::fs;

use crate::support::{Graded, World, assert_holds, snapshot, zip};

const LAB: &str = r#"step.s.title = "S"
step.s.check.c = { title = "C", expect = 'file("notes/表.txt") == "done" && fileset(".", "**") == ["notes/表.txt"]' }"#;

fn graded(world: &World, archive: &str, lab: &str) -> Graded {
    world.graded(world.grader().args(["check", archive, "--lab", lab]))
}

/// `header` is written as it is, since the library would refuse a path that leaves.
fn tar(entries: &[(&str, tar::EntryType, &str)]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (name, kind, content) in entries {
        let mut header = tar::Header::new_gnu();
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        header.set_entry_type(*kind);
        let bytes = if kind.is_file() {
            content.as_bytes()
        } else {
            &[]
        };
        if !kind.is_file() {
            header.set_link_name_literal(content).unwrap();
        }
        header.set_size(bytes.len() as u64);
        header.set_cksum();
        archive.append(&header, bytes).unwrap();
    }
    archive.into_inner().unwrap()
}

#[test]
fn packing_changes_no_verdict_in_any_format() {
    let world = World::solved();
    let here = world.work().display().to_string();
    world
        .replace("app/main.tf", "../network/", &format!("{here}/network/"))
        .apply("app");
    world.write("push.txt", "");
    let verdicts = |graded: &Graded| graded.misses(&["push-refused"]).0["steps"].clone();
    let expected = verdicts(&world.check(&[]));
    let archives = ["lab.tar.gz", "lab.tar", "lab.zip"];
    for archive in archives {
        assert_holds(
            &world.says(0, &["pack", "../work", "--output", archive]),
            &["secrets in the clear"],
        );
    }
    world.remove("network");
    for archive in archives {
        fs::rename(
            world.beside("home").join(archive),
            world.beside("home/upload"),
        )
        .unwrap();
        assert_eq!(verdicts(&graded(&world, "upload", "iac-state")), expected);
    }
}

#[test]
fn an_archive_has_all_but_the_providers_and_says_which_lab_it_is() {
    let world = World::solved_lab("state-hygiene");
    world
        .write(".terraform/providers/big", "")
        .write(".git/hooks/post-checkout", "");
    fs::create_dir(world.path("empty")).unwrap();
    let before = snapshot(&world.work());
    world.says(
        0,
        &[
            "pack",
            "../work",
            "--lab",
            "state-hygiene",
            "--output",
            "a.tar.gz",
        ],
    );
    assert!(snapshot(&world.work()) == before);

    let listed = duct::cmd!("tar", "tzf", world.beside("home/a.tar.gz"))
        .read()
        .unwrap();
    assert_holds(
        &listed,
        &[
            "/.git/HEAD",
            "/.gitignore",
            "/empty",
            "/.terraform.lock.hcl",
        ],
    );
    assert!(
        !listed.contains("providers") && !listed.contains("hooks"),
        "{listed}"
    );
    assert_holds(
        &world.says(0, &["check", "a.tar.gz"]),
        &["Lab state-hygiene", "5 of 5 points."],
    );
    assert_holds(
        &world.says(3, &["check", "a.tar.gz", "--lab", "mini-plan"]),
        &["work for the lab state-hygiene"],
    );
}

#[test]
fn pack_overwrites_no_work() {
    let world = World::empty();
    world.write("main.tf", "# Mine");
    assert_holds(
        &world.says(2, &["pack", "../work", "-o", "../work/main.tf"]),
        &["left alone"],
    );
    assert_eq!(world.read("main.tf"), "# Mine");
}

#[test]
fn an_earlier_archive_is_neither_packed_nor_replaced_by_a_report() {
    let world = World::empty();
    for archive in ["../work/a.tar.gz", "../work/b.zip"] {
        assert_holds(
            &world.says(0, &["pack", "../work", "-o", archive]),
            &["(files: 1)"],
        );
    }
    let said = world.says(
        2,
        &["check", "../work/b.zip", "--report", "json=../work/b.zip"],
    );
    assert_holds(&said, &["is the submission"]);
}

#[test]
fn a_checkout_s_archive_wins_over_the_part_of_the_work_that_git_has() {
    let world = World::solved();
    world.says(0, &["pack", "../work", "-o", "checkout/lab.tar.gz"]);
    for file in [".gitignore", "main.tf", "anatomy.txt", "app/main.tf"] {
        world.put(&format!("checkout/{file}"), world.read(file));
    }
    world
        .graded(
            world
                .grader()
                .args(["check", "checkout", "--unwrap"])
                .env("CI", "true"),
        )
        .passes();
}

#[test]
fn what_archivers_add_and_mangle_costs_nothing() {
    let world = World::empty();
    let lab = world.lab(LAB);
    // The second byte of 表 in CP932 is a backslash.
    let mut japanese = zip([("a\\notes\\XX.txt", "done")]);
    while let Some(at) = japanese.windows(6).position(|here| here == b"XX.txt") {
        japanese[at..at + 2].copy_from_slice(b"\x95\x5c");
    }
    let mac = [
        ("a/b/notes/表.txt", "done"),
        ("a/b/notes/._表.txt", ""),
        ("a/.DS_Store", ""),
        ("__MACOSX/a/x", ""),
    ];
    for archive in [
        japanese,
        zip(mac),
        zip([("notes/表.txt", "done")]),
        zip([("upload.zip", zip(mac))]),
        tar(&[("./notes/表.txt", tar::EntryType::Regular, "done")]),
    ] {
        graded(world.put("upload.tar.gz", archive), "upload.tar.gz", &lab).passes();
    }
}

#[test]
fn a_bad_archive_is_refused_with_its_reason_and_writes_nothing() {
    use tar::EntryType::{Link, Regular, Symlink};
    let world = World::empty();
    let lab = world
        .settings("limits = { total_size = '1 MiB', file_count = 50 }")
        .lab(LAB);
    let outside = world.work().display().to_string();
    let whole = tar(&[("notes/a.txt", Regular, &"x".repeat(2000))]);
    let mut flipped = zip([("a.txt", "a".repeat(100))]);
    flipped[38] ^= 0xff;
    for (archive, reason) in [
        (whole[..1024].to_vec(), "damaged or cut off"),
        (whole[..2560].to_vec(), "damaged or cut off"),
        (flipped, "damaged or cut off"),
        (Vec::new(), "no .tar.gz, .tar or .zip"),
        (tar(&[("../../work/x", Regular, "x")]), "leads out"),
        (tar(&[(&format!("{outside}/x"), Regular, "x")]), "leads out"),
        (
            tar(&[("door", Symlink, &outside), ("door/x", Regular, "x")]),
            "leads out",
        ),
        (
            tar(&[("twin", Link, "../../home/grader.toml")]),
            "leads out",
        ),
        (zip([("..\\..\\work\\x", "x")]), "leads out"),
        (zip([("zeros", vec![0; 2 << 20])]), "limits.total_size"),
        (
            zip((0..51).map(|number| (number.to_string(), ""))),
            "limits.file_count",
        ),
    ] {
        let said = world
            .put("upload.zip", archive)
            .says(3, &["check", "upload.zip", "--lab", &lab]);
        assert_holds(&said, &["upload.zip was not graded", reason]);
        let report = graded(&world, "upload.zip", &lab).0;
        assert!(report["score"].is_null() && report["refusal"].as_str().unwrap().contains(reason));
        assert!(snapshot(&world.work()).is_empty());
    }
}

#[test]
fn a_wrapper_may_have_any_name_that_the_lab_uses() {
    let world = World::solved();
    for name in ["app", "out", "server", "apply", "terraform.tfstate"] {
        let wrap = format!("cp -a ../work {name}; tar czf upload.tgz {name}");
        assert!(world.shell(&wrap).status().unwrap().success());
        let check = [
            "check",
            "upload.tgz",
            "--step",
            "anatomy",
            "--step",
            "gitignore",
        ];
        let report = world.graded(world.grader().args(check));
        assert_eq!(
            report.passes().0["warnings"],
            serde_json::json!([]),
            "{name}"
        );
    }
}

#[test]
fn a_lab_declares_the_files_that_only_its_programs_know_of() {
    let world = World::empty();
    let check = "step.s.title = 'S'\nstep.s.check.c = { title = 'C', do = { exec = ['sh', '-c', 'test -f notes'] } }";
    world.put(
        "upload.zip",
        zip([("week 1/notes", ""), ("pictures/a.png", "")]),
    );
    graded(&world, "upload.zip", &world.lab(check)).misses(&["s"]);
    graded(
        &world,
        "upload.zip",
        &world.lab(&format!("files = ['notes']\n{check}")),
    )
    .passes();
    for unfit in ["../notes", "/notes", "*.txt", "."] {
        let lab = world.lab(&format!("files = ['{unfit}']\n{check}"));
        assert_holds(
            &world.says(2, &["lint", &lab]),
            &["expected a plain path in the work"],
        );
    }
}

#[test]
fn deflate64_is_read_and_another_compression_is_not_called_damage() {
    let world = World::empty();
    let lab = world.lab(LAB);
    let with_method = |method: u8| {
        let mut bytes = zip([("notes/表.txt", "done")]);
        // A short text is the same in Deflate and Deflate64. Both headers name the method.
        let directory = bytes.windows(4).position(|it| it == b"PK\x01\x02").unwrap();
        assert_eq!((bytes[8], bytes[directory + 10]), (8, 8));
        (bytes[8], bytes[directory + 10]) = (method, method);
        world.put("w.zip", bytes);
        graded(&world, "w.zip", &lab)
    };
    with_method(9).passes();
    with_method(12).has("s.c", "error", "an unusual compression");
}

#[test]
fn a_name_that_linux_cannot_hold_is_passed_over_or_named_as_the_cause() {
    let world = World::empty();
    let lab = world.lab_of_checks("[check.c]\nexpect = 'fileexists(\"a.txt\")'");
    let long = "画".repeat(86);
    world.put("file.zip", zip([("a.txt", ""), (&long, "")]));
    graded(&world, "file.zip", &lab).passes();
    for path in [
        format!("{long}/a.txt"),
        format!("{}/", "d".repeat(200)).repeat(30) + "f",
    ] {
        world.put("folder.zip", zip([(path, "")]));
        graded(&world, "folder.zip", &lab).has("s.c", "error", "has too long a path");
    }
}

#[test]
fn a_name_is_found_in_whichever_code_page_it_was_zipped() {
    let cases: [(&str, &[u8], bool); 6] = [
        ("été.txt", b"\x82t\x82.txt", true),
        ("解答.txt", b"\x89\xf0\x93\x9a.txt", true),
        ("é/é.txt", "e\u{301}/e\u{301}.txt".as_bytes(), true),
        // These are unpacked under another reading of their bytes.
        ("réseau/réponse.txt", b"r\x82seau/r\x82ponse.txt", false),
        ("løsning.txt", b"l\x9bsning.txt", false),
        ("答案.txt", b"\xb4\xf0\xb0\xb8.txt", false),
    ];
    for (name, raw, is_listed) in cases {
        let world = World::empty();
        let blank = "Q".repeat(raw.len());
        let archive = zip([(blank.as_str(), "done"), ("main.tf", "")]);
        let blank = regex::bytes::Regex::new(&blank).unwrap();
        world.put("upload.zip", blank.replace_all(&archive, raw));
        let listed = format!(r#"fileset(".", "**/*.txt") == ["{name}"] || !{is_listed}"#);
        let read = format!(r#"file("{name}") == "done" && !fileexists("è.txt")"#);
        let lab = world.lab_of_checks(&format!("[check.c]\nexpect = ['{read}', '{listed}']"));
        graded(&world, "upload.zip", &lab).passes();
    }
}
