//! `batch` and `merge`: from a download to a gradebook.

use std::fs;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};

use crate::parsers;
use crate::support::{TOFU, World, assert_holds, snapshot, wait_until, zip};

/// It needs no engine, so that a class of it is graded at once.
pub const LAB: &str = r#"
unique.token = 'trimspace(file("token.txt"))'
[step.answer]
title = "Answer"
points = 2
check.c = { title = "The answer is right", expect = 'file("answer.txt") == "right"' }
[step.script]
title = "Script"
check.c = { title = "The script runs", do = { exec = ["sh", "run.sh"] } }
"#;

/// A world whose settings name the small lab.
pub fn course() -> World {
    let world = World::empty();
    world.settings(&format!("lab = '{}'", world.lab(LAB)));
    world
}

/// The files of a submission that scores 3 if the answer is right, and else 1.
pub fn work(folder: &str, answer: &str) -> Vec<(String, Vec<u8>)> {
    vec![
        (format!("{folder}answer.txt"), answer.into()),
        (format!("{folder}run.sh"), "true".into()),
    ]
}

pub fn put_work(world: &World, folder: &str, answer: &str) {
    work(folder, answer)
        .into_iter()
        .for_each(|(name, bytes)| _ = world.put(&name, bytes));
}

pub fn upload(name: &str, answer: &str) -> Vec<(String, Vec<u8>)> {
    vec![(name.to_owned(), zip(work("my lab/", answer)))]
}

pub fn table(world: &World, file: &str) -> Vec<String> {
    parsers::csv(&world.beside("home").join(file))
        .iter()
        .map(|row| row.join("|"))
        .collect()
}

/// Each row of `out/grades.csv`, as "submission score".
pub fn scores(world: &World) -> Vec<String> {
    let rows = parsers::csv(&world.beside("home/out/grades.csv"));
    rows[1..]
        .iter()
        .map(|row| format!("{} {}", row[0], row[2]))
        .collect()
}

#[test]
fn a_canvas_download_gets_the_verdicts_of_single_runs_whole_or_in_shards() {
    let (right, wrong) = (World::solved(), World::solved_by(TOFU));
    wrong
        .write("push.txt", "")
        .check(&[])
        .misses(&["push-refused"]);
    let [right, wrong] = [right, wrong].map(|world| {
        world.says(0, &["pack", "../work", "--output", "lab.tar.gz"]);
        fs::read(world.beside("home/lab.tar.gz")).unwrap()
    });
    let world = World::empty();
    let download = [
        ("ada_11_901_lab.tar.gz", &right[..]),
        ("bob_LATE_12_902_lab.tar-1.gz", &wrong),
        ("cy_13_903_lab.tar.gz", &right[..right.len() / 2]),
        ("dee_14_904_mine", &right),
    ];
    let said = world
        .put("submissions.zip", zip(download))
        .says(3, &["batch", "submissions.zip", "--output", "out"]);
    assert_holds(
        &said,
        &[
            "Graded 3 of 4 submissions",
            "cy_13: ",
            "damaged or cut off",
            "1 group",
        ],
    );
    assert_eq!(
        table(&world, "out/grades.csv"),
        [
            "submission|status|score|max_score|anatomy|lost-state|push-refused|import|lock|split-state|gitignore|late",
            "ada_11|passed|7|7|1|1|1|1|1|1|1|",
            "bob_12|failed|6|7|1|1|0|1|1|1|1|late",
            "cy_13|error||7||||||||",
            "dee_14|passed|7|7|1|1|1|1|1|1|1|",
        ]
    );
    assert_eq!(
        table(&world, "out/canvas.csv")[1..],
        ["Points Possible|||7", "ada|11||7", "bob|12||6", "dee|14||7"]
    );
    let similar = table(&world, "out/similar.csv");
    assert!(
        similar.len() == 2 && similar[1].starts_with("ada_11|dee_14|app-lineage "),
        "{similar:?}"
    );
    assert_eq!(
        parsers::json(&world.beside("home/out/reports/bob_12.json"))["score"],
        6
    );

    world.says(
        3,
        &[
            "batch",
            "submissions.zip",
            "--output",
            "even",
            "--shard",
            "0/2",
        ],
    );
    world.says(
        1,
        &[
            "batch",
            "submissions.zip",
            "--output",
            "odd",
            "--shard",
            "1/2",
        ],
    );
    assert_eq!(
        (
            table(&world, "even/similar.csv").len(),
            table(&world, "odd/similar.csv").len()
        ),
        (1, 1)
    );
    world.says(3, &["merge", "odd", "even", "--output", "merged"]);
    for file in ["grades.csv", "similar.csv", "index.html"] {
        assert_eq!(
            world.get(&format!("merged/{file}")),
            world.get(&format!("out/{file}"))
        );
    }
}

