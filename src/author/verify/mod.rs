//! Tests a lab's checks on work that is known to be right or wrong: its starter, its solution, its recorded
//! mistakes, and automatic changes to the solution.

mod case;
mod harmless;
mod recorded;
mod rewritten;
mod sabotage;
mod summary;
mod trial;
mod variants;
mod verifier;
mod walkthrough;

use std::sync::Mutex;

pub use case::Case;
use case::{PendingCase, Verdict};
use rewritten::SolvedCode;
pub use summary::{case_lines, total_lines};
use trial::Trial;
use verifier::Verifier;
pub use verifier::VerifyOptions;
pub use walkthrough::{Walkthrough, mark_variant};

use crate::base::{Fault, Listener, Result, UsageError, cores, count, in_parallel, track};
use crate::files::Journal;
use crate::grade::Status;
use crate::lab::{CheckSource, Definition, ORIGINAL, Solution};
use crate::scenario::Grader;
use crate::settings::Settings;

/// Tries every case of a lab, or the example of a library check.
pub fn verify(
    definition: &Definition,
    settings: &Settings,
    options: VerifyOptions<'_>,
    listener: &dyn Listener,
) -> Result<Vec<Case>, UsageError> {
    let (lab, solution) = match definition {
        Definition::Lab(source) => {
            let lab = source.load(settings, ORIGINAL)?;
            Solution::load(&lab).map(|solution| (lab, solution))?
        }
        Definition::Check(check) if let Some(example) = check.example(settings)? => example,
        Definition::Check(CheckSource { name, .. }) => {
            listener.warn(&format!("The check {name} has no [example] to verify."));
            return Ok(Vec::new());
        }
    };
    let verifier = Verifier {
        grader: &Grader::new(&lab, settings, listener),
        solution: &solution,
        options,
        failed: Mutex::default(),
    };
    let cases = match definition {
        Definition::Lab(_) => lab_cases(&verifier),
        Definition::Check(_) => example_cases(&verifier),
    };
    if let Some(folder) = verifier.kept("") {
        // This works only if no case has left anything there.
        let _ = std::fs::remove_dir(folder);
    }
    // Without a solution that runs, nothing else can be tried.
    let only_case = |fault: Fault| Case {
        name: "solution".to_owned(),
        verdict: fault.into(),
    };
    Ok(cases.unwrap_or_else(|fault| vec![only_case(fault)]))
}

/// The example's right work passes, and its wrong work fails.
fn example_cases(verifier: &Verifier<'_>) -> Result<Vec<Case>> {
    let context = verifier.begin_making(0)?;
    let done = Walkthrough::new(&context, verifier.solution)?;
    let journals = [Journal::default()];
    let mut pending = vec![recorded::solution("right", &done, &journals)];
    for right in &verifier.solution.alternatives {
        pending.push(recorded::alternative(&done, verifier.solution, right));
    }
    for wrong in &verifier.solution.mistakes {
        pending.push(recorded::mistake(wrong.id.clone(), &done, wrong));
    }
    Ok(run(verifier, pending))
}

fn lab_cases(verifier: &Verifier<'_>) -> Result<Vec<Case>> {
    let Grader { lab, listener, .. } = *verifier.grader;
    let solution = verifier.solution;
    // The lab is done twice, since a file from the second run makes a plausible fake in the first. With
    // variants, it is done by two learners.
    let written = Journal::default();
    let mut contexts = [verifier.begin_making(1)?, verifier.begin_making(2)?];
    contexts[0].journal = Some(&written);
    [contexts[0].learner, contexts[1].learner] = variants::two_learners(verifier)?;
    let runs = track(listener, &lab.id, || {
        in_parallel(&contexts.each_ref(), 2, |it| Walkthrough::new(it, solution))
    });
    let runs = runs.into_iter().collect::<Result<Vec<_>>>()?;
    let done = &runs[0];

    let journals: Vec<Journal> = lab.checks.iter().map(|_| Journal::default()).collect();
    let mut pending = vec![recorded::starter(done)];
    pending.extend((1..lab.steps.len()).map(|steps| recorded::progress(lab, done, steps)));
    let solution_case = pending.len();
    pending.push(recorded::solution("solution", done, &journals));
    for alternative in &solution.alternatives {
        pending.push(recorded::alternative(done, solution, alternative));
    }
    for mistake in &solution.mistakes {
        let name = format!("mistake {}", mistake.id);
        pending.push(recorded::mistake(name, done, mistake));
    }
    for (name, _) in &lab.unique {
        pending.push(recorded::unique(name, &runs));
    }
    if lab.variant.is_some() {
        pending.extend(variants::cases(&runs));
    }
    let mut cases = run(verifier, pending);
    // Changes to work that does not pass would prove nothing.
    if cases[solution_case].status() != Status::Passed {
        return Ok(cases);
    }

    cases.extend(automatic_cases(verifier, &runs, &journals, &written)?);
    Ok(cases)
}

