//! Seeded properties: no bytes make a reader, the evaluator or the loader panic, and a submission's
//! bytes are never the grader's fault.

use std::path::Path;

use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::base::Fault;
use crate::expr::{Expression, Names};
use crate::fuzzing;
use crate::testing::{Fixture, seeded};

const EXPRESSION: &str = r#"[for k, v in { a = [1, -2.5e1], "é" = null } : try(v[*][0] % 0, substr("${k}%{ for x in [1] ~} ${x}%{ endfor }", -9, 1e18)) if !can(regex(k, k))] != max([1]...) || one([]) ? keyvalues("a=b").a : split("", "ab")[9]"#;

/// What tends to trip a parser, separated by `|`.
const PIECES: &str = "{|}|[|]|(|)|\"|'|\\|\n|\r|\0|${|%{|~|<<E\n|é|\u{feff}|\x1b[|,|.|-|*|!|/|=|null|\
    9223372036854775808|18446744073709551616|1e999|\\u| ";

/// Noise alone would stop at a parser's first byte, so most cases are a real sample with a few changes.
fn damaged(sample: impl Into<Vec<u8>>) -> impl Strategy<Value = Vec<u8>> {
    let sample: Vec<u8> = sample.into();
    let insertion = prop_oneof![
        4 => select(Vec::from_iter(PIECES.split('|'))).prop_map(|piece| piece.as_bytes().to_vec()),
        1 => prop::collection::vec(any::<u8>(), 0..3),
    ];
    let changed = prop::collection::vec((any::<Index>(), 0..6_usize, insertion), 1..4).prop_map(
        move |changes| {
            let mut bytes = sample.clone();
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
    let list = |folder: &Path| folder.read_dir().unwrap().map(|it| it.unwrap().path());
    for folder in list(&Path::new(env!("CARGO_MANIFEST_DIR")).join("fuzz/seeds")) {
        let kind = folder.file_name().unwrap().to_str().unwrap();
        for seed in list(&folder) {
            let sample = std::fs::read(&seed).unwrap();
            assert!(fuzzing::read(kind, &sample), "{seed:?}");
            proptest!(seeded(200), |(bytes in damaged(sample))| { fuzzing::read(kind, &bytes); });
        }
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
