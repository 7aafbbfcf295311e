//! Applies the work until that succeeds, or until it is clear whose fault it is that it does not.
//!
//! Each of the engine's errors has a line. If nothing that the grader chose can reach that line, the
//! fault is the work's. Otherwise the next candidate is tried.

use std::collections::BTreeSet;

use super::attempt::Attempt;
use super::outcome::Built;
use super::reading::{CandidateValue, Picks, Reading};
use super::supplied_files::SuppliedFile;
use crate::base::{Fault, Finding, Result, short_list, shorten};
use crate::lab::Build;
use crate::scenario::context::Context;
use crate::terraform::{EngineError, Flow, Influence};

const MOST_ATTEMPTS: usize = 12;

/// What an attempt's errors call for.
enum Remedy {
    None(Fault),
    Files(Vec<SuppliedFile>),
    /// Other values for the variables with these indices. The fault is for when none helps.
    Values(BTreeSet<usize>, Fault),
}

/// What may be behind a command's failure.
enum Suspect {
    Code,
    CodeOrValues,
}

struct BuildSearch<'a> {
    context: &'a Context<'a>,
    build: &'a Build,
    reading: &'a Reading,
    supplied: Vec<SuppliedFile>,
}

pub fn build(context: &Context<'_>, build: &Build, reading: &Reading) -> Result<Built> {
    if !reading.has_work {
        return Ok(Built::default());
    }
    if !reading.root.is_root() {
        context.note_adaptation(tr!(
            "{folder} was taken as the root module.",
            folder = reading.root.as_folder()
        ));
    }
    // So that what it notes can be told from what the checks do meanwhile.
    let part = context.part(context.journal);
    let search = BuildSearch {
        context: &part,
        build,
        reading,
        supplied: Vec::new(),
    };
    let built = search.run();
    context.absorb(&part);
    built.map_err(|fault| match fault {
        Fault::Wrong(finding) => Fault::OverLimit(finding),
        other => other,
    })
}

