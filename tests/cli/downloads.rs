//! `batch` finds every learner once, and their work, in what platforms and people really give it.

use crate::class::{course, put_work, scores, table, upload, work};
use crate::support::{assert_holds, zip};

#[test]
fn folders_and_archives_are_named_for_whose_they_are() {
    let world = course();
    put_work(&world, "class/ada/", "right");
    put_work(&world, "class/bob/trial/", "wrong");
    world
        .put("class/cy/upload.zip", zip(work("", "right")))
        .put("class/dee.zip", zip(work("a/b/", "wrong")));
    world
        .put("class/eve/trial.zip", zip(work("", "right")))
        .put("class/notes.txt", "");
    put_work(&world, "late/ada/", "wrong");
    put_work(&world, "late/fay/", "wrong");
    for (paths, expected) in [
        ("class", &["ada 3", "bob 1", "cy 3", "dee 1", "eve 3"][..]),
        (
            "class/ada class/bob/trial class/cy class/dee.zip class/eve",
            &["ada 3", "bob 1", "cy_upload 3", "dee 1", "eve 3"],
        ),
        (
            "class late",
            &[
                "bob 1",
                "class_ada 3",
                "cy 3",
                "dee 1",
                "eve 3",
                "fay 1",
                "late_ada 1",
            ],
        ),
    ] {
        world.says(
            1,
            &[vec!["batch", "--output", "out"], paths.split(' ').collect()].concat(),
        );
        assert_eq!(scores(&world), expected);
    }
}

#[test]
fn canvas_s_latest_upload_counts_and_loose_files_are_put_together() {
    let world = course();
    let download = [
        upload("ada_1_99_lab.zip", "wrong"),
        upload("ada_1_100_lab-1.zip", "right"),
        work("bob_2_7_", "right"),
        vec![("cy_3_text.html".to_owned(), "<p>Sorry</p>".into())],
    ];
    let said = world
        .put("all.zip", zip(download.concat()))
        .says(3, &["batch", "all.zip", "--output", "out"]);
    assert_holds(
        &said,
        &[
            "ada_1: Both lab-1.zip/my lab and lab.zip/my lab hold work",
            "cy_3: The upload holds no archive",
        ],
    );
    assert_eq!(scores(&world), ["ada_1 3", "bob_2 3", "cy_3 "]);
}

#[test]
fn a_moodle_download_gives_a_worksheet_without_those_who_have_no_score() {
    let world = course();
    let download = [
        upload("Zoé Roy_71_assignsubmission_file/lab.zip", "right"),
        work("佐藤 花_72_assignsubmission_file_/", "wrong"),
        vec![(
            "佐藤 花_72_assignsubmission_onlinetext/onlinetext.html".to_owned(),
            "Hello".into(),
        )],
        upload("Al B_73_assignsubmission_file_lab.zip", "right"),
        vec![(
            "No Luck_74_assignsubmission_file/lab.zip".to_owned(),
            "PK\x03\x04".into(),
        )],
    ];
    world
        .put("moodle.zip", zip(download.concat()))
        .put(
            "roster.csv",
            "name,participant\nZoé Roy,71\n佐藤 花,72\nAl B,73\nNo Luck,74\n",
        )
        .says_to(
            3,
            "batch moodle.zip -o out --points 100 --roster roster.csv",
        );
    assert_eq!(
        scores(&world),
        ["Al B_73 3", "No Luck_74 ", "Zoé Roy_71 3", "佐藤 花_72 1"]
    );
    assert_eq!(
        table(&world, "out/moodle.csv")[1..],
        [
            "Participant 71|100|-|",
            "Participant 72|33.33|-|answer: failed",
            "Participant 73|100|-|"
        ]
    );

    let (name, bytes) = &download[0][0];
    world.put(name, bytes).says(
        0,
        &["batch", "Zoé Roy_71_assignsubmission_file", "-o", "out"],
    );
    assert_eq!(scores(&world)[0], "Zoé Roy_71 3");
}

#[test]
fn a_gradescope_export_is_named_from_its_metadata() {
    let world = course();
    let metadata = "submission_5:\n  :submitters:\n  - :name: Ada\n  - :name: Bob\nsubmission_6:\n  :submitters:\n";
    let export = [
        vec![(
            "assignment_1_export/submission_metadata.yml".to_owned(),
            metadata.into(),
        )],
        work("assignment_1_export/submission_5/", "right"),
        upload("assignment_1_export/submission_6/lab.zip", "wrong"),
    ];
    world
        .put("export.zip", zip(export.concat()))
        .says(1, &["batch", "export.zip", "--output", "out"]);
    assert_eq!(
        scores(&world),
        ["Ada + Bob_submission_5 3", "submission_6 1"]
    );
}

