//! The evaluator against `tofu console`, on generated expressions.
//!
//! Operators get operands of the right type, because they convert none here.

use std::fmt::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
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
            &[
                "0",
                "1",
                "2",
                "3",
                "7",
                "-1",
                "-4",
                "2.5",
                "10",
                "0.1",
                "1234567890123456789",
                "-98765432109876543210987",
            ],
            &[
                "<N> + <N>",
                "<N> - <N>",
                "<N> * <N>",
                "(<N>) / 4",
                "(<N>) / 3",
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
                r#""e\u0301""#,
                r#""\u0301""#,
                r#""\u00e9""#,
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
                "[for k, v in toset(<L>) : k]",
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

/// What OpenTofu makes of each: its JSON, or `failed`.
fn engine_answers(world: &World, sources: &[String]) -> Vec<String> {
    let all = String::from_iter(sources.iter().map(|it| caught(it) + ",\n"));
    world.write("main.tf", format!("locals {{\n all = [\n{all} ]\n}}\n"));
    let console = duct::cmd!(binary_of(TOFU), "console")
        .dir(world.work())
        .full_env([("CHECKPOINT_DISABLE", "1")]);
    let encoded = console
        .stdin_bytes("base64encode(jsonencode(local.all))")
        .read()
        .unwrap();
    let json = BASE64_STANDARD.decode(encoded.trim_matches('"')).unwrap();
    serde_json::from_slice(&json).unwrap()
}

fn caught(source: &str) -> String {
    format!("try(jsonencode({source}), \"failed\")")
}

/// `UNSEEN(text)` in a source is a text that the grader takes for the work's, and does not check when it
/// loads. Gives the share of the sources that have a value.
fn assert_as_the_engine(sources: &[String]) -> f64 {
    let world = World::empty();
    let unseen = regex::regex!(r#"UNSEEN\(("(?:[^"\\]|\\.)*")\)"#);
    let spelled = |how| {
        Vec::from_iter(
            sources
                .iter()
                .map(|it| unseen.replace(it, how).into_owned()),
        )
    };
    let wanted = engine_answers(&world, &spelled("$1"));
    let mut given: Vec<String> = Vec::new();
    for some in spelled("origin($1, \"f\")").chunks(250) {
        let list = format!(
            "[{}]",
            String::from_iter(some.iter().map(|it| caught(it) + ","))
        );
        given.extend(
            serde_json::from_str::<Vec<_>>(&world.says(0, &["eval", &list, "../work"])).unwrap(),
        );
    }
    assert_eq!([wanted.len(), given.len()], [sources.len(); 2]);
    let mut wrong = String::new();
    for ((source, wanted), given) in sources.iter().zip(&wanted).zip(given) {
        // OpenTofu keeps the sign of a zero.
        if *wanted != given && regex::regex!(r"-0([,}\]]|$)").replace_all(wanted, "0$1") != given {
            writeln!(wrong, "{source}\n  gives {given}\n  and not {wanted}").unwrap();
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
    wanted.iter().filter(|it| *it != "failed").count() as f64 / sources.len() as f64
}

fn drawn<S: Strategy<Value = String>>(strategy: S) -> Vec<String> {
    let mut runner = TestRunner::deterministic();
    Vec::from_iter((0..CASES).map(|_| strategy.new_tree(&mut runner).unwrap().current()))
}

#[test]
fn expressions_mean_what_they_mean_in_opentofu() {
    let any = Union::new("NBSLM".chars().map(|kind| expression(kind, 3)));
    assert_eq!(assert_as_the_engine(&drawn(any)), 1.0);
}

#[test]
fn regular_expressions_mean_what_they_mean_in_opentofu() {
    let parts = r"a b A é - ] [ [^ ( ) (?: (?i) (?s) (?m) (?U) (?-i) (?P<n> (?P<n>a) | * + ? {2} {,2} {1,} {0} {01} {600} { } ^ $ .
        \b \B \w \W \d \s \S \Q \E \101 \x41 \x{D800} \pL \PL \p{^Greek} [:alpha:] [a-c] [^a] && ~~ \. \- \< \z \A \n \1 (a) (b*) [\w-.]";
    let pattern = proptest::collection::vec(select(Vec::from_iter(parts.split_whitespace())), 1..6);
    let texts = select(
        &[
            "ab A-é]",
            "aab\\n{2}.b",
            "",
            "été a1_&~<",
            "[a]^b\\u00a0aA٣ſ",
        ][..],
    );
    let call = (pattern, texts, any::<bool>()).prop_map(|(parts, text, replaces)| {
        let pattern = parts
            .concat()
            .replace('\\', "\\\\")
            .replace("${", "\\u0024{");
        match replaces {
            true => format!(r#"replace("{text}", UNSEEN("/{pattern}/"), "<$1 $n $0 $01 $1x $>")"#),
            false => format!(r#"regexall(UNSEEN("{pattern}"), "{text}")"#),
        }
    });
    assert!(assert_as_the_engine(&drawn(call)) > 0.4);
}

#[test]
fn every_function_takes_nulls_and_odd_values_as_opentofu_does() {
    let values = r#"null "" "a" "12" 1 -1 0 2.5 true [] [null] ["a",null] [1,"a"] [2,10] {} {a=null} 12345678901234567890123"#;
    let values = Vec::from_iter(values.split(' '));
    let of_one = "length keys values merge one concat flatten distinct sort reverse alltrue anytrue toset setunion
        tonumber tostring jsondecode jsonencode yamldecode base64decode sha256 coalesce range min max sum abs lower
        upper trimspace basename dirname format floor ceil signum compact chomp strrev tobool tolist base64encode cidrnetmask";
    let of_two = "contains lookup concat index zipmap setunion setintersection setsubtract parseint range min
        strcontains startswith endswith trimprefix trimsuffix split join cidrhost trim element chunklist";
    let mut calls = Vec::new();
    for a in &values {
        calls.extend(of_one.split_whitespace().map(|name| format!("{name}({a})")));
        for b in &values {
            calls.extend(
                of_two
                    .split_whitespace()
                    .map(|name| format!("{name}({a}, {b})")),
            );
            calls.push(format!("substr(\"abc\", {a}, {b})"));
            calls.push(format!("slice([1, 2], {a}, {b})"));
            calls.push(format!("replace(\"a12\", {a}, {b})"));
            calls.push(format!("range(1, {a}, {b})"));
        }
        let verbs = "s q v #v t d #x e f g 5v 05d .2f +.3g -6s 08.1E .0d";
        calls.extend(
            verbs
                .split(' ')
                .map(|verb| format!("format(\"%{verb}\", {a})")),
        );
    }
    // Only the grader can look for null.
    calls.retain(|it| !regex::regex!(r"^(contains|index)\(.*, null\)$").is_match(it));
    assert!(assert_as_the_engine(&calls) > 0.1);
}

#[test]
fn numbers_have_the_digits_that_they_have_in_opentofu() {
    let numbers = "0.1 0.3 3 -2.5 1e21 1e-7 1e200 1234567890123456789 9223372036854775807 -9223372036854775808 18446744073709551617";
    let mut sources = Vec::new();
    for a in numbers.split(' ') {
        for b in numbers.split(' ') {
            let operators = ["+", "-", "*", "/", "%", "<", "=="];
            sources.extend(operators.map(|operator| format!("({a}) {operator} ({b})")));
        }
        sources.push(format!(
            r#"[tostring({a}), tonumber("{a}"), yamldecode("{a}"), abs({a})]"#
        ));
        sources.push(format!(r#"jsondecode("[1, \"2.5\\\"3\", {a}, -4, {a}]")"#));
        sources.push(format!(r#"format("%v %[1]e %[1]f %.2[1]g %.20[1]f", {a})"#));
    }
    assert!(assert_as_the_engine(&sources) > 0.95);
}

#[test]
fn rare_cases_come_out_as_in_opentofu() {
    let sources = r##"[merge(), merge(null, { a = 1 }, null), coalesce("", 1), anytrue([null, "true"])]
        [toset([[2], [1], [10]]), toset([null, true, false]), toset([{ a = "b" }, { a = "aa" }])]
        [[for k, v in setunion([3], [1]) : k], [for k, v in toset(["b"])[*] : k], "%{ for k, v in toset(["b"]) }${k}%{ endfor }"]
        [{ "e\u0301" = 1 }["\u00e9"], jsondecode("[\"e\\u0301\"]"), sha256("${"e"}\u0301"), base64decode("ZcyB")]
        [upper("ßǆᾳᾀﬁı"), lower("İΣẞ"), length("\r\nक्षि"), substr("क्षि", 1, 1), base64decode("YR==")]
        [dirname("a\\b/c"), dirname("/../../a/b"), dirname("/../b"), parseint("Zz", 62), parseint("-Z", 36)]
        [cidrhost("010.0.0.0/024", -1), cidrhost("fd00::/16", 12345678901234567890123)]
        [regex("(?P<x>a)|(?P<x>b)", "b"), regex("(a){0}b", "b"), regex("a(?i)*", "aa"), replace("a", "/(a)/", "$${1}x$$|")]
        regex("(a)(?P<x>b)", "ab")
        yamldecode("[1_000, 0o17, 017, 0x1F, -0x1F, 0b11, .5, +1, 1., y, Off, nULL, tRUE, ~, '1', !!str 1, !!int 1]")
        yamldecode("[2001-1-2, 2001-01-02t03:04:05.60+02:00, 2001-01-02T03:04:05, 2001-01-02 3:4:5.5, 2001-02-30]")
        yamldecode("a: &x {b: 1, c: 1}\nd: {b: 0, <<: *x, c: 2}\nyes: |-\n  true\n1.50:")
        yamldecode("# nothing")
        yamldecode("a: 1\n---\nb: 2")
        yamldecode("a: !Ref b")
        yamldecode("a: &x [*x]")"##;
    let sources = Vec::from_iter(sources.lines().map(str::to_owned));
    assert_eq!(assert_as_the_engine(&sources), 11.0 / 16.0);
}

#[test]
fn networks_and_regrouped_lists_come_out_as_in_opentofu() {
    let mut sources = Vec::new();
    let networks =
        "10.1.2.3/16 10.1.2.0/24 010.0.0.0/8 128.0.0.0/1 10.1.2.3/32 fd00:1::/56 10.1.2.3 x";
    for a in networks.split(' ') {
        sources.push(format!(r#"cidrnetmask("{a}")"#));
        sources.extend(
            networks
                .split(' ')
                .map(|b| format!(r#"cidrcontains("{a}", "{b}")"#)),
        );
        for numbers in ["8, 2", "4, 15", "4, 16", "1, 1", "9, 3", "17, 1"] {
            sources.push(format!(r#"cidrsubnet("{a}", {numbers})"#));
            sources.push(format!(r#"cidrsubnets("{a}", {numbers}, 2)"#));
        }
    }
    let lists = r#"[setproduct([1, 2], ["a", 3], [true]), setproduct([], [1]), coalescelist([], [1], [2])]
        [transpose({ a = ["x", 1], b = ["x"], c = [] }), matchkeys([1, 2, 3], ["a", "b", "a"], ["a"])]
        [floor(-0.5), ceil(-1.5), floor(1e30 + 0.5), ceil(2), chunklist([1, 2, 3], 2), element([1, 2, 3], 7)]
        coalescelist([], [])
        matchkeys([1], [], [])"#;
    sources.extend(lists.lines().map(str::to_owned));
    assert!(assert_as_the_engine(&sources) > 0.3);
}
