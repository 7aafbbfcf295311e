use super::*;
use crate::base::Fault;
use crate::testing::Fixture;

fn fixture() -> Fixture {
    let state = |lineage: &str| {
        format!(
            r#"{{"version": 4, "serial": 2, "lineage": "{lineage}",
                "outputs": {{"password": {{"value": "hunter2", "sensitive": true}}}}}}"#
        )
    };
    Fixture::new(&[
        ("a.tfstate", &state("aaa")),
        ("b.tfstate", &state("bbb")),
        ("notes.txt", "serial=2\nguess=hunter3\n"),
    ])
}

#[test]
fn a_false_expectation_says_what_was_found_and_what_was_expected() {
    let fixture = fixture();
    for (expectation, message) in [
        (
            r#"state("a.tfstate").serial == 3"#,
            "serial in a.tfstate: found 2, expected 3.",
        ),
        (
            r#"3 <= state("a.tfstate").serial"#,
            "serial in a.tfstate: found 2, expected at least 3.",
        ),
        (
            r#"state("a.tfstate").lineage == state("b.tfstate").lineage"#,
            r#"lineage in a.tfstate: found "aaa", expected "bbb" (lineage in b.tfstate)."#,
        ),
        (
            r#"keyvalues(file("notes.txt")).serial == 2"#,
            r#"serial in notes.txt: found "2", expected the number 2."#,
        ),
        (
            r#"length(lines(file("notes.txt"))) > 2"#,
            "the number of items in notes.txt: found 2, expected more than 2.",
        ),
        (
            r#"true && !(state("a.tfstate").serial < 3)"#,
            "serial in a.tfstate: found 2, expected at least 3.",
        ),
        (
            r#"state("a.tfstate").serial == 3 || state("a.tfstate").serial == 4"#,
            "serial in a.tfstate: found 2, expected 3 or 4.",
        ),
        (
            r#"alltrue([for f in ["a", "b"] : startswith(state("${f}.tfstate").lineage, "a")])"#,
            r#"lineage in b.tfstate: found "bbb", expected text that starts with "a"."#,
        ),
        (
            r#"fileexists("note.txt")"#,
            "note.txt does not exist. The nearest is notes.txt.",
        ),
        (
            r#"!fileexists("notes.txt")"#,
            "notes.txt exists, and should not.",
        ),
        (r#"locked("a.tfstate")"#, "a.tfstate is not locked."),
        (
            r#"can(tonumber(state("a.tfstate").lineage))"#,
            r#"lineage in a.tfstate: found "aaa", expected a number."#,
        ),
        (
            r#"state("a.tfstate").serial"#,
            "serial in a.tfstate: found 2, expected a bool.",
        ),
    ] {
        assert_eq!(fixture.failure(expectation), message);
    }
}

#[test]
fn what_is_missing_is_neither_equal_nor_different() {
    let fixture = fixture();
    for operator in ["==", "!="] {
        let typo =
            format!(r#"state("a.tfstate").raw.linage {operator} state("b.tfstate").raw.linage"#);
        assert_eq!(
            fixture.failure(&typo),
            "a.tfstate has no `linage`. The nearest is `lineage`."
        );
        assert_eq!(
            fixture.failure(&format!(r#"file("x") {operator} file("y")"#)),
            "x does not exist."
        );
    }
}

#[test]
fn no_message_shows_a_secret() {
    let fixture = fixture();
    let secret = r#"state("a.tfstate").outputs.password"#;
    for expectation in [
        format!(r#"keyvalues(file("notes.txt")).guess == {secret}"#),
        format!(r#"upper("<${{{secret}}}>") == """#),
        format!(r#"strcontains(file("notes.txt"), {secret})"#),
        format!(r#"join("", split("", {secret})) == """#),
        r#"jsonencode(state("a.tfstate")) == """#.to_owned(),
        r#"state("a.tfstate").outputs == {}"#.to_owned(),
    ] {
        let message = fixture.failure(&expectation);
        assert!(
            message.contains("sensitive") && !message.to_lowercase().contains("hunter"),
            "{message}"
        );
    }
    let advice = Expression::template(&format!("It is ${{{secret}}}."), &Names::default()).unwrap();
    assert_eq!(advice.prose(&fixture).unwrap(), "It is (sensitive).");
}

#[test]
fn operators_and_the_grader_s_own_functions_convert_no_types() {
    let fixture = fixture();
    assert_eq!(
        fixture.failure(r#""1" + 1 == 2"#),
        r#"Found "1", expected a number."#
    );
    assert_eq!(
        fixture.failure(r#"matches(1, "1")"#),
        "Found 1, expected a string."
    );
    assert_eq!(
        fixture
            .eval(r#"["${1}", "${1}${true}", "$${x}"]"#)
            .unwrap()
            .to_json(),
        r#"[1,"1true","${x}"]"#
    );
}

#[test]
fn the_side_that_does_not_decide_is_not_evaluated() {
    let value = fixture()
        .eval("[false && 1 / 0 > 0,\n true || 1 / 0 > 0,\n true ? 1 : 1 / 0]")
        .unwrap();
    assert_eq!(value.to_json(), "[false,true,1]");
}

#[test]
fn runaway_work_ends_and_try_cannot_hide_it() {
    let many = format!("split(\"\", \"{}\")", "x".repeat(200));
    let loops =
        format!("[for all in [{many}] : [for a in all : [for b in all : [for c in all : 1]]]]");
    assert!(matches!(
        fixture().eval(&format!("try({loops}, 0)")),
        Err(Fault::OverLimit(_))
    ));
}

#[test]
fn only_an_author_can_name_the_lab_s_files() {
    let fixture = Fixture::new(&[("answer.txt", "42"), ("pointer.txt", "lab:answer.txt")]);
    assert_eq!(
        fixture.eval(r#"file("lab:${"answer"}.txt")"#).unwrap(),
        "42".into()
    );
    assert!(
        fixture
            .failure(r#"file(file("pointer.txt")) == "42""#)
            .starts_with("lab:answer.txt does not exist")
    );
}

#[test]
fn a_loop_reads_and_parses_a_file_once() {
    let items = Vec::from_iter((0..5000).map(|n| format!("{n:0>100}")));
    let fixture = Fixture::new(&[("a.json", &serde_json::to_string(&items).unwrap())]);
    // Each further reading would count against the budget of steps, which is far too small for all.
    let all = r#"jsondecode(file("a.json"))"#;
    let read = fixture.eval(&format!(
        "alltrue([for n, item in {all} : {all}[n] == item])"
    ));
    assert_eq!(read.unwrap(), true.into());
}

#[test]
fn a_loop_keeps_equal_values_with_other_marks_apart() {
    let secret = r#"state("a.tfstate").outputs.password"#;
    let maps = format!(r#"[for it in ["hunter2", {secret}] : lookup({{}}, "a", it)]"#);
    assert_eq!(
        fixture().eval(&maps).unwrap().show(),
        r#"["hunter2", (sensitive)]"#
    );
}

#[test]
fn null_can_be_looked_for() {
    let found = fixture()
        .eval(r#"[contains([null], null), contains([""], null), index(["", null], null)]"#);
    assert_eq!(found.unwrap().to_json(), "[true,false,1]");
}
