//! No wrong grade leaves in silence: exports are filled in, or refused with the cause.

use crate::class::{course, put_work, scores, table, upload, work};
use crate::support::{World, assert_holds, utf16, zip};

pub const FILL_IN: &str = "batch all.zip -o out --gradebook export.csv --assignment Lab";
const WORKSHEET: &str =
    "Identifier,Full name,Status,Group,Grade,Maximum grade,Grade can be changed,Feedback comments";

/// Each upload is a name and an answer.
pub fn course_with(uploads: &[(&str, &str)]) -> World {
    let world = course();
    hand_in(&world, uploads);
    world
}

fn hand_in(world: &World, uploads: &[(&str, &str)]) {
    let uploads = uploads.iter().flat_map(|(name, it)| upload(name, it));
    world.put("all.zip", zip(uploads));
}

pub fn canvas_export(maximum: &str, rows: &str) -> String {
    format!("Student,ID,Section,Lab (8)\nPoints Possible,,,{maximum}\n{rows}")
}

#[test]
fn an_exported_gradebook_is_filled_in_however_it_was_saved() {
    let world = course_with(&[("ada_1_1_a.zip", "right"), ("new_9_2_a.zip", "right")]);
    let export = "Student,ID,SIS User ID,Section,Quiz (7),Lab (8)\nPoints Possible,,,,5,20.00\nAda,1,s1,A,4,\nBob,2,s2,A,5,2\n";
    for saved in [
        export.into(),
        utf16(&export.replace(',', "\t")),
        export.replace(',', ";").replace('\n', "\r\n").into(),
        format!("sep=;\n{}", export.replace(',', ";")).into(),
        format!("Grades of the autumn\n\n{export}").into(),
        export.replace('\n', "\n,,,,,\n\n").into(),
    ] {
        let said = world.put("export.csv", saved).says_to(0, FILL_IN);
        assert_holds(&said, &["new_9 is not in the exported gradebook"]);
        assert_eq!(
            table(&world, "out/canvas.csv"),
            [
                "Student|ID|SIS User ID|Section|Lab (8)",
                "Points Possible||||20.00",
                "Ada|1|s1|A|20"
            ]
        );
    }
    world.put(
        "export.csv",
        "Lab (8),ID,Section,Student\n20,,,Points Possible\n,1.0,A,Ada\n",
    );
    world.says_to(0, FILL_IN);
    assert_eq!(table(&world, "out/canvas.csv")[2], "Ada|1|A|20");
    world.put("export.csv", export.to_uppercase());
    world.says_to(0, FILL_IN);
    assert_eq!(table(&world, "out/canvas.csv")[2], "ADA|1|S1|A|20");

    let split = "LastName,FirstName,ID,Section,Lab (8)\nPoints Possible,,,,20\nKing,Ada,1,A,\n";
    world.put("export.csv", split).says_to(0, FILL_IN);
    assert_eq!(table(&world, "out/canvas.csv")[2], "King|Ada|1|A|20");
}

#[test]
fn names_that_a_spreadsheet_saved_in_a_code_page_stay_whole() {
    let world = course_with(&[("a_1_91_w.zip", "right")]);
    for (encoding, [first, second, third]) in [
        (encoding_rs::WINDOWS_1252, ["Hélène", "Françoise", "Jérôme"]),
        (
            encoding_rs::SHIFT_JIS,
            ["佐藤 花子", "鈴木 一郎", "高橋 さくら"],
        ),
    ] {
        let export = canvas_export("3", &format!("{first},1,S,\n{second},2,S,\n{third},3,S,\n"));
        world.put("export.csv", encoding.encode(&export).0);
        world.says_to(0, FILL_IN);
        assert_eq!(table(&world, "out/canvas.csv")[2], format!("{first}|1|S|3"));
    }
}

#[test]
fn a_maximum_is_read_in_any_spelling_that_has_one_meaning() {
    let world = course_with(&[("ada_1_1_a.zip", "wrong")]);
    for (maximum, points) in [
        ("1000", ""),
        ("\"1,000.00\"", ""),
        ("\"1.000,00\"", ""),
        ("1 000", ""),
        ("\"1,000\"", "--points 1000"),
        ("", "--points 1000"),
    ] {
        world.put("export.csv", canvas_export(maximum, "Ada,1,S,\n"));
        world.says_to(1, &format!("{FILL_IN} {points}"));
        assert_eq!(
            table(&world, "out/canvas.csv")[1..],
            ["Points Possible|||1000", "Ada|1|S|333.33"],
            "{maximum}"
        );
    }
}

