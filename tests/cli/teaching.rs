//! Lessons, takeaways, model answers and handouts.

use std::path::Path;

use crate::support::{World, assert_holds, printed, utf16, write};

const STEPS: &str = r#"texts = "lessons.md"
step.one = { title = "One", check.c = { title = "C", expect = 'fileexists("one")' } }
step.two = { title = "Two", check.c = { title = "C", expect = 'fileexists("two")' } }
"#;

const LESSONS: &str = "\
## goal

Learn *things*.

# one

## lesson

See [the manual](https://example.com/manual) on <b>${1 + 1}</b>.

```sh
echo this line of code is far longer than any terminal is wide, and it must stay in one piece all the same
```

## task

Make `one`.

## hint

First hint.

## hint

Second hint.

## takeaway

That was it.
";

/// Started in the world's work folder. Returns the lab's path.
fn start_trial(world: &World, lessons: impl AsRef<[u8]>) -> String {
    let lab = world.lab(STEPS);
    write(&Path::new(&lab).join("lessons.md"), lessons);
    world.says(0, &["start", &lab, "../work"]);
    lab
}

/// What a command prints in the work folder. It must end with this exit code.
#[track_caller]
fn inside(world: &World, exit: i32, line: &str) -> String {
    let mut grader = world.grader();
    let grader = grader.current_dir(world.work()).args(line.split(' '));
    let output = grader.output().unwrap();
    assert_eq!(output.status.code(), Some(exit), "{}", printed(&output));
    printed(&output)
}

#[test]
fn a_lesson_comes_before_its_task_however_the_file_was_saved_and_code_is_never_wrapped() {
    let code = LESSONS.lines().find(|it| it.starts_with("echo")).unwrap();
    let saved: [Vec<u8>; 4] = [
        LESSONS.into(),
        format!("\u{feff}{}", LESSONS.replace('\n', "\r\n")).into(),
        utf16(LESSONS),
        LESSONS.replace("## task", "##  Task ##").into(),
    ];
    for lessons in saved {
        let world = World::empty();
        start_trial(&world, lessons);
        let said = inside(&world, 0, "task");
        let whole_line = format!("\n{code}\n");
        assert_holds(&said, &["https://example.com/manual", "2", &whole_line]);
        assert!(said.find("manual") < said.find("Make `one`"), "{said}");
        assert!(!said.contains("That was it") && !said.contains("```"));
    }
}

#[test]
fn a_takeaway_is_shown_once_when_its_step_passes_and_again_on_request() {
    let world = World::empty();
    start_trial(&world, LESSONS);
    assert!(!inside(&world, 1, "check").contains("That was it"));
    world.write("one", "");
    assert!(!inside(&world, 1, "check --format json").contains("That was it"));
    assert_holds(&inside(&world, 1, "check"), &["That was it"]);
    assert!(!inside(&world, 1, "check").contains("That was it"));
    assert_holds(&inside(&world, 0, "task one"), &["That was it"]);
}

#[test]
fn lint_names_the_line_of_each_mistake_in_the_markdown() {
    let world = World::empty();
    let lab = world.lab(&STEPS.replace(r#""One","#, r#""One", task = "Twice","#));
    let lessons = "# one\n## task\nA\n## leson\nB\n## hint\n${nonse}\n# too\n## task\n```\n";
    write(&Path::new(&lab).join("lessons.md"), lessons);
    assert_holds(
        &world.says(2, &["lint", &lab]),
        &[
            "`task` is given at",
            "did you mean `lesson`?",
            "lessons.md:4:4",
            "did you mean `nonce`?",
            "lessons.md:7:3",
            "write `$${`",
            "did you mean `two`?",
            "never closed",
        ],
    );
}

#[test]
fn a_task_is_markdown_also_in_a_lab_without_lessons() {
    let world = World::empty();
    let task = "Ignore **both** `*.tfstate` and `*.tfplan` in <dir>.";
    let check = "check.c = { title = 'C', expect = 'false' }";
    let lab = world.lab(&format!(
        "step.s = {{ title = 'S', task = '{task}', {check} }}"
    ));
    world.says(0, &["start", &lab, "../work"]);
    assert_holds(
        &inside(&world, 0, "task"),
        &["Ignore both `*.tfstate` and `*.tfplan` in <dir>."],
    );
    assert_eq!(world.check(&[]).0["steps"][0]["task_is_markdown"], true);
}

#[test]
fn labs_are_listed_in_teaching_order_and_a_finished_one_names_the_next() {
    let (world, solved) = (World::empty(), World::solved());
    world.says(0, &["start", "iac-state", "../work"]);
    let copy = format!("cp -a {}/. ../work", solved.work().display());
    assert!(world.shell(&copy).status().unwrap().success());
    let said = world.says(0, &["labs"]);
    let ids = said
        .lines()
        .skip_while(|line| *line != "State")
        .skip(1)
        .filter_map(|line| line.split(' ').next());
    assert_eq!(
        Vec::from_iter(ids.filter(|id| !id.is_empty()).take(3)),
        ["iac-state", "plan-drift", "workspaces"]
    );
    assert_holds(&said, &["Beginner, about 60 minutes", "Needs: A shell"]);
    assert_holds(&inside(&world, 0, "check"), &["start plan-drift"]);
}

#[test]
fn the_language_of_start_is_remembered_until_another_is_asked_for() {
    let world = World::empty();
    world.says(0, &["start", "iac-state", "../work", "--lang", "ja"]);
    assert_holds(&inside(&world, 0, "task"), &["ステートファイルを読む"]);
    assert_holds(&inside(&world, 0, "task --lang fr"), &["Lire un fichier"]);
}

#[test]
fn a_model_answer_waits_for_a_pass_or_for_reveal() {
    let world = World::empty();
    world.says(0, &["start", "iac-state", "../work"]);
    let refusal = inside(&world, 1, "solution");
    assert!(refusal.contains("--reveal") && !refusal.contains("byte_length"));
    assert_holds(
        &inside(&world, 0, "solution --reveal"),
        &["The file main.tf", "byte_length = 4", "tofu apply"],
    );
    assert!(!world.path("main.tf").exists());

    let solved = World::solved();
    assert_holds(
        &inside(solved.trust_the_work(), 0, "solution import"),
        &["The file rebuild/import.tf", "to = random_id.server"],
    );
}

#[test]
fn a_course_that_left_its_solutions_out_says_so() {
    let world = World::empty();
    start_trial(&world, LESSONS);
    let said = inside(&world, 2, "solution --reveal");
    assert_holds(&said, &["left the solutions out"]);
}

#[test]
fn a_handout_has_every_lesson_and_no_answer() {
    let world = World::empty();
    let lab = start_trial(&world, LESSONS);
    for name in ["lab.md", "lab.html"] {
        world.says(0, &["handout", &lab, "--output", name]);
        let page = world.get(name);
        assert_holds(&page, &["things", "example.com/manual", "Two"]);
        assert!(!page.contains("First hint") && !page.contains("That was it"));
    }
    assert_holds(&world.get("lab.html"), &["<em>things</em>", "&lt;b&gt;2"]);
    let said = world.says(2, &["handout", &lab, "--output", "lab.pdf"]);
    assert_holds(&said, &[".html or .md"]);

    world.says(0, &["handout", &lab, "--output", "lab.md"]);
    world.put("notes.md", "mine");
    let said = world.says(2, &["handout", &lab, "--output", "notes.md"]);
    assert_holds(&said, &["is no handout"]);
    assert_eq!(world.get("notes.md"), "mine");
}