#[test]
fn a_hung_huge_or_escaping_submission_stops_nobody_else() {
    let world = course();
    world.settings(&format!(
        "{}\nlimits = {{ seconds = 1, total_size = '1 MiB' }}",
        world.get("grader.toml")
    ));
    let download = [
        work("fine/", "right"),
        vec![
            ("hung/answer.txt".to_owned(), "right".into()),
            ("hung/run.sh".to_owned(), "tail -f /dev/null".into()),
        ],
        vec![
            ("huge/answer.txt".to_owned(), vec![0; 2 << 20]),
            ("sly/../fine/run.sh".to_owned(), "false".into()),
        ],
    ];
    let said = world
        .put("all.zip", zip(download.concat()))
        .says(3, &["batch", "all.zip", "--output", "out"]);
    assert_eq!(scores(&world), ["fine 3", "huge ", "hung 2", "sly "]);
    assert_holds(&said, &["huge: ", "(limits.", "sly: ", "leads out"]);
    assert_holds(&world.get("out/reports/hung.json"), &["limits.seconds"]);
}

#[test]
fn an_interrupted_run_resumes_and_only_what_changed_is_graded_again() {
    let world = course();
    ["class/ada/", "class/bob/", "class/cy/"]
        .iter()
        .for_each(|folder| put_work(&world, folder, "right"));
    let batch = ["batch", "class", "--output", "out"];
    let mut grader = world.put("class/cy/run.sh", "tail -f /dev/null").grader();
    let mut grader = grader.args(batch).stdout(Stdio::null()).spawn().unwrap();
    let is_graded = |name: &str| {
        world
            .beside(&format!("home/out/reports/{name}.json"))
            .exists()
    };
    wait_until("two are graded", || is_graded("ada") && is_graded("bob"));
    assert_holds(
        &crate::support::printed(&world.grader().args(batch).output().unwrap()),
        &["Another run is writing"],
    );
    kill_process(Pid::from_child(&grader), Signal::INT).unwrap();
    grader.wait().unwrap();
    assert!(!is_graded("cy") && !world.beside("home/out/grades.csv").exists());

    // A report has the random seed of its grading.
    let seed = || parsers::json(&world.beside("home/out/reports/ada.json"))["seed"].clone();
    let first = seed();
    assert_holds(
        &world.put("class/cy/run.sh", "true").says(0, &batch),
        &["2 submissions unchanged"],
    );
    assert_holds(
        &world.put("class/bob/answer.txt", "wrong").says(1, &batch),
        &["2 submissions unchanged"],
    );
    assert_eq!(scores(&world), ["ada 3", "bob 1", "cy 3"]);
    assert!(first.is_number() && seed() == first);

    world.lab(&LAB.replace(r#""right""#, r#""wrong""#));
    assert!(!world.says(1, &batch).contains("unchanged"));
    assert_eq!(scores(&world), ["ada 1", "bob 3", "cy 1"]);
}

#[test]
fn the_folder_of_reports_is_there_before_the_first_report() {
    let world = course();
    put_work(&world, "class/ada/", "right");
    let mut grader = world.put("class/ada/run.sh", "tail -f /dev/null").grader();
    grader.args(["batch", "class", "--output", "out"]);
    let mut grader = grader.stdout(Stdio::null()).spawn().unwrap();
    world.wait_for_process("tail -f /dev/null");
    let reports = fs::read_dir(world.beside("home/out/reports")).map(Iterator::count);
    kill_process(Pid::from_child(&grader), Signal::INT).unwrap();
    grader.wait().unwrap();
    assert_eq!(reports.unwrap(), 0);
}

#[test]
fn merge_names_a_shard_that_is_missing_repeated_or_of_another_class() {
    let world = course();
    put_work(&world, "class/ada/", "right");
    for (index, output) in [("0/3", "a"), ("2/3", "c")] {
        world.says(0, &["batch", "class", "--shard", index, "--output", output]);
    }
    let said = world.says(2, &["merge", "a", "c", "c", "--output", "out"]);
    assert_holds(&said, &["shard 1/3 is missing", "shard 2/3 is repeated"]);
    put_work(&world, "class/bob/", "right");
    world.says(0, &["batch", "class", "--shard", "1/3", "--output", "b"]);
    let said = world.says(2, &["merge", "a", "b", "c", "class", "--output", "out"]);
    assert_holds(
        &said,
        &[
            "b was graded with other submissions than a",
            "class holds no finished batch",
        ],
    );
    assert!(!world.beside("home/out").exists());
    assert_holds(
        &world.says(2, &["batch", "class", "--shard", "3/3", "-o", "d"]),
        &["counts from 0"],
    );
}

#[test]
fn a_learner_s_name_or_value_is_no_formula_and_no_path() {
    let world = course();
    let hostile = zip([
        ("answer.txt", "\"a\",\0\n=1"),
        ("token.txt", "=HYPERLINK(\"x\",\n1)"),
    ]);
    let names = ["=cmd|' calc'!A0_1_1_a.zip", "@a,\"b\"\n\x1b[2J_2_1_a.zip"];
    world
        .put("all.zip", zip(names.map(|name| (name, &hostile))))
        .says(1, &["batch", "all.zip", "-o", "out"]);
    for (file, rows) in [("grades.csv", 3), ("canvas.csv", 4), ("similar.csv", 2)] {
        let table = parsers::csv(&world.beside("home/out").join(file));
        assert!(
            table.len() == rows && table.iter().all(|row| row.len() == table[0].len()),
            "{table:?}"
        );
        for cell in table.concat() {
            assert!(
                !cell.starts_with(['=', '+', '-', '@', '\t', '\r'])
                    && !cell.contains(['\0', '\x1b']),
                "{cell:?}"
            );
        }
    }
}

#[test]
fn a_batch_changes_no_submission_and_takes_no_settings_from_one() {
    let world = course();
    put_work(&world, "class/ada/", "wrong");
    world.put("class/ada/grader.toml", "lab = 'mini-plan'");
    let before = snapshot(&world.beside("home/class"));
    world.says(1, &["batch", "class", "--output", "out"]);
    assert_holds(
        &world.says(2, &["batch", "class", "-o", "class/ada/out"]),
        &["inside the submission ada"],
    );
    assert_holds(
        &world.says(
            2,
            &[
                "batch",
                "class",
                "-o",
                "out",
                "--config",
                "class/ada/grader.toml",
            ],
        ),
        &["not trusted"],
    );
    assert!(snapshot(&world.beside("home/class")) == before);
}

#[test]
fn merge_keeps_the_shards_options_and_refuses_shards_of_other_uploads_or_engines() {
    let world = course();
    let class = |answer| {
        zip([
            upload("ada_1_10_a.zip", "right"),
            upload("bob_2_20_a.zip", answer),
        ]
        .concat())
    };
    let shard = |index: &str, engine: &str| {
        let options = [
            "--points",
            "10",
            "--assignment",
            "Week 1",
            "--engine",
            engine,
        ];
        world.run(
            &[
                &[
                    "batch",
                    "all.zip",
                    "--shard",
                    &format!("{index}/2"),
                    "-o",
                    index,
                ],
                &options[..],
            ]
            .concat(),
        )
    };
    world.put("all.zip", class("wrong"));
    shard("0", "tofu");
    world.put("all.zip", class("right"));
    shard("1", "terraform");
    assert_holds(
        &world.says(2, &["merge", "0", "1", "-o", "out"]),
        &["other submissions", "another engine"],
    );
    shard("0", "terraform");
    world.says(0, &["merge", "0", "1", "-o", "out"]);
    let import = table(&world, "out/canvas.csv");
    assert_holds(&import[0], &["Student|ID|Section|Week 1, graded "]);
    assert_eq!(import[1..3], ["Points Possible|||10", "ada|1||10"]);
}

#[test]
fn the_instructor_s_own_files_are_never_replaced() {
    let world = course();
    let export = "Student,ID,Section,Lab\nPoints Possible,,,3\n";
    world
        .put("all.zip", zip(upload("ada_1_1_a.zip", "right")))
        .put("canvas.csv", export);
    assert_holds(
        &world.says(2, &["batch", "all.zip", "-o", "."]),
        &["canvas.csv would be replaced"],
    );
    world.says(0, &["batch", "all.zip", "-o", "out"]);
    world.put("out/canvas.csv", export);
    world.says(
        2,
        &[
            "batch",
            "all.zip",
            "-o",
            "out",
            "--gradebook",
            "out/canvas.csv",
            "--assignment",
            "Lab",
        ],
    );
    assert_eq!(
        [world.get("canvas.csv"), world.get("out/canvas.csv")],
        [export; 2]
    );
}
