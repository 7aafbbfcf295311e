//! What Moodle, Canvas and Blackboard really give, and do with what they get.

use crate::class::{LAB, course, put_work, scores, table, upload};
use crate::gradebooks::{FILL_IN, canvas_export, course_with};
use crate::support::{World, assert_holds, zip};
use crate::term::names_in;

const DATED: &str = "Identifier,Full name,Status,Grade,Maximum grade,Last modified (submission),Due date,Feedback comments";

const LATE_POLICY: &str = "--roster roster.csv --deadline 2026-12-20T17:00 --late-penalty 10%/day";

/// The grade in each row of `moodle.csv`, after the name.
fn moodle_grades(world: &World) -> Vec<String> {
    let rows = table(world, "out/moodle.csv");
    let cells = rows[1..].iter().map(|row| Vec::from_iter(row.split('|')));
    cells
        .map(|cells| format!("{} {}", cells[1], cells[3]))
        .collect()
}

fn moodle_class(names: &[&str]) -> World {
    let uploads = Vec::from_iter(
        names
            .iter()
            .zip(1..)
            .map(|(name, id)| format!("{name}_{id}_assignsubmission_file/a.zip")),
    );
    course_with(&Vec::from_iter(
        uploads.iter().map(|it| (it.as_str(), "right")),
    ))
}

#[test]
fn a_draft_gets_no_grade_until_drafts_count() {
    let world = moodle_class(&["Ada", "Bob"]);
    let rows = "Participant 1,Ada,Submitted for grading,,30,,,\nParticipant 2,Bob,Draft (not submitted),,30,,,\n";
    world.put("export.csv", format!("{DATED}\n{rows}"));
    assert_holds(
        &world.says_to(0, FILL_IN),
        &["Bob: No grade goes to the gradebook", "draft"],
    );
    assert_eq!(moodle_grades(&world), ["Ada 30"]);
    world.says_to(0, &format!("{FILL_IN} --drafts grade"));
    world.says_to(0, FILL_IN);
    assert_eq!(moodle_grades(&world), ["Ada 30", "Bob 30"]);
}

#[test]
fn lateness_counts_from_each_learner_s_own_deadline_and_is_never_guessed() {
    let world = moodle_class(&["Ada", "Bob", "Cy", "Dee", "Eve"]);
    let rows = "Participant 1,Ada,Submitted for grading,,100,2026-10-27 10:00,2026-10-28 17:00,\n\
        Participant 2,Bob,Submitted for grading - 3 days 2 hours late,,100,,,\n\
        Participant 3,Cy,Submitted for grading - late,,100,,,\n\
        Participant 4,Dee,Submitted for grading - 2 days late,,100,2026-10-26 10:00,,\n\
        Participant 5,Eve,Submitted for grading - 1 day late,,100,2026-10-25 16:30,,\n";
    world.put("export.csv", format!("{DATED}\n{rows}"));
    world.put("roster.csv", "name,deadline\nDee,2026-10-26\n");
    let late = [
        "--roster",
        "roster.csv",
        "--deadline",
        "2026-10-24 17:00 Europe/Paris",
        "--late-penalty",
        "10%/day",
    ];
    let said = world.says(0, &Vec::from_iter(FILL_IN.split(' ').chain(late)));
    assert_holds(
        &said,
        &["Cy: No grade goes to the gradebook", "unknown time"],
    );
    // Summer time ended in Eve's night, so 24 and a half hours had passed.
    assert_eq!(
        moodle_grades(&world),
        ["Ada 100", "Bob 60", "Dee 100", "Eve 80"]
    );
}

#[test]
fn a_comment_keeps_its_lines_and_says_nothing_of_a_score_that_there_never_was() {
    let world = course_with(&[("Ada_1_assignsubmission_file/a.zip", "wrong")]);
    let rows = "Participant 1,Ada,Submitted,,3,,,\nParticipant 2,Bob,No submission,,3,,,\n";
    world.put("export.csv", format!("{DATED}\n{rows}"));
    world.put(
        "a.csv",
        "submission,step,points,reason\nAda,script,0,Copied\nBob,total,2,Shown in class\n",
    );
    world.says_to(1, &format!("{FILL_IN} --adjustments a.csv"));
    let rows = table(&world, "out/moodle.csv");
    assert_holds(&rows[1], &["answer: failed<br>The instructor set script"]);
    assert_holds(&rows[2], &["set the total to 2: Shown in class"]);
}

