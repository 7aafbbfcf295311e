//! The evaluator against `tofu console`, on generated expressions.
//!
//! They are well typed, because the check language does not convert types as OpenTofu does.

use std::fmt::Write;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::{Union, ValueTree};
use proptest::test_runner::TestRunner;

use crate::support::{TOFU, World, binary_of};

const CASES: usize = 1500;

/// The forms of each type. In a form, `<N>`, `<B>`, `<S>`, `<L>` and `<M>` stand for a number, a bool, a
/// string, a list of strings and a map of numbers.
fn forms(kind: char) -> (&'static [&'static str], &'static [&'static str]) {
    match kind {
        'N' => (
            &["0", "1", "2", "3", "7", "-1", "-4", "2.5", "10"],
            &[
                "<N> + <N>",
                "<N> - <N>",
                "<N> * <N>",
                "(<N>) / 4",
                "-(<N>)",
                "(<N>)",
                "length(<S>) % 3",
                "-7 % 3",
                "length(<S>)",
                "length(<L>)",
                "length(<M>)",
                "min(<N>, <N>)",
                "max([<N>, <N>, <N>]...)",
                "sum([<N>, <N>])",
                "(<B> ? <N> : <N>)",
                "try(tonumber(<S>), -9)",
                "lookup(<M>, <S>, <N>)",
                "try(<M>[<S>], <M>.a, -9)",
                "try(sum(values(<M>)), -9)",
                "abs(<N>)",
                "try(index(<L>, <S>), -9)",
                "coalesce(null, <N>, <N>)",
            ],
        ),
        'B' => (
            &["true", "false"],
            &[
                "<B> && <B>",
                "<B> || <B>",
                "!(<B>)",
                "(<B>) == (<B>)",
                "<N> < <N>",
                "<N> >= <N>",
                "<N> == <N>",
                "<S> != <S>",
                "strcontains(<S>, <S>)",
                "startswith(<S>, <S>)",
                "endswith(<S>, <S>)",
                "contains(<L>, <S>)",
                "can(<L>[1])",
                "alltrue([<B>, <B>])",
                "anytrue([for s in <L> : s == <S>])",
                "can(regex(\"^[a-z]+$\", <S>))",
                "(<N>) == <S>",
            ],
        ),
        'S' => (
            &[
                r#""""#,
                r#""a""#,
                r#""b""#,
                r#""a,b""#,
                r#"" Ab ""#,
                r#""12""#,
                r#""-0.5""#,
                r#""1e2""#,
                r#""straße""#,
                r#""日本""#,
                r#""<a>\n""#,
                r#""$${a}""#,
            ],
            &[
                "lower(<S>)",
                "upper(<S>)",
                "trimspace(<S>)",
                "join(<S>, <L>)",
                "replace(<S>, <S>, <S>)",
                "tostring(<B>)",
                r#"replace(<S>, "/([a-z])/", "<$1>")"#,
                "substr(<S>, 1, 2)",
                "substr(<S>, -2, -1)",
                "tostring(length(<S>) / 4)",
                r#""${<S>}-${length(<L>)}""#,
                r#""%{ if <B> }y%{ else ~} n%{ endif }""#,
                r#"" ${~<S>~} .""#,
                "(<B> ? <S> : <S>)",
                r#""%{ for i, s in <L> }${i}=${s};%{ endfor }""#,
                "try(<L>[0], <S>)",
                "jsonencode(<L>)",
                "jsonencode(<M>)",
                r#"try(regex("[a-z]+", <S>), "none")"#,
                r#"jsonencode(regexall("(a)|(b)", <S>))"#,
                "try(jsonencode(one(<L>)), \"many\")",
                r#"jsonencode(regexall("(?P<first>[a-z])(?P<rest>.*)", <S>))"#,
                "jsondecode(jsonencode(<S>))",
                "jsonencode({ for s in <L> : length(s) => s... })",
                "jsonencode([<M>, <M>][*].a)",
                "sha256(<S>)",
                r#"try(coalesce(<S>, <S>), "none")"#,
                r#"format("%s|%5s|%-4s|%.1s|%q|%%", <S>, <S>, <S>, <S>, <S>)"#,
                r#"format("%d %03d %+d %4x %X %o %b %.3d", [for n in range(8) : length(<S>) * 7 - 9]...)"#,
                r#"format("%f %.1f %07.2f %t", length(<S>), length(<L>) / 4 - 9, length(<M>) / 8 - 9, <B>)"#,
                r#"format("%[2]v %[1]v %v %v %#v", <S>, <L>, length(<S>) / 4, <S>)"#,
                r#"try(format("%d", length(<S>) / 2), format("%s"), format("", 1), "unfit")"#,
                r#"dirname(join("/", concat(<L>, [<S>, "..", <S>])))"#,
                "dirname(<S>)",
                r#"try(base64decode(["5pel5pys", "YQ==", "YQ", "/w==", "YW\nJj"][length(<S>) % 5]), "unfit")"#,
                r#"try(cidrhost("10.1.2.3/29", length(<S>) * 3 - 10), "outside")"#,
                r#"cidrhost("fd00:1::/56", length(<S>) * 300 - 700)"#,
                "yamldecode(jsonencode(<S>))",
                r#"jsonencode(yamldecode("a: &n ${length(<S>)}\nb:\n- *n\n- 1.5\n- x y\n- ~\nc: |\n  ${<B>}\nd: [yes, No, 'true', 0x1F, '']\n1: {}"))"#,
            ],
        ),
        'L' => (
            &[r#"["a"]"#, r#"["b", "a", "b"]"#, r#"["", "Z"]"#],
            &[
                "[<S>, <S>]",
                "split(<S>, <S>)",
                "concat(<L>, <L>)",
                "flatten([<L>, [<L>]])",
                "distinct(<L>)",
                "sort(<L>)",
                "keys(<M>)",
                "[for s in <L> : upper(s) if s != <S>]",
                "[for k, v in <M> : k if v > <N>]",
                r#"regexall("[a-z]", <S>)"#,
                "flatten([setunion(<L>, <L>)])",
                "flatten([setintersection(concat([\"a\"], <L>), concat([\"b\"], <L>))])",
                "flatten([setsubtract(concat([\"a\"], <L>), concat([\"b\"], <L>))])",
                "<S>[*]",
                "reverse(<L>)",
                "flatten([toset(<L>)])",
                "try(slice(<L>, 1, 2), [\"short\"])",
                "[{ n = <S> }, { n = <S> }].*.n",
            ],
        ),
        _ => (
            &["{ a = 1 }", "{ b = 2, a = 3 }"],
            &[
                "{ a = <N>, (<S>) = <N> }",
                "merge(<M>, <M>)",
                "zipmap([\"a\", <S>], [<N>, <N>])",
                "{ for k, v in <M> : k => v * 2 }",
                "merge({ a = 0 }, { for i, s in distinct(<L>) : s => i })",
                "jsondecode(jsonencode(<M>))",
            ],
        ),
    }
}

fn expression(kind: char, depth: u32) -> BoxedStrategy<String> {
    let (leaves, branches) = forms(kind);
    if depth == 0 {
        return select(leaves).prop_map(str::to_owned).boxed();
    }
    let hole = regex::Regex::new("<([NBSLM])>").unwrap();
    let branch = select(branches).prop_flat_map(move |form| {
        let kinds = hole
            .captures_iter(form)
            .map(|found| found[1].chars().next().unwrap());
        let fillings: Vec<_> = kinds.map(|kind| expression(kind, depth - 1)).collect();
        let texts: Vec<&str> = hole.split(form).collect();
        fillings.prop_map(move |fillings| {
            let fillings = fillings.iter().map(String::as_str).chain([""]);
            texts
                .iter()
                .zip(fillings)
                .flat_map(|(text, filling)| [*text, filling])
                .collect::<String>()
        })
    });
    prop_oneof![1 => expression(kind, 0), 4 => branch].boxed()
}

#[test]
fn expressions_mean_what_they_mean_in_opentofu() {
    let mut runner = TestRunner::deterministic();
    let any = Union::new("NBSLM".chars().map(|kind| expression(kind, 3)));
    let sources: Vec<String> = (0..CASES)
        .map(|_| any.new_tree(&mut runner).unwrap().current())
        .collect();

    let world = World::empty();
    let locals: String = sources
        .iter()
        .map(|source| format!("  jsonencode({source}),\n"))
        .collect();
    world.write("main.tf", format!("locals {{\n all = [\n{locals} ]\n}}\n"));
    let console = duct::cmd!(binary_of(TOFU), "console")
        .dir(world.work())
        .full_env([("CHECKPOINT_DISABLE", "1")]);
    let encoded = console
        .stdin_bytes("base64encode(jsonencode(local.all))")
        .read()
        .unwrap();
    let answers =
        base64::Engine::decode(&base64::prelude::BASE64_STANDARD, encoded.trim_matches('"'))
            .unwrap();
    assert_eq!(
        serde_json::from_slice::<Vec<String>>(&answers)
            .unwrap()
            .len(),
        CASES
    );
    world.write("answers.json", answers);

    let mut checks = "[facts]\nanswers = 'jsondecode(file(\"answers.json\"))'\n".to_owned();
    for (index, source) in sources.iter().enumerate() {
        // Compared as values, because OpenTofu keeps the sign of a zero.
        writeln!(
            checks,
            "[check.{index}]\nexpect = '''({source}) == jsondecode(answers[{index}])'''"
        )
        .unwrap();
    }
    let graded = world.try_checks(&checks);
    let checks = graded.checks();
    let wrong = checks
        .iter()
        .zip(&sources)
        .filter(|((_, check), _)| check["status"] != "passed");
    let wrong: Vec<String> = wrong
        .map(|((_, check), source)| format!("{source}\n  {}", check["message"]))
        .collect();
    assert!(
        checks.len() == CASES && wrong.is_empty(),
        "{}",
        wrong.join("\n")
    );
}
