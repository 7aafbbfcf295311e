//! The ways in which work may be meant to be applied: which root module, and with which values.

use std::collections::BTreeMap;

use crate::files::{Folder, RelPath};
use crate::lab::Build;
use crate::terraform::{
    Configurations, VariableFile, VariableFileKind, VariableType, config, texts_in_validations,
};
use crate::value::Value;

/// Each may cost an apply.
pub const MOST_READINGS: usize = 8;
/// How many of the lab's values for one variable are tried because a check fails.
const MOST_ROUNDS: usize = 3;

/// One root module, with one of its files of values or with none.
#[derive(Clone, PartialEq)]
pub struct Reading {
    pub root: RelPath,
    /// False if no root module holds what the lab is about.
    pub has_work: bool,
    /// By the name of the variable, the values to try in turn.
    pub variables: BTreeMap<String, Vec<CandidateValue>>,
    /// Which of the lab's values is tried first.
    round: usize,
}

#[derive(Debug, Clone, PartialEq)]
pub enum CandidateValue {
    /// What the engine finds by itself.
    Own,
    FromFile(Value, RelPath),
    /// The work's own, where it leaves out something personal. It is no more certain than a guess.
    Empty(Value),
    Guessed(Value),
}

impl CandidateValue {
    pub fn is_uncertain(&self) -> bool {
        matches!(self, Self::Empty(_) | Self::Guessed(_))
    }
}

/// For each variable of a reading, the index of a candidate.
pub type Picks = Vec<usize>;

impl Reading {
    /// The likeliest first. There is at least one, and at most one more than `MOST_READINGS`.
    pub fn all(work: &Folder, build: &Build) -> Vec<Self> {
        let configurations = Configurations::of(work);
        let mut all: Vec<Self> = Vec::new();
        for root in configurations.roots_that_hold(&build.root) {
            let config = config::in_folder(work, root).unwrap_or_default();
            let declared = config.of_kind("variable").map(|it| DeclaredVariable {
                name: it.label(),
                kind: VariableType::of(it),
                default: it.attr("default"),
                allowed: texts_in_validations(it),
            });
            let is_open =
                |it: &DeclaredVariable<'_>| build.given.iter().all(|(name, _)| name != it.name);
            let declared = Vec::from_iter(declared.filter(is_open));
            let files = VariableFile::all_for(work, root, &configurations);
            for chosen in choices_among(&files) {
                let candidates = |it: &DeclaredVariable<'_>| {
                    (it.name.to_owned(), it.candidates(&files, chosen, build))
                };
                let reading = Self {
                    root: root.clone(),
                    has_work: true,
                    variables: declared.iter().map(candidates).collect(),
                    round: 0,
                };
                if !all.iter().any(|other| other.starts_as(&reading)) {
                    all.push(reading);
                }
                if all.len() > MOST_READINGS {
                    return all;
                }
            }
        }
        if all.is_empty() {
            let root = configurations
                .roots()
                .first()
                .copied()
                .cloned()
                .unwrap_or_default();
            all.push(Self {
                root,
                has_work: false,
                variables: BTreeMap::new(),
                round: 0,
            });
        }
        all
    }

    fn starts_as(&self, other: &Self) -> bool {
        let (own, theirs) = (self.first_picks(), other.first_picks());
        self.root == other.root && self.picked(&own).eq(other.picked(&theirs))
    }

    pub fn first_picks(&self) -> Picks {
        let pick = |candidates: &Vec<CandidateValue>| match candidates[0].is_uncertain() {
            true => self.round.min(candidates.len() - 1),
            false => 0,
        };
        self.variables.values().map(pick).collect()
    }

    pub fn picked<'s>(
        &'s self,
        picks: &'s Picks,
    ) -> impl Iterator<Item = (&'s str, &'s CandidateValue)> {
        self.variables
            .iter()
            .zip(picks)
            .map(|((name, candidates), pick)| (name.as_str(), &candidates[*pick]))
    }

    /// The same with the next guess for each variable, if there is any.
    pub fn next_round(&self) -> Option<Self> {
        let next = Self {
            round: self.round + 1,
            ..self.clone()
        };
        (next.round < MOST_ROUNDS && next.first_picks() != self.first_picks()).then_some(next)
    }
}

/// The files that the learner may have given to `-var-file`, or copied. `None` stands for no file.
fn choices_among(files: &[VariableFile]) -> Vec<Option<&VariableFile>> {
    let of_kind = |kind| files.iter().filter(move |it| it.kind == kind).map(Some);
    let mut choices = Vec::from_iter(of_kind(VariableFileKind::Committed));
    // Beside a file that loads by itself, an example is only what that was made from.
    match of_kind(VariableFileKind::Automatic).next() {
        Some(_) => choices.insert(0, None),
        None => choices.extend(of_kind(VariableFileKind::Example).chain([None])),
    }
    choices
}

struct DeclaredVariable<'c> {
    name: &'c str,
    kind: VariableType,
    default: Option<Value>,
    /// Texts that its validations name, which may be all that it takes.
    allowed: Vec<Value>,
}

