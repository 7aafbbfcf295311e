//! What a failure tells a learner, and what it keeps back.

use crate::support::{World, assert_holds};

#[test]
fn the_headline_says_what_is_wrong_and_no_answer_is_given_away() {
    let world = World::solved();
    let right = world.read("anatomy.txt");
    let lineage = right.lines().next().unwrap();
    for (line, headline) in [
        (lineage, "✗ anatomy: The lineage is not that of the backup."),
        (
            "resources=2",
            "✗ anatomy: The number of resources is wrong.",
        ),
    ] {
        let (key, answer) = line.split_once('=').unwrap();
        world.write("anatomy.txt", right.replace(line, &format!("{key}=9")));
        let said = world.says(1, &["check", "../work", "--step", "anatomy"]);
        assert_holds(&said, &[headline]);
        let report = world.check(&["--step", "anatomy"]);
        let message = report.check("anatomy.notes")["message"].to_string();
        assert!(!message.contains(answer), "{message}");
    }
}

#[test]
fn a_syntax_error_comes_before_the_state_that_it_kept_from_being_made() {
    let world = World::empty();
    let code = "resource \"random_id\" \"server\" {\n  byte_length = = 4\n}\n";
    let report = world.write("main.tf", code).check(&["--step", "anatomy"]);
    let advice = report.check("anatomy.backup")["advice"].as_str().unwrap();
    assert_holds(advice, &["main.tf", "line 2", "Mend that first"]);
}

#[test]
fn advice_names_the_engine_so_that_its_command_can_be_pasted() {
    let world = World::solved();
    world.write("lost-plan.txt", "No changes.");
    let report = world.check(&["--step", "lost-state"]);
    let hint = report.check("lost-state.plan")["hint"].as_str().unwrap();
    assert_holds(hint, &["`tofu plan -state=none.tfstate"]);
}

#[test]
fn where_a_value_is_from_is_said_in_words() {
    let world = World::empty();
    world.write("page.txt", "first\n");
    world.write("main.tf", r#"resource "terraform_data" "a" {}"#);
    world
        .trust_the_work()
        .try_checks(
            r#"[check.line]
            expect = 'lines(file("page.txt"))[0] == "other"'
            [check.clean]
            do = [{ plan = [], as = "p" }]
            expect = 'p.clean'"#,
        )
        .fails("s.line", "line 1 of page.txt")
        .fails("s.clean", "still has something to do");
}