impl BuildSearch<'_> {
    fn run(mut self) -> Result<Built> {
        let (mut picks, mut pending) = (self.reading.first_picks(), Vec::new());
        let mut seen = BTreeSet::from([picks.clone()]);
        let mut attempts = 0;
        loop {
            attempts += 1;
            let mut attempt = Attempt::prepare(self.context, self.reading, &picks, &self.supplied)?;
            let fault = match self.try_out(&mut attempt) {
                None => {
                    attempt.report();
                    return attempt.built();
                }
                Some(Remedy::None(fault)) => fault,
                Some(Remedy::Files(_)) if attempts == MOST_ATTEMPTS => Fault::grader(tr!(
                    "The work reads more files that were not handed in than the grader supplies."
                )),
                Some(Remedy::Files(files)) => {
                    drop(attempt);
                    self.supplied.extend(files);
                    continue;
                }
                Some(Remedy::Values(suspects, fault)) => {
                    let others = suspects
                        .iter()
                        .rev()
                        .filter_map(|it| self.with_next(&picks, *it));
                    pending.extend(others.filter(|it| seen.insert(it.clone())));
                    match pending.pop() {
                        Some(next) if attempts < MOST_ATTEMPTS => {
                            drop(attempt);
                            picks = next;
                            continue;
                        }
                        _ => fault,
                    }
                }
            };
            return Err(attempt.give_up(fault));
        }
    }

    fn with_next(&self, picks: &Picks, variable: usize) -> Option<Picks> {
        let mut next = picks.clone();
        next[variable] += 1;
        (next[variable] < self.reading.variables.values().nth(variable)?.len()).then_some(next)
    }

    /// `None` if the work applies.
    fn try_out(&self, attempt: &mut Attempt<'_>) -> Option<Remedy> {
        // They are judged before they are set aside, or that would make invalid work valid.
        let is_validated_first = attempt.has_provisioners();
        if is_validated_first && let Err(fault) = attempt.validate() {
            return Some(self.remedy(attempt, fault, Suspect::Code));
        }
        let fault = attempt.apply().err()?;
        let remedy = self.remedy(attempt, fault, Suspect::CodeOrValues);
        if matches!(remedy, Remedy::Values(..))
            && !is_validated_first
            && let Err(fault) = attempt.validate()
            && let sure @ Remedy::None(_) = self.remedy(attempt, fault, Suspect::Code)
        {
            return Some(sure);
        }
        Some(remedy)
    }

    fn remedy(&self, attempt: &Attempt<'_>, fault: Fault, suspect: Suspect) -> Remedy {
        let transcript = fault.finding().evidence.clone().unwrap_or_default();
        let errors = EngineError::all_in(&transcript, &self.reading.root);
        if !matches!(fault, Fault::Wrong(_)) || errors.is_empty() {
            return Remedy::None(fault);
        }
        let (files, misplaced) = self.missing_files(&errors);
        if !files.is_empty() {
            return Remedy::Files(files);
        }
        let flow = Flow::of(&attempt.tree);
        let (open, looked_up) = match suspect {
            Suspect::CodeOrValues => (self.open_variables(&flow), Some(flow.of_text("data."))),
            Suspect::Code => (Vec::new(), None),
        };
        let other_guesses = attempt.other_guesses(&flow);
        let (mut suspects, mut names) = (BTreeSet::new(), BTreeSet::new());
        for (index, error) in errors.iter().enumerate() {
            let reaches = |influence: &Influence| {
                error
                    .place
                    .as_ref()
                    .is_none_or(|(file, line)| influence.touches(&attempt.tree, file, *line))
            };
            let variables = Vec::from_iter(
                open.iter()
                    .filter(|it| reaches(&it.influence) || error.is_about_variable(&it.name)),
            );
            let files = Vec::from_iter(
                other_guesses
                    .iter()
                    .filter(|(influence, _)| reaches(influence)),
            );
            // A backend's complaint names no line.
            let is_of_remote_state =
                error.place.is_none() && looked_up.is_some() && attempt.reads_remote_state();
            let is_excused =
                is_of_remote_state || (error.is_of_surroundings() && !misplaced.contains(&index));
            let meets_made_up_values = attempt.has_begun_changes()
                || looked_up.iter().any(|it| !it.is_empty() && reaches(it));
            if meets_made_up_values && error.is_about_a_value() {
                names.insert(tr!("the values that only a cloud knows"));
            } else if variables.is_empty() && files.is_empty() && !is_excused {
                return Remedy::None(refusal(error).into());
            }
            suspects.extend(variables.iter().map(|it| it.index));
            names.extend(variables.iter().map(|it| format!("var.{}", it.name)));
            names.extend(files.iter().map(|(_, path)| path.clone()));
        }
        let doubt = match names.is_empty() {
            true => {
                tr!("The work needs a file, a program or a network that grading does not have.")
            }
            false => tr!(
                "The work does not apply with what the grader chose for {names}. Hand in your own: a variable needs a default, or a value in a .tfvars file.",
                names = short_list(names)
            ),
        };
        Remedy::Values(
            suspects,
            Fault::Grader(Box::new(
                Finding::stated(doubt).with_evidence(errors[0].text),
            )),
        )
    }

    /// The files that can be supplied, and the indices of the errors whose file is only at another path.
    fn missing_files(&self, errors: &[EngineError<'_>]) -> (Vec<SuppliedFile>, Vec<usize>) {
        let (mut files, mut misplaced) = (Vec::<SuppliedFile>::new(), Vec::new());
        for (index, error) in errors
            .iter()
            .enumerate()
            .filter(|(_, it)| it.unread_file().is_some())
        {
            let number = self.supplied.len() + files.len();
            match SuppliedFile::for_error(
                error,
                number,
                self.context.submission,
                &self.reading.root,
                self.build,
            ) {
                Some(file)
                    if self
                        .supplied
                        .iter()
                        .chain(&files)
                        .any(|it| it.place == file.place) => {}
                Some(file) => files.push(file),
                None => misplaced.push(index),
            }
        }
        (files, misplaced)
    }

    /// Those whose value is a guess, or may be replaced by one.
    fn open_variables(&self, flow: &Flow<'_>) -> Vec<OpenVariable> {
        let all = self.reading.variables.iter().enumerate();
        let open = all.filter(|(_, (_, candidates))| {
            matches!(candidates.last(), Some(CandidateValue::Guessed(_)))
        });
        open.map(|(index, (name, _))| OpenVariable {
            index,
            name: name.to_owned(),
            influence: flow.of_variable(name),
        })
        .collect()
    }
}

struct OpenVariable {
    index: usize,
    name: String,
    influence: Influence,
}

fn refusal(error: &EngineError<'_>) -> Finding {
    let headline = shorten(error.headline(), 120);
    let mut finding = Finding::stated(match &error.place {
        Some((file, line)) => tr!(
            "The engine refuses {file}:{line}: {headline}.",
            file,
            line,
            headline
        ),
        None => tr!("The engine refuses the work: {headline}.", headline),
    });
    finding.file = error.place.as_ref().map(|(file, _)| file.to_string());
    finding.line = error.place.as_ref().map(|(_, line)| *line);
    finding.with_evidence(error.text)
}