#[test]
fn what_is_ambiguous_or_unsupported_is_refused_with_its_cause_and_cure() {
    let world = course_with(&[("ada_1_1_a.zip", "right")]);
    let canvas = |maximum| canvas_export(maximum, "Ada,1,S,\n").into_bytes();
    let scale = "Identifier,Full name,Grade,Scale\nParticipant 1,Ada,,\"Bad\nGood\"\n";
    let whole_gradebook = "First name,Last name,Email address,Lab\nAda,King,a@example.com,\n";
    for (export, flags, phrases) in [
        (canvas(""), "Lab", ["no maximum", "`--points`"]),
        (canvas("\"1,000\""), "Lab", ["1000 or 1", "`--points`"]),
        (canvas("10"), "Lab --points 100", ["maximum of 10", "100"]),
        (canvas("(read only)"), "Lab", ["no points", "--assignment"]),
        (canvas("10"), "ID", ["who a row is about", "Lab (8)"]),
        (canvas("10"), "Exam", ["no column `Exam`", "Lab (8)"]),
        (scale.into(), "Lab", ["on a scale", "\"Point\""]),
        (whole_gradebook.into(), "Lab", ["whole", "worksheet"]),
        (zip([("xl/workbook.xml", "")]), "Lab", ["xlsx", "as CSV"]),
        (Vec::new(), "Lab", ["export.csv", "is empty"]),
    ] {
        let line = format!("batch all.zip -o out --gradebook export.csv --assignment {flags}");
        assert_holds(&world.put("export.csv", export).says_to(2, &line), &phrases);
        assert!(!world.beside("home/out").exists());
    }
}

#[test]
fn a_grade_that_we_did_not_write_is_kept_until_it_is_overwritten() {
    let names = ["ada_1_1_a.zip", "bob_2_2_a.zip", "cy_3_3_a.zip"];
    let world = course_with(&names.map(|name| (name, "wrong")));
    let export = |cy: &str| canvas_export("9", &format!("Ada,1,S,8.50\nBob,2,S,EX\nCy,3,S,{cy}\n"));
    let said = world.put("export.csv", export("")).says_to(1, FILL_IN);
    let kept = ["Ada: kept the grade 8.50", "Bob: kept the excusal EX"];
    assert_holds(&said, &kept);
    assert_holds(&world.get("out/index.html"), &kept);
    assert_eq!(table(&world, "out/canvas.csv")[2..], ["Cy|3|S|3"]);

    // Our own grade comes back in the next export, and a regrade replaces it.
    hand_in(&world, &names.map(|name| (name, "right")));
    world.put("export.csv", export("3.00")).says_to(0, FILL_IN);
    assert_eq!(table(&world, "out/canvas.csv")[2..], ["Cy|3|S|9"]);

    // Once that has been imported, the earlier grade can only be a person's doing.
    world.put("export.csv", export("9.00")).says_to(0, FILL_IN);
    let said = world.put("export.csv", export("3.00")).says_to(0, FILL_IN);
    assert_holds(&said, &["Cy: kept the grade 3.00"]);

    let said = world.says_to(0, &format!("{FILL_IN} --overwrite"));
    assert_holds(&said, &["Bob: overwrote the excusal EX with 9"]);
    assert_eq!(
        table(&world, "out/canvas.csv")[2..],
        ["Ada|1|S|9", "Bob|2|S|9", "Cy|3|S|9"]
    );
}

#[test]
fn a_worksheet_in_french_is_filled_in_and_another_platform_s_is_named() {
    let world = course_with(&[("ada_1_1_a.zip", "right")]);
    let export =
        "Identifiant;Nom; NOTE ;Maximum\nParticipant 7;Zoé;;12,50\nParticipant 8;Al;1;12,50\n";
    assert_holds(
        &world.put("export.csv", export).says_to(0, FILL_IN),
        &["is Moodle's, and no submission came from there"],
    );
    hand_in(&world, &[("Zoé_7_assignsubmission_file/a.zip", "right")]);
    world.says_to(0, FILL_IN);
    assert_eq!(
        table(&world, "out/moodle.csv"),
        [
            "Identifiant|Nom|NOTE|Maximum",
            "Participant 7|Zoé|12.5|12,50"
        ]
    );
}