#[test]
fn a_column_of_a_worksheet_is_found_by_its_place_too() {
    let world = moodle_class(&["Ada", "Bob"]);
    let header = "ID,フルネーム,ステータス,評点,最大評点,新しい見出し,最終更新日時 (提出),最終更新日時 (評定),フィードバックコメント";
    let rows = "参加者1,Ada,評定のために提出済み,,30,Yes,-,-,\n参加者2,Bob,評定のために提出済み,,30,No,-,-,\n";
    world.put("export.csv", format!("{header}\n{rows}"));
    assert_holds(&world.says_to(0, FILL_IN), &["Bob: Moodle has locked"]);
    assert_eq!(moodle_grades(&world), ["Ada 30"]);
}

#[test]
fn without_an_export_no_file_can_replace_a_grade() {
    let world = moodle_class(&["Ada"]);
    assert_holds(
        &world.says_to(0, "batch all.zip -o out"),
        &["There is no moodle.csv"],
    );
    world.put("roster.csv", "name,participant\nAda,1\n");
    world.says_to(0, "batch all.zip -o out --roster roster.csv");
    // With `-` as the time, any grade that Moodle has is newer.
    assert_eq!(table(&world, "out/moodle.csv")[1], "Participant 1|3|-|");

    let world = course_with(&[("ada_1_1_a.zip", "right")]);
    world.says_to(0, "batch all.zip -o out --assignment Lab --points 100");
    world.says_to(0, "batch all.zip -o out");
    let rows = table(&world, "out/canvas.csv");
    assert_holds(&rows[0], &["|Lab, graded 20"]);
    assert_eq!(rows[2], "ada|1||100");
}

#[test]
fn canvas_s_own_late_policy_is_not_taken_for_a_person_or_added_to() {
    let world = course_with(&[("ada_LATE_1_1_a.zip", "right")]);
    let batch = format!("{FILL_IN} --late-penalty canvas:10%/day");
    // The first is what it gives missing work, and the second is our grade after two days' penalty.
    for held in ["0", "80"] {
        world.put(
            "export.csv",
            canvas_export("100", &format!("Ada,1,S,{held}\n")),
        );
        assert_holds(
            &world.says_to(0, &batch),
            &["late or missing policy explains"],
        );
        assert_eq!(table(&world, "out/canvas.csv")[2], "Ada|1|S|100");
    }
    world.put("export.csv", canvas_export("100", "Ada,1,S,77\n"));
    assert_holds(&world.says_to(0, &batch), &["kept the grade 77"]);
}

#[test]
fn feedback_for_canvas_has_the_type_of_the_upload() {
    let world = course_with(&[("ada_1_7_work.zip", "right")]);
    put_work(&world, "clones/bob/", "right");
    world.put("export.csv", canvas_export("3", "Ada,1,S,\nBob,2,S,\n"));
    let said = world.says_to(0, &FILL_IN.replace("all.zip", "all.zip clones/bob"));
    assert_holds(&said, &["Bob: The platform takes no feedback"]);
    assert_eq!(
        names_in(&world, "out/feedback.zip"),
        ["ada_1_7_feedback.zip", "bob.html"]
    );
}

#[test]
fn two_rows_two_repositories_or_other_accents_cost_nobody_their_grade() {
    let world = course();
    world.put(
        "export.csv",
        canvas_export("3", "Ann Roy,1,S,\nZoé Müller,2,S,\nCy Ito,3,S,\n"),
    );
    world.put(
        "roster.csv",
        "name,github,section\nAnn Roy,ann,A\nAnn Roy,ann,B\nZoe Muller,zoe,A\nCy Ito,cy,A\n",
    );
    world
        .put("clones/lab-ann/answer.txt", "")
        .put("clones/lab-ann/run.sh", "false");
    for folder in ["ann-1", "zoe", "cy", "cy-1"] {
        put_work(&world, &format!("clones/lab-{folder}/"), "right");
    }
    let said = world.says_to(
        1,
        &format!(
            "{} --roster roster.csv",
            FILL_IN.replace("all.zip", "clones")
        ),
    );
    assert_holds(
        &said,
        &[
            "lab-ann-1 counts",
            "Several submissions are theirs: lab-cy, lab-cy-1",
        ],
    );
    assert_eq!(
        table(&world, "out/canvas.csv")[2..],
        ["Ann Roy|1|S|3", "Zoé Müller|2|S|3"]
    );
}

