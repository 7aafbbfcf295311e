//! Seeded properties: no bytes make a reader, the evaluator or the loader panic, and a submission's
//! bytes are never the grader's fault.

use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::base::Fault;
use crate::expr::{Expression, Names};
use crate::testing::{Fixture, seeded};

const STATE: &str = r#"{"version": 4, "serial": 1, "lineage": "a", "outputs": {"o": {"value": [1], "sensitive": true}},
 "resources": [{"mode": "managed", "module": "module.m", "type": "t", "name": "n", "instances": [{"index_key": 0,
 "attributes": {"a": "é"}, "sensitive_attributes": [[{"type": "get_attr", "value": "a"}]]}]}]}"#;
const HCL: &str = "terraform {\n backend \"s3\" {}\n}\nresource \"t\" \"n\" {\n a = [1, -2e3, { b = \"x${y.z[0]}\" }]\n \
                   c = <<-E\n  %{ if d ~}é%{ endif }\n  E\n}\n";
const JSON_CONFIG: &str =
    r#"{"resource": {"t": [{"n": {"a": 1, "provisioner": {"p": {}}}}]}, "terraform": {}}"#;
const SAVED: &str = "\x1b[31m│\x1b[0m Error: \"a\r\nb\" [c\n{\"@message\": \"m\", \"diagnostic\": {}}\nk＝v\n*.tf\n!/a/**/\\\n";
const EXPRESSION: &str = r#"[for k, v in { a = [1, -2.5e1], "é" = null } : try(v[*][0] % 0, substr("${k}%{ for x in [1] ~} ${x}%{ endfor }", -9, 1e18)) if !can(regex(k, k))] != max([1]...) || one([]) ? keyvalues("a=b").a : split("", "ab")[9]"#;

/// What tends to trip a parser, separated by `|`.
const PIECES: &str = "{|}|[|]|(|)|\"|'|\\|\n|\r|\0|${|%{|~|<<E\n|é|\u{feff}|\x1b[|,|.|-|*|!|/|=|null|\
    9223372036854775808|18446744073709551616|1e999|\\u| ";

/// Noise alone would stop at a parser's first byte, so most cases are a real sample with a few changes.
fn damaged(sample: &'static str) -> impl Strategy<Value = Vec<u8>> {
    let insertion = prop_oneof![
        4 => select(Vec::from_iter(PIECES.split('|'))).prop_map(|piece| piece.as_bytes().to_vec()),
        1 => prop::collection::vec(any::<u8>(), 0..3),
    ];
    let changed = prop::collection::vec((any::<Index>(), 0..6_usize, insertion), 1..4).prop_map(
        move |changes| {
            let mut bytes = sample.as_bytes().to_vec();
            for (at, cut, insertion) in changes {
                let at = at.index(bytes.len());
                bytes.splice(at..(at + cut).min(bytes.len()), insertion);
            }
            bytes
        },
    );
    prop_oneof![5 => changed, 1 => prop::collection::vec(any::<u8>(), 0..200)]
}

#[test]
fn readers_take_any_bytes() {
    for (file, sample, reader) in [
        ("s", STATE, r#"state("s")"#),
        ("s", STATE, r#"jsondecode(file("s"))"#),
        ("a.tf", HCL, r#"config(".")"#),
        ("a.tf.json", JSON_CONFIG, r#"config(".")"#),
        (
            "s",
            SAVED,
            r#"[transcript("s"), lines(file("s")), keyvalues(file("s"))]"#,
        ),
        (
            ".gitignore",
            SAVED,
            r#"[gitignored("a/b.tf"), gitignorerule("a/b.tf")]"#,
        ),
    ] {
        let fixture = Fixture::new(&[(file, sample)]);
        assert!(fixture.eval(reader).is_ok(), "{reader}");
        proptest!(seeded(600), |(bytes in damaged(sample))| {
            fixture.write(file, bytes);
            let read = fixture.eval(reader).map(|value| value.show());
            prop_assert!(!matches!(read, Err(Fault::Grader(_))), "{read:?}");
        });
    }
}

#[test]
fn the_evaluator_takes_any_bytes() {
    let fixture = Fixture::new(&[]);
    assert!(Expression::parse(EXPRESSION, &Names::default()).is_ok());
    proptest!(seeded(3000), |(bytes in damaged(EXPRESSION))| {
        let source = String::from_utf8_lossy(&bytes);
        for parsed in [Expression::parse(&source, &Names::default()), Expression::template(&source, &Names::default())] {
            match parsed {
                Ok(expression) => if let Err(fault @ Fault::Grader(_)) = expression.expect(&fixture) {
                    prop_assert!(fault.to_string().contains("bad regular expression"));
                },
                Err(errors) => prop_assert!(!errors.is_empty() && errors.iter().all(|error| error.span.end <= source.len())),
            }
        }
    });
}

#[test]
fn a_damaged_lab_loads_or_says_where_it_is_wrong() {
    const LAB: &str = "format = 1\ntitle = \"é ${f}\"\nfacts.f = '''\n1'''\n[step.s]\ntitle = \"\\u00e9\"\nneeds = []\n\
        [step.s.check.a]\nuse = 'has-line'\nwith = { file = 'a', line = 'b' }\ndo = [{ plan = [], as = 'p' }, { let.x = 'p.clean' }]\n\
        [step.s.check.b]\ntitle = 't'\nfrom = 's.a'\nexpect = [{ that = 'x' }]\n";
    let fixture = Fixture::new(&[("lab.toml", LAB)]);
    let load = || crate::testing::load_lab(fixture.path());
    assert!(load().is_ok());
    proptest!(seeded(1000), |(bytes in damaged(LAB))| {
        fixture.write("lab.toml", bytes);
        if let Err(invalid) = load() {
            prop_assert!(invalid.to_string().contains("lab.toml"), "{invalid}");
        }
    });
}
