//! A term as an instructor runs it, from the first download to the joined gradebook.

use std::fs::File;

use crate::class::{LAB, put_work, table, upload};
use crate::parsers;
use crate::support::{World, assert_holds, zip};

const EXPORT: &str = "Student,ID,Section,Week 1 (11),Week 2 (12)\nPoints Possible,,,30,60\n";

pub fn names_in(world: &World, archive: &str) -> Vec<String> {
    let file = File::open(world.beside("home").join(archive)).unwrap();
    let mut archive = zip::ZipArchive::new(file).unwrap();
    let places = 0..archive.len();
    Vec::from_iter(places.map(|place| archive.by_index(place).unwrap().name().unwrap().to_string()))
}

/// `grades` are what Canvas has for week 1.
fn export(world: &World, grades: [&str; 4]) {
    let people = ["Ada,1,A", "Bob,2,A", "Cy,3,B", "Dee,4,B"];
    let rows = people.iter().zip(grades);
    let rows = String::from_iter(rows.map(|(person, grade)| format!("{person},{grade},\n")));
    world.put("export.csv", format!("{EXPORT}{rows}"));
}

fn put_lab(world: &World, week: u8, body: &str) {
    let lab = format!("format = 1\ntitle = 'Week {week}'\n{body}");
    world.put(&format!("week-{week}/lab.toml"), lab);
}

#[test]
fn a_term_has_an_absentee_a_team_late_work_an_appeal_and_a_regrade() {
    let world = World::empty();
    put_lab(&world, 1, LAB);
    put_lab(&world, 2, LAB);
    export(&world, [""; 4]);

    // In week 1, Bob is late and Dee hands in nothing.
    let uploads = [
        upload("ada_1_101_a.zip", "Right"),
        upload("bob_LATE_2_102_a.zip", "right"),
        upload("cy_3_103_a.zip", "wrong"),
    ];
    world.put("1.zip", zip(uploads.concat()));
    let week_1 = "batch 1.zip --lab ./week-1 -o graded/1 --gradebook export.csv";
    let said = world.says_to(1, &format!("{week_1} --late-penalty 20%"));
    assert_holds(
        &said,
        &["Handed in nothing (1): Dee", "Late (1): Bob (bob_2)"],
    );
    assert_eq!(
        table(&world, "graded/1/canvas.csv")[2..],
        ["Ada|1|A|10", "Bob|2|A|24", "Cy|3|B|10"]
    );
    assert_eq!(
        names_in(&world, "graded/1/feedback.zip"),
        [
            "ada_1_101_feedback.zip",
            "bob_2_102_feedback.zip",
            "cy_3_103_feedback.zip"
        ]
    );
    let report = world.get("graded/1/reports/bob_2.html");
    assert_holds(&report, &["Handed in late.", "2.4 of 3", "sh run.sh"]);

    // The grades are imported. Cy appeals.
    export(&world, ["10.00", "24.00", "10.00", ""]);
    let appeals = "submission,step,points,reason\nCy,answer,1,Right idea, wrong file\n";
    world.put("appeals.csv", appeals);
    world.says_to(1, &format!("{week_1} --adjustments appeals.csv"));
    assert_eq!(
        table(&world, "graded/1/changes.csv")[1..],
        ["cy_3|answer|0|1|1|2"]
    );
    assert_holds(
        &world.get("graded/1/reports/cy_3.html"),
        &["set answer to 1, where the grader gave 0: Right idea, wrong file"],
    );

    // The check was too strict for Ada. The regrade keeps the appeal and the penalty.
    let mended = LAB.replace("file(\"answer.txt\")", "lower(file(\"answer.txt\"))");
    put_lab(&world, 1, &mended);
    world.says_to(1, week_1);
    assert_eq!(
        table(&world, "graded/1/changes.csv")[1..],
        ["ada_1|answer|0|2|1|3"]
    );
    assert_eq!(
        table(&world, "graded/1/grades.csv"),
        [
            "submission|status|score|max_score|answer|script|name|section|late|after_penalty|graded_score|adjustments",
            "ada_1|passed|3|3|2|1|Ada|A||3|3|",
            "bob_2|passed|3|3|2|1|Bob|A|late|2.4|3|",
            "cy_3|failed|2|3|1|1|Cy|B||2|1|answer: Right idea, wrong file",
            "Dee|missing||3|||Dee|B||||",
        ]
    );
    let report = parsers::json(&world.beside("home/graded/1/reports/cy_3.json"));
    assert_eq!(report["score"], 1);
    assert_eq!(report["final_score"], 2.0);

    // In week 2, Cy and Dee are a team.
    let uploads = [
        upload("ada_1_201_a.zip", "right"),
        upload("bob_2_202_a.zip", "wrong"),
        upload("teamred_3_203_a.zip", "right"),
    ];
    world.put("2.zip", zip(uploads.concat()));
    world.put("teams.csv", "name,group\nCy,Team Red\nDee,Team Red\n");
    let week_2 = "batch 2.zip --lab ./week-2 -o graded/2 --gradebook export.csv";
    world.says_to(1, &format!("{week_2} --roster teams.csv"));

    // Dee has been excused from week 1.
    export(&world, ["10.00", "24.00", "10.00", "EX"]);
    world.says_to(
        0,
        "gradebook graded/1 graded/2 -o term --gradebook export.csv",
    );
    assert_eq!(
        table(&world, "term/grades.csv"),
        [
            "name|id|section|score|max_score|week-1|week-2|late|missing",
            "Ada|1|A|6|6|3|3||",
            "Bob|2|A|3.4|6|2.4|1|week-1|",
            "Cy|3|B|5|6|2|3||",
            "Dee|4|B|3|6||3||week-1",
        ]
    );
    assert_eq!(
        table(&world, "term/canvas.csv"),
        [
            "Student|ID|Section|Week 1 (11)|Week 2 (12)",
            "Points Possible|||30|60",
            "Ada|1|A|30|60",
            "Bob|2|A|24|20",
            "Cy|3|B|20|60",
            "Dee|4|B|EX|60",
        ]
    );
    let page = world.get("term/index.html").replace("&#x2f;", "/");
    assert_holds(&page, &["../graded/2/reports/teamred_3.html"]);
}