#[test]
fn blackboard_s_learners_stay_apart() {
    let world = course();
    let name = |user: &str| format!("Lab_1_2_{user}_attempt_2026-12-20-10-00-00");
    let mut download = [
        upload(&format!("{}_a.zip", name("a_roy")), "right"),
        upload(&format!("{}_a.zip", name("bito")), "wrong"),
    ]
    .concat();
    download.push((
        format!("{}.txt", name("a_roy")),
        "Name: Ann Roy (a_roy)\n".into(),
    ));
    world
        .put("all.zip", zip(download))
        .put("roster.csv", "name,username\nAnn Roy,a_roy\nBo Ito,bito\n");
    world.says_to(1, "batch all.zip -o out --roster roster.csv");
    let rows = table(&world, "out/grades.csv");
    assert_eq!(rows.len(), 3);
    assert_holds(
        &rows.join("\n"),
        &["passed|3|3|2|1|Ann Roy", "failed|1|3|0|1|Bo Ito"],
    );
}

/// Each sheet is its name and its rows, as XML. A cell with the style 1 is a date.
fn xlsx(sheets: &[(&str, &str)]) -> Vec<u8> {
    let each = |part: &dyn Fn(usize, &str) -> String| {
        String::from_iter(sheets.iter().enumerate().map(|(at, it)| part(at, it.0)))
    };
    let relation = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let listed = each(&|at, name| format!("<sheet name='{name}' sheetId='{at}' r:id='s{at}'/>"));
    let related = each(&|at, _| {
        format!(
            "<Relationship Id='s{at}' Type='{relation}/worksheet' Target='worksheets/{at}.xml'/>"
        )
    });
    let mut files = vec![
        (
            "_rels/.rels".to_owned(),
            format!(
                "<Relationships><Relationship Id='w' Type='{relation}/officeDocument' Target='xl/workbook.xml'/></Relationships>"
            ),
        ),
        (
            "xl/workbook.xml".to_owned(),
            format!("<workbook xmlns:r='{relation}'><sheets>{listed}</sheets></workbook>"),
        ),
        (
            "xl/_rels/workbook.xml.rels".to_owned(),
            format!("<Relationships>{related}</Relationships>"),
        ),
        (
            "xl/styles.xml".to_owned(),
            "<styleSheet><cellXfs><xf numFmtId='0'/><xf numFmtId='22'/></cellXfs></styleSheet>"
                .to_owned(),
        ),
    ];
    let sheet = |(at, (_, rows))| {
        (
            format!("xl/worksheets/{at}.xml"),
            format!("<worksheet><sheetData>{rows}</sheetData></worksheet>"),
        )
    };
    files.extend(sheets.iter().copied().enumerate().map(sheet));
    zip(files)
}

#[test]
fn a_workbook_is_read_if_one_of_its_sheets_fits() {
    let world = course();
    put_work(&world, "class/ada/", "right");
    put_work(&world, "class/bob/", "right");
    let text = |text: &str| format!("<c t='inlineStr'><is><t>{text}</t></is></c>");
    let header = ["Name", "ID", "Login", "Submitted"].map(text).concat();
    let roster = format!(
        "<row r='3'>{header}</row><row r='5'>{}<c><v>3143</v></c>{}<c s='1'><v>46377.5</v></c></row>",
        text("King, Ada"),
        text("ada")
    );
    let notes = format!(
        "<row r='1048576'><c r='XFD1048576'><v>1</v></c></row><!-- {} -->",
        text("Notes")
    );
    let batch = "batch class -o out --roster roster.xlsx --deadline 2026-12-20";
    world
        .put(
            "roster.xlsx",
            xlsx(&[("Notes", &notes), ("Class", &roster)]),
        )
        .says_to(0, batch);
    assert_eq!(table(&world, "out/canvas.csv")[2], "King, Ada|3143||3");
    assert_holds(
        &world.get("out/grades.csv"),
        &["1 day late,2026-12-21 12:00"],
    );

    world.put(
        "roster.xlsx",
        xlsx(&[("Spring", &roster), ("Autumn", &roster)]),
    );
    assert_holds(
        &world.says_to(2, batch),
        &["several sheets", "Spring, Autumn"],
    );
}