#[test]
fn the_work_is_found_beside_whatever_else_was_handed_in() {
    let world = course();
    let file = |name: &str, bytes: &[u8]| vec![(name.to_owned(), bytes.to_vec())];
    let essay = zip([("word/document.xml", "")]);
    let moodle = |id: u32, name: &str| format!("M_{id}_assignsubmission_file/{name}");
    let download = [
        [
            upload("docx_1_10_lab.zip", "right"),
            file("docx_1_11_essay.docx", &essay),
        ]
        .concat(),
        [
            upload("pics_2_20_lab.zip", "right"),
            file("pics_2_21_pics.zip", &zip([("a.png", "")])),
        ]
        .concat(),
        [
            file("again_3_30_answer-1.txt", b"right"),
            file("again_3_31_run.sh", b"true"),
        ]
        .concat(),
        file("loose_4_40_main.tf", b""),
        file("essay_5_50_essay.docx", &essay),
        file(
            "two_6_60_a.zip",
            &zip([work("lab1/", "right"), file("pics/a.png", b"")].concat()),
        ),
        [
            upload(&moodle(1, "lab.zip"), "right"),
            file(&moodle(1, "pics/a.png"), b""),
        ]
        .concat(),
        [
            upload(&moodle(2, "lab.zip"), "right"),
            file(&moodle(2, "answer.txt"), b"right"),
        ]
        .concat(),
        [
            upload(&moodle(3, "v9.zip"), "wrong"),
            upload(&moodle(3, "v10.zip"), "right"),
        ]
        .concat(),
        [
            upload(&moodle(4, "a.zip"), "right"),
            upload(&moodle(4, "a (1).zip"), "right"),
        ]
        .concat(),
        file(&moodle(5, "essay.pdf"), b""),
        [
            file(&moodle(6, "lab.zip"), b"PK"),
            file(&moodle(6, "answer.txt"), b"right"),
        ]
        .concat(),
    ];
    let said = world
        .put("all.zip", zip(download.concat()))
        .says(3, &["batch", "all.zip", "-o", "out"]);
    assert_eq!(
        scores(&world).join(", "),
        "M_1 3, M_2 3, M_3 , M_4 3, M_5 , M_6 , again_3 3, docx_1 3, essay_5 , loose_4 0, pics_2 3, two_6 3"
    );
    assert_holds(
        &said,
        &[
            "M_3: Both v9.zip/my lab and v10.zip/my lab",
            "M_6: The archive lab.zip",
        ],
    );
}

#[test]
fn a_class_is_found_under_wrappers_and_in_archives() {
    let world = course();
    put_work(&world, "outer/class/ada/", "right");
    world
        .put("outer/class/bob.zip", zip(work("", "wrong")))
        .put("outer/class/main.tf", "");
    world.put(
        "download/all.zip",
        zip([work("week/ada/", "right"), upload("week/bob.zip", "wrong")].concat()),
    );
    assert!(
        world
            .shell("tar czf class.tgz ./outer")
            .status()
            .unwrap()
            .success()
    );
    for path in ["outer", "download", "class.tgz"] {
        world.says(1, &["batch", path, "-o", "out"]);
        assert_eq!(scores(&world), ["ada 3", "bob 1"], "{path}");
    }
    for output in ["outer/class/first", "outer/class/second"] {
        assert_holds(
            &world.says(1, &["batch", "outer/class", "-o", output]),
            &["Graded 2 of 2"],
        );
    }
    assert_holds(
        &world.says(2, &["batch", "../work", "-o", "out"]),
        &["is empty"],
    );
}

#[test]
fn numbers_in_a_name_are_not_always_canvas_s() {
    for names in [
        ["lab_2026_12_ada", "lab_2026_12_bob"],
        ["ada_20261220_1030_x", "bob_20261220_1145_x"],
    ] {
        let world = course();
        let class = names
            .map(|name| upload(&format!("{name}.zip"), "right"))
            .concat();
        world
            .put("all.zip", zip(class))
            .says(0, &["batch", "all.zip", "-o", "out"]);
        assert_eq!(scores(&world), names.map(|name| format!("{name} 3")));
        assert!(!world.beside("home/out/canvas.csv").exists());
    }
}

#[test]
fn a_learner_in_two_downloads_has_one_row() {
    let world = course();
    world.put(
        "a.zip",
        zip([
            upload("ada_1_10_a.zip", "wrong"),
            upload("bob_2_20_a.zip", "right"),
        ]
        .concat()),
    );
    world.put(
        "b.zip",
        zip([
            upload("ada_1_30_a.zip", "right"),
            upload("bob_2_20_a.zip", "right"),
        ]
        .concat()),
    );
    world.says(0, &["batch", "b.zip", "a.zip", "-o", "out"]);
    assert_eq!(scores(&world), ["ada_1 3", "bob_2 3"]);
}