/// Spoils the solution and changes its form. `journals` has what each check read of it, and `written`
/// how its actions wrote each file.
fn automatic_cases(
    verifier: &Verifier<'_>,
    runs: &[Walkthrough<'_>],
    journals: &[Journal],
    written: &Journal,
) -> Result<Vec<Case>> {
    let lab = verifier.grader.lab;
    let done = &runs[0];
    let files = sabotage::learner_made(done, journals)?;
    let unproven = verifier.never_failed();
    let code = SolvedCode::of(done);
    let mut pending = sabotage::cases(done, &runs[1], &files, &unproven);
    pending.extend(harmless::cases(done, &files, written));
    pending.extend(code.harmless(lab));
    let mut automatic = run(verifier, pending);
    let doubt =
        "no case fails this check, so it may be unable to fail. Record a mistake that fails it";
    automatic.extend(verifier.never_failed().into_iter().map(|check| Case {
        name: format!("unfailed {}", lab.name_of(check)),
        verdict: Verdict::Broken(doubt.to_owned()),
    }));
    // Last, since any check fails on code that the engine refuses, which does not show that it can fail.
    if !verifier.options.is_quick {
        automatic.extend(attack_cases(verifier, code.attacks(&files)));
    }
    apply_acceptances(verifier, &mut automatic);
    Ok(automatic)
}

/// There are many, so one case stands for all that hold.
fn attack_cases(verifier: &Verifier<'_>, attacks: Vec<PendingCase<'_>>) -> Vec<Case> {
    let total = attacks.len();
    let mut cases = run(verifier, attacks);
    cases.retain(|it| !matches!(it.verdict, Verdict::Holds(_)));
    let noticed = format!(
        "the checks notice {} of {}",
        total - cases.len(),
        count(total, "change")
    );
    for Case { verdict, .. } in cases.iter_mut().filter(|_| verifier.options.is_strict) {
        if let Verdict::Unnoticed(said) = verdict {
            *verdict = Verdict::Broken(said.clone());
        }
    }
    cases.extend((total > 0).then(|| Case {
        name: "attacks on the code".to_owned(),
        verdict: Verdict::Holds(noticed),
    }));
    cases
}

fn run(verifier: &Verifier<'_>, pending: Vec<PendingCase<'_>>) -> Vec<Case> {
    let listener = verifier.grader.listener;
    listener.expect_tasks(pending.len());
    // One more than the cores, since a case spends some of its time waiting.
    in_parallel(&pending, cores() + 1, |PendingCase { name, run }| {
        let folder_name = name.replace([' ', '/'], "-");
        let trial = Trial::new(verifier, verifier.kept(&format!("{folder_name}.trace")));
        let mut verdict = track(listener, name, || run(&trial)).unwrap_or_else(Verdict::from);
        if let (Verdict::Broken(said), _) | (Verdict::Holds(said), "solution") =
            (&mut verdict, name.as_str())
        {
            said.extend(
                trial
                    .adaptations
                    .take()
                    .iter()
                    .map(|it| format!("\nAdapted: {it}")),
            );
        }
        match (&verdict, verifier.kept(&folder_name)) {
            (Verdict::Broken(_) | Verdict::Unknown(_), Some(folder)) => {
                if let Err(fault) = trial.keep(&folder) {
                    listener.warn(&fault.to_string());
                }
            }
            _ => trial.discard_trace(),
        }
        let name = name.clone();
        Case { name, verdict }
    })
}

fn apply_acceptances(verifier: &Verifier<'_>, cases: &mut [Case]) {
    let Grader { lab, listener, .. } = *verifier.grader;
    for accepted in &verifier.solution.accepted {
        let mut is_needed = false;
        for Case { name, verdict } in cases.iter_mut() {
            if accepted.cases.is_match(name) {
                is_needed |= !matches!(verdict, Verdict::Holds(_));
                if let Verdict::Broken(_) | Verdict::Unnoticed(_) = verdict {
                    *verdict = Verdict::Accepted(accepted.reason.clone());
                }
            }
        }
        if !is_needed && !verifier.options.is_quick {
            let accepts = format!("{} accepts `{}`", lab.id, accepted.written);
            listener.warn(&format!("{accepts}, and no such case needs it."));
        }
    }
}