#[test]
fn six_who_share_a_value_are_one_group() {
    let world = course();
    for learner in 0..8 {
        put_work(&world, &format!("class/l{learner}/"), "right");
        world.put(
            &format!("class/l{learner}/token.txt"),
            format!("the-token-{}", learner.max(5)),
        );
    }
    assert_holds(&world.says_to(0, "batch class -o out"), &["1 group"]);
    let ties = table(&world, "out/similar.csv");
    assert_eq!(
        (ties.len(), ties[5].as_str()),
        (6, "l0|l5|token the-token-5|1")
    );
}

#[test]
fn code_is_compared_by_its_structure_without_the_starter_s() {
    let world = World::empty();
    let lab = world.lab(&LAB.replace("unique.token", "# "));
    let code = |kind: &str, name: &str| {
        String::from_iter((0..6).map(|it| {
            format!("resource \"{kind}_{it}\" \"{name}\" {{\n  a = var.{name} # {name}\n}}\n")
        }))
    };
    crate::support::write(
        &std::path::Path::new(&lab).join("starter/main.tf"),
        code("given", "a"),
    );
    for (learner, kind) in [
        ("ada", "x"),
        ("bob", "x"),
        ("cy", "given"),
        ("dee", "given"),
        ("eve", "y"),
    ] {
        put_work(&world, &format!("class/{learner}/"), "right");
        world.put(
            &format!("class/{learner}/{learner}.tf"),
            code(kind, learner),
        );
    }
    world.says_to(0, &format!("batch class -o out --lab {lab}"));
    assert_eq!(
        table(&world, "out/similar.csv")[1..],
        ["ada|bob|the structure of 6 of their 6 uncommon blocks|1"]
    );
    assert_eq!(scores(&world).len(), 5);
}

#[test]
fn a_report_tells_staff_what_is_next_and_opens_a_step_that_was_not_begun() {
    let world = World::empty();
    let lab = world.lab("[step.a]\ntitle = 'Use `-lock`'\nstarted = 'false'\ncheck.c = { title = 'C', expect = 'file(\"a.txt\") == \"a\"' }");
    world
        .put("class/ada/a.txt", "")
        .put("class/bob.zip", "damaged");
    world.says_to(3, &format!("batch class -o out --lab {lab}"));
    assert_holds(
        &world.get("out/reports/ada.html"),
        &["id=\"step-a\" open", "<code>-lock</code>"],
    );
    assert_holds(
        &world.get("out/reports/bob.html"),
        &["rerun <code>batch</code>"],
    );
}

#[test]
fn a_report_s_commands_can_be_pasted_and_change_nothing() {
    let world = World::empty();
    world.write("my app/main.tf", "resource \"terraform_data\" \"a\" {}");
    let checks = "[check.c]\ndir = 'my app'\ndo = [{ plan = [] }, { run = ['validate'] }, { run = ['apply', '-auto-approve'] }, { run = ['state', 'show', 'terraform_data.a'] }]";
    let graded = world.try_checks(checks);
    let commands = graded.0["steps"][0]["checks"][0]["commands"]
        .as_array()
        .unwrap();
    let commands = Vec::from_iter(commands.iter().map(|it| it.as_str().unwrap())).join("\n");
    assert_holds(
        &commands,
        &["(cd 'my app' && tofu plan)", "# (cd 'my app' && tofu apply"],
    );
    let engines = crate::support::binary_of(crate::support::TOFU_1_9).with_file_name("");
    // The work has no provider, so `init` asks no registry.
    let mut shell = world.shell(&format!("PATH={}:$PATH\n{commands}", engines.display()));
    let output = shell
        .current_dir(world.work())
        .env("TF_CLI_ARGS_init", "-plugin-dir=.")
        .output()
        .unwrap();
    assert_holds(&crate::support::printed(&output), &["1 to add", "is valid"]);
    assert!(output.status.success() && !world.path("my app/terraform.tfstate").exists());
}