#[test]
fn a_moodle_team_s_grade_goes_to_its_members_and_not_to_whoever_has_its_number() {
    let world = course_with(&[
        ("Red_12_assignsubmission_file/a.zip", "right"),
        ("Blue_13_assignsubmission_file/a.zip", "wrong"),
        ("Gone_15_assignsubmission_file/a.zip", "right"),
    ]);
    let rows = "Participant 11,Ada,Submitted,Red,,30,Yes,\n\
                Participant 12,Bob,Submitted,Blue,,30,Yes,\n\
                Participant 13,Cy,Submitted,Red,,30,Yes,Well argued\n\
                Participant 14,Dee,Submitted,Blue,,30,No,\n\
                Participant 15,Eve,No submission,Green,,30,Yes,\n";
    world.put("export.csv", format!("{WORKSHEET}\n{rows}"));
    assert_holds(
        &world.says_to(1, FILL_IN),
        &["Dee: Moodle has locked", "Gone_15 has the name of no group"],
    );
    assert_eq!(
        table(&world, "out/moodle.csv")[1..],
        [
            "Participant 11|Ada|Submitted|Red|30|30|Yes|",
            "Participant 12|Bob|Submitted|Blue|10|30|Yes|answer: failed",
            "Participant 13|Cy|Submitted|Red|30|30|Yes|Well argued",
        ]
    );
}

#[test]
fn a_canvas_group_without_a_roster_is_warned_of() {
    let world = course_with(&[("teamred_1_5_a.zip", "right")]);
    world.put("export.csv", canvas_export("3", "Ada,1,S,\nBob,2,S,\n"));
    assert_holds(&world.says_to(0, FILL_IN), &["a `group` column"]);
    world.put(
        "groups.csv",
        "canvas_user_id,group_name\n1,Team Red\n2,Team Red\n",
    );
    world.says_to(0, &format!("{FILL_IN} --roster groups.csv"));
    assert_eq!(
        table(&world, "out/canvas.csv")[2..],
        ["Ada|1|S|3", "Bob|2|S|3"]
    );
}

#[test]
fn a_roster_makes_an_import_file_from_clones_and_from_gradescope() {
    let world = course();
    let roster = "Name,ID,Section,GitHub username,Email\n\
                  Ada,1,A,ada-k,ada@example.com\nBob,2,B,bobby,bob@example.com\nCy,3,B,cy,\n";
    world.put("roster.csv", roster);
    put_work(&world, "clones/week-1-Ada-K/", "right");
    put_work(&world, "clones/week-1-bobby/", "wrong");
    let said = world.says_to(1, "batch clones -o out --roster roster.csv");
    assert_holds(&said, &["Handed in nothing (1): Cy"]);
    assert_eq!(
        table(&world, "out/canvas.csv")[2..],
        ["Ada|1|A|3", "Bob|2|B|1"]
    );

    let metadata = "submission_5:\n  :submitters:\n  - :name: A. King\n    :email: ADA@example.com\n  \
                    - :name: Bob\n    :email: bob@example.com\n  \
                    :created_at: 2026-12-22 09:00:00.000000000 Z\n";
    let mut export = work("submission_5/", "right");
    export.push(("submission_metadata.yml".to_owned(), metadata.into()));
    world.put("export.zip", zip(export));
    let late = "--deadline 2026-12-20T17:00Z --late-penalty 10%/day --points 100";
    world.says_to(0, &format!("batch export.zip -o out {late}"));
    assert_eq!(
        table(&world, "out/canvas.csv")[2..],
        ["Ada|1|A|80", "Bob|2|B|80"]
    );
    assert_holds(&world.get("out/grades.csv"), &["2 days late"]);
}

#[test]
fn work_for_another_lab_gets_no_score_and_another_lab_s_folder_stays() {
    let world = course();
    world.says_to(0, "start workspaces other");
    world.says_to(0, "pack other --lab workspaces --output bob_2_2_a.tar.gz");
    put_work(&world, "ada/", "right");
    let said = world.says_to(3, "batch ada bob_2_2_a.tar.gz -o out");
    assert_holds(&said, &["work for the lab workspaces"]);
    assert_eq!(scores(&world), ["ada 3", "bob_2 "]);

    let said = world.says_to(2, "batch other --lab workspaces -o out");
    assert_holds(&said, &["out holds the results of the lab trial"]);
    assert_eq!(scores(&world), ["ada 3", "bob_2 "]);
}