#[test]
fn moodle_gets_feedback_under_the_team_s_number_and_no_file_for_the_term() {
    let world = World::empty();
    let header = "Identifier,Full name,Email address,Group,Grade,Maximum grade";
    // A participant has another number in each assignment.
    for (week, [ada, bob]) in [(1, [11, 12]), (2, [22, 21])] {
        put_lab(&world, week, LAB);
        let rows = format!(
            "Participant {ada},Ada King,ada@example.com,Red,,{week}0\n\
             Participant {bob},Bob Roy,bob@example.com,Red,,{week}0\n"
        );
        world.put("sheet.csv", format!("{header}\n{rows}"));
        let team = upload("Red_5_assignsubmission_file/a.zip", "right");
        let batch = format!("batch all.zip --lab ./week-{week} -o {week} --gradebook sheet.csv");
        world.put("all.zip", zip(team)).says_to(0, &batch);
    }
    assert_eq!(
        names_in(&world, "1/feedback.zip"),
        ["Red_5_assignsubmission_file_/feedback.html"]
    );
    assert_holds(
        &world.says_to(0, "gradebook 1 2 -o term"),
        &["There is no import file"],
    );
    assert!(!world.beside("home/term/moodle.csv").exists());
    assert_eq!(
        table(&world, "term/grades.csv")[1],
        "Ada King|ada@example.com||6|6|3|3||"
    );
    assert_holds(
        &world.says_to(2, "gradebook 1 1 -o term"),
        &["two folders hold the lab week-1"],
    );
}

#[test]
fn clones_with_a_prefix_for_each_lab_are_joined_without_a_roster() {
    let world = World::empty();
    for week in [1, 2] {
        put_lab(&world, week, LAB);
        put_work(&world, &format!("clones{week}/hw{week}-ada/"), "right");
        put_work(&world, &format!("clones{week}/hw{week}-bob/"), "wrong");
        world.says_to(
            1,
            &format!("batch clones{week} --lab ./week-{week} -o {week}"),
        );
    }
    world.says_to(0, "gradebook 1 2 -o term");
    assert_eq!(
        table(&world, "term/grades.csv")[1..],
        ["ada|||6|6|3|3||", "bob|||2|6|1|1||"]
    );
}