#[test]
fn a_further_row_of_the_roster_gives_its_deadline_to_the_same_person() {
    for roster in [
        "name,login,submitted,deadline\nAda,ada,2026-12-23 10:00,2026-12-21\nAda,ada,,2026-12-27\n",
        "name,login,email,submitted,deadline\nAda,ada,a@example.com,2026-12-23 10:00,\nAda,ada,,,2026-12-27\n",
        "name,section,submitted,deadline\nAda,A,2026-12-23 10:00,\nAda,B,,2026-12-27\n",
    ] {
        let world = course_with(&[("ada_1_1_a.zip", "right")]);
        world
            .put("export.csv", canvas_export("100", "Ada,1,S,\n"))
            .put("roster.csv", roster);
        let said = world.says_to(0, &format!("{FILL_IN} {LATE_POLICY}"));
        assert!(!said.contains("Handed in nothing"), "{said}");
        assert_eq!(
            table(&world, "out/canvas.csv")[2],
            "Ada|1|S|100",
            "{roster}"
        );
    }
}

#[test]
fn the_roster_corrects_a_worksheet_s_times_or_says_that_it_does_not() {
    for (roster, grade, words) in [
        ("name,submitted\nAda,2026-12-20 10:00\n", "Ada 100", ""),
        (
            "name,participant,status,deadline\nAda,1,Active,2026-12-27\n",
            "Ada 100",
            "",
        ),
        (
            "name,deadline\nAda King,2026-12-27\n",
            "Ada 70",
            "count for nobody",
        ),
    ] {
        let world = moodle_class(&["Ada"]);
        let row = "Participant 1,Ada,Submitted for grading - 2 days late,,100,2026-12-23 10:00,,";
        world
            .put("export.csv", format!("{DATED}\n{row}\n"))
            .put("roster.csv", roster);
        assert_holds(
            &world.says_to(0, &format!("{FILL_IN} {LATE_POLICY}")),
            &[words],
        );
        assert_eq!(moodle_grades(&world), [grade], "{roster}");
        assert_holds(
            &world.says_to(0, "batch all.zip -o out"),
            &["those of an earlier worksheet"],
        );
    }
}

#[test]
fn a_team_has_the_latest_due_date_of_its_members() {
    let rows = [
        "Participant 1,Ada,Submitted for grading - 2 days late,,100,2026-12-23 10:00,2026-12-20 17:00,,Red",
        "Participant 2,Bob,Submitted for grading,,100,2026-12-23 10:00,2026-12-27 17:00,,Red",
    ];
    for policy in [
        "--deadline 2026-12-20 --late-penalty 20%",
        "--late-penalty 20%",
    ] {
        let world = course_with(&[("Red_7_assignsubmission_file/a.zip", "right")]);
        world.put(
            "export.csv",
            format!("{DATED},Group\n{}\n", rows.join("\n")),
        );
        world.says_to(0, &format!("{FILL_IN} {policy}"));
        let grades = moodle_grades(&world);
        assert!(
            grades.len() == 2 && grades.iter().all(|it| it.ends_with(" 100")),
            "{grades:?}"
        );
    }
}

#[test]
fn of_blackboard_s_attempts_the_last_that_has_work_counts_with_its_time() {
    let world = course();
    let attempt = |user: &str, day: u8| format!("Lab_{user}_attempt_2026-12-{day}-10-00-00_");
    let files = [
        upload(&(attempt("ada", 19) + "a.zip"), "right"),
        vec![(attempt("ada", 24) + "notes.pdf", "Notes".into())],
        upload(&(attempt("bob", 18) + "a.zip"), "wrong"),
        crate::class::work(&attempt("bob", 19), "right"),
    ];
    world.put("all.zip", zip(files.concat()));
    let said = world.says_to(
        0,
        "batch all.zip -o out --deadline 2026-12-20 --late-penalty 20%",
    );
    assert!(!said.contains("Late ("), "{said}");
    assert_eq!(scores(&world), ["ada 3", "bob 3"]);
}

#[test]
fn merge_and_gradebook_remember_what_they_were_given() {
    let world = course_with(&[("ada_1_1_a.zip", "right")]);
    world.says_to(0, "batch all.zip -o part --shard 0/1 --points 20");
    world.says_to(0, "merge part -o out --points 100");
    world.says_to(0, "merge part -o out");
    assert_eq!(table(&world, "out/canvas.csv")[2], "ada|1||100");
    world.put(
        "export.csv",
        "Student,ID,Section,One (1),Two (2)\nPoints Possible,,,100,100\nAda,1,S,,\n",
    );
    world.says_to(
        0,
        "gradebook out -o term --gradebook export.csv --assignment Two",
    );
    world.says_to(0, "gradebook out -o term --gradebook export.csv");
    assert_holds(&table(&world, "term/canvas.csv")[0], &["Two (2)"]);
}