#[test]
fn an_adjustment_that_fits_nothing_is_an_error_that_names_its_line() {
    let world = course_with(&[("ada_1_1_a.zip", "wrong")]);
    for (row, phrase) in [
        ("adda_1,answer,2,", "no submission or person"),
        ("ada_1,anser,2,", "no step `anser`"),
        ("ada_1,answer,3,", "is worth 2"),
        ("ada_1,answer,+1,", "the change `+1`"),
        ("ada_1,answer,,", "no points"),
    ] {
        world.put(
            "appeals.csv",
            format!("submission,step,points,reason\n{row}\n"),
        );
        let said = world.says_to(2, "batch all.zip -o out --adjustments appeals.csv");
        assert_holds(&said, &["appeals.csv", "line 2", phrase]);
        assert!(!world.beside("home/out").exists());
    }
}

#[test]
fn adjustments_and_the_language_survive_a_merge() {
    let world = course_with(&[("ada_1_1_a.zip", "wrong"), ("bob_2_2_a.zip", "wrong")]);
    let appeals = "Appeals\nSubmission;Step;Points;Reason\n\nBOB_2;Answer;1,5;Nearly\n";
    world.put("appeals.csv", appeals);
    for shard in 0..2 {
        let flags = "--lang fr --adjustments appeals.csv";
        world.says_to(
            1,
            &format!("batch all.zip -o {shard} --shard {shard}/2 {flags}"),
        );
    }
    world.says_to(1, "merge 0 1 -o out");
    assert_eq!(scores(&world), ["ada_1 1", "bob_2 2.5"]);
    assert_holds(
        &world.get("out/reports/bob_2.html"),
        &["lang=\"fr\"", "Nearly"],
    );
}

#[test]
fn a_rerun_with_a_broken_engine_keeps_the_score_of_the_same_work() {
    let world = World::empty();
    let lab = world.lab_of_checks("[check.c]\ndo = { run = ['version'] }");
    world.put("class/ada/main.tf", "");
    let batch = format!("batch class -o out --lab {lab}");
    world.says_to(0, &batch);
    let said = world.says_to(0, &format!("{batch} --engine tofu@1.6.99"));
    assert_holds(&said, &["ada keeps the score of an earlier run"]);
    assert_eq!(scores(&world), ["ada 1"]);
}

#[test]
fn a_report_s_name_is_one_that_every_system_takes() {
    let world = course();
    put_work(&world, "class/a\"b:c*d/", "right");
    world.says_to(0, "batch class -o out");
    for file in world.beside("home/out/reports").read_dir().unwrap() {
        let name = file.unwrap().file_name().into_string().unwrap();
        assert!(!name.contains(['"', ':', '*']), "{name}");
    }
    assert_eq!(scores(&world).len(), 1);
}

#[test]
fn a_roster_s_own_ids_never_send_a_grade_to_somebody_else() {
    let world = course();
    put_work(&world, "clones/adal/", "right");
    world.put(
        "export.csv",
        canvas_export("3", "Ada Lee,101,S,\nBo Lee,102,S,\n"),
    );
    let batch = "batch clones -o out --gradebook export.csv --assignment Lab --roster roster.csv";
    for (id, is_warned_of) in [("102", true), ("20260001", false)] {
        world.put(
            "roster.csv",
            format!("name,id,GitHub ID\nAda Lee,{id},adal\n"),
        );
        let said = world.says_to(0, batch);
        assert_eq!(said.contains("to somebody else"), is_warned_of, "{said}");
        assert_eq!(table(&world, "out/canvas.csv")[2..], ["Ada Lee|101|S|3"]);
        assert_eq!(scores(&world), ["adal 3", "Bo Lee "]);
    }
    hand_in(&world, &[("adalee_101_1_a.zip", "right")]);
    world.says_to(0, "batch all.zip -o other --roster roster.csv");
    assert_eq!(table(&world, "other/canvas.csv")[2..], ["Ada Lee|101||3"]);
}