impl DeclaredVariable<'_> {
    /// There is at least one.
    fn candidates(
        &self,
        files: &[VariableFile],
        chosen: Option<&VariableFile>,
        build: &Build,
    ) -> Vec<CandidateValue> {
        let has_it = |file: &&VariableFile| file.values.contains_key(self.name);
        let first = files.iter().find(has_it);
        let file = match first {
            Some(file) if file.kind == VariableFileKind::Automatic => first,
            _ if self.default.is_some() => chosen.filter(has_it),
            _ => chosen.filter(has_it).or(first),
        };
        let allowed = self.allowed.iter().filter(|it| self.kind.fits(it)).cloned();
        let guesses = guesses(self.name, &self.kind, build)
            .into_iter()
            .chain(allowed)
            .map(CandidateValue::Guessed);
        let Some(own) = file
            .map(|it| &it.values[self.name])
            .or(self.default.as_ref())
        else {
            return guesses.collect();
        };
        let is_personal = build
            .personal
            .as_ref()
            .is_some_and(|it| it.is_match(self.name));
        let is_example = file.is_some_and(|it| it.kind == VariableFileKind::Example);
        let is_placeholder = build.placeholder.as_ref().is_some_and(|it| {
            own.leaves()
                .iter()
                .flat_map(Value::str)
                .any(|text| it.is_match(text))
        });
        let mut candidates = vec![match file {
            _ if is_personal
                && (own.is_null() || own.is_empty_collection() || *own == "".into()) =>
            {
                CandidateValue::Empty(own.clone())
            }
            Some(file) if file.kind != VariableFileKind::Automatic => {
                CandidateValue::FromFile(own.clone(), file.path.clone())
            }
            _ => CandidateValue::Own,
        }];
        if is_example && self.default.is_some() {
            candidates.push(CandidateValue::Own);
        }
        if is_personal || is_example || is_placeholder {
            candidates.extend(guesses);
        }
        candidates
    }
}

/// The lab's values that fit the name and the type, or else plain ones. There is at least one.
fn guesses(name: &str, kind: &VariableType, build: &Build) -> Vec<Value> {
    let named = build
        .variables
        .iter()
        .filter(|(names, _)| names.is_match(name));
    let mut guesses = Vec::from_iter(
        named
            .flat_map(|(_, values)| values)
            .filter(|it| kind.fits(it))
            .cloned(),
    );
    let of = |name: &str, kind: &VariableType| self::guesses(name, kind, build).into_iter();
    match kind {
        VariableType::List(item) => guesses.extend(of(name, item).map(|it| Value::from_iter([it]))),
        _ if !guesses.is_empty() => {}
        VariableType::Text => guesses.push("example".into()),
        VariableType::Any => guesses.extend([
            "example".into(),
            2.into(),
            true.into(),
            Value::from_iter(["example"]),
        ]),
        VariableType::Number => guesses.extend([2.into(), 1.into()]),
        VariableType::Bool => guesses.extend([true.into(), false.into()]),
        VariableType::Map(item) => {
            guesses.extend(of(name, item).map(|it| Value::map([("example", it)])))
        }
        VariableType::Object(fields) => guesses.push(Value::map(
            fields
                .iter()
                .map(|(name, kind)| (name, of(name, kind).next().into())),
        )),
    }
    guesses
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::join;
    use crate::testing::{Fixture, lab_with};

    /// Each reading, with the candidates of `a`, which has a default, and then those of `b`.
    fn readings(b: &str, files: &[(&str, &str)]) -> Vec<String> {
        let code = format!("variable \"a\" {{ default = 0 }}\nvariable \"b\" {{ type = {b} }}");
        let work = Fixture::new(&[&[("net/main.tf", &*code)], files].concat());
        let lab = lab_with(
            "step.s.check.c = { title = 'C', expect = 'true' }\nbuild.variables = { '^b|size' = [7, 'x', ['y', 'z']] }",
        );
        let shown = |candidate: &CandidateValue| match candidate {
            CandidateValue::Own => "own".to_owned(),
            CandidateValue::FromFile(value, _) | CandidateValue::Empty(value) => value.to_json(),
            CandidateValue::Guessed(value) => format!("{}?", value.to_json()),
        };
        let all = Reading::all(&work.folder(), &lab.build.unwrap());
        Vec::from_iter(all.iter().map(|it| {
            join(
                it.variables
                    .values()
                    .map(|all| join(all.iter().map(shown), " ")),
                "; ",
            )
        }))
    }

    #[test]
    fn the_work_s_own_values_come_first() {
        let (automatic, both) = (("net/terraform.tfvars", "b = 1"), "a = 2\nb = 2");
        assert_eq!(
            readings("number", &[automatic, ("net/x.tfvars.example", both)]),
            ["own; own"]
        );
        assert_eq!(
            readings("number", &[automatic, ("net/x.tfvars", both)]),
            ["own; own", "2; own"]
        );
        assert_eq!(
            readings(
                "number",
                &[("envs/x.tfvars", "b = 3"), ("net/y.tfvars", "")]
            ),
            ["own; 3"]
        );
        assert_eq!(
            readings("number", &[("net/x.tfvars.example", "b = 4")]),
            ["own; 4 7?"]
        );
        assert_eq!(
            readings(
                "number",
                &[
                    ("other/main.tf", "provider \"x\" {}"),
                    ("other/x.tfvars", both),
                    ("net/p.tf", "terraform {\n backend \"s3\" {}\n}")
                ]
            ),
            ["own; 7?", ""]
        );
    }

    #[test]
    fn a_guess_fits_the_name_and_the_type() {
        for (kind, wanted) in [
            ("string", r#""x"?"#),
            ("bool", "true? false?"),
            ("set(string)", r#"["y","z"]? ["x"]?"#),
            ("map(number)", r#"{"example":7}?"#),
            (
                "object({ size = number, on = bool, note = optional(string) })",
                r#"{"on":true,"size":7}?"#,
            ),
        ] {
            assert_eq!(readings(kind, &[]), [format!("own; {wanted}")]);
        }
    }
}