#[test]
fn a_rerun_without_the_export_keeps_its_maximum() {
    let world = course_with(&[("ada_1_1_a.zip", "right")]);
    world.put("export.csv", canvas_export("100", "Ada,1,S,\n"));
    world.says_to(0, FILL_IN);
    let said = world.says_to(0, "batch all.zip -o out");
    assert_holds(&said, &["adds a new column"]);
    assert_eq!(
        table(&world, "out/canvas.csv")[1..],
        ["Points Possible|||100", "Ada|1|S|100"]
    );
}

#[test]
fn a_grade_that_is_back_at_an_earlier_one_of_ours_is_listed() {
    let world = course_with(&[("ada_1_1_a.zip", "right")]);
    world.put("export.csv", canvas_export("9", "Ada,1,S,\n"));
    world.says_to(0, FILL_IN);
    hand_in(&world, &[("ada_1_1_a.zip", "wrong")]);
    world.put("export.csv", canvas_export("9", "Ada,1,S,9\n"));
    assert!(!world.says_to(1, FILL_IN).contains("warning"));
    assert_holds(&world.says_to(1, FILL_IN), &["has 9", "It becomes 3"]);
}

#[test]
fn an_extension_is_honoured_and_a_waived_penalty_is_a_change() {
    let world = course_with(&[
        ("Ada_1_assignsubmission_file/a.zip", "right"),
        ("Bob_2_assignsubmission_file/a.zip", "right"),
    ]);
    let sheet = "Identifier,Full name,Status,Grade,Maximum grade,Last modified (submission),Feedback comments\n\
        Participant 1,Ada,Submitted - Extension granted until: 25 December 2026,,30,2026-12-22 10:00,- neat\n\
        Participant 2,Bob,Submitted - 1 day late,,30,2026-12-22 10:00,\n";
    let late = format!("{FILL_IN} --deadline 2026-12-20 --late-penalty 10%/day");
    world.put("export.csv", sheet).says_to(0, &late);
    let rows = table(&world, "out/moodle.csv");
    assert_holds(&rows[1], &["|30|30|", "|- neat"]);
    assert_holds(&rows[2], &["|24|30|", "Handed in late"]);

    world.put(
        "waived.csv",
        "submission,step,points,reason\nBob,late,0,Ill\n",
    );
    world.says_to(0, &format!("{late} --adjustments waived.csv"));
    assert_eq!(
        table(&world, "out/changes.csv")[1..],
        ["Bob_2|late|0.6|0|2.4|3"]
    );
}

#[test]
fn groups_with_like_names_stay_apart_and_doubtful_ones_are_named() {
    let world = course();
    let roster = "name,section,group\nAda,A,Team 1.1\nBob,A,Team 11\nCy,A,Red\nDee,B,Red\nEve,A,Blue\nFay,A,Blue\n";
    world.put("roster.csv", roster);
    for folder in ["class/Team 1.1/", "class/red/", "class/eve/"] {
        put_work(&world, folder, "right");
    }
    assert_holds(
        &world.says_to(0, "batch class -o out --roster roster.csv"),
        &[
            "Handed in nothing (2): Bob; Fay",
            "red: The group has members in several sections",
            "Fay: Handed in nothing, but a member of their group did",
        ],
    );
}

#[test]
fn an_adjustment_for_one_of_two_namesakes_must_say_which() {
    let world = course_with(&[("Al Kim_1_assignsubmission_file/a.zip", "wrong")]);
    let rows = "Participant 1,Al Kim,,,,3,Yes,\nParticipant 2,Al Kim,,,,3,Yes,\n";
    world.put("export.csv", format!("{WORKSHEET}\n{rows}"));
    world.put("a.csv", "submission,step,points,reason\nAl Kim,total,3,\n");
    let said = world.says_to(2, &format!("{FILL_IN} --adjustments a.csv"));
    assert_holds(&said, &["can mean each of"]);
}

#[test]
fn a_worksheet_in_another_language_is_filled_in_with_a_warning() {
    let world = course_with(&[("Ada_11_assignsubmission_file/a.zip", "right")]);
    let sheet =
        "ID,Vollständiger Name,Status,Bewertung,Bestwertung\nTeilnehmer/in11,Ada,,,\"60,00\"\n";
    let batch = "batch all.zip -o out --gradebook export.csv --assignment Bewertung";
    let said = world.put("export.csv", sheet).says_to(0, batch);
    assert_holds(&said, &["English, French or Japanese"]);
    assert_eq!(
        table(&world, "out/moodle.csv")[1],
        "Teilnehmer/in11|Ada||60|60,00"
    );
}
