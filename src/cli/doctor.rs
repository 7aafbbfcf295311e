//! `doctor`: tries each thing that grading needs, and says how to mend what is missing. It installs nothing.

use super::exit::Exit;
use super::output::{new_page, print};
use crate::base::{CommandError, Result, Silent, interrupt, printable};
use crate::grade::Status;
use crate::learner::locate::current_work;
use crate::learner::{current_lab, examine, export_engine, export_providers};
use crate::render::page::{mark, pad, widest};
use crate::sandbox::platform::HAS_SANDBOX;
use crate::scenario::Grader;
use crate::settings::{Overrides, Ownership};

pub fn run(mut overrides: Overrides) -> Result<Exit, CommandError> {
    overrides.offline = Some(true);
    // Outside a learner's folder, the machine should be fit for other people's work, if it can be.
    if HAS_SANDBOX && current_work(&overrides).is_none() {
        overrides.ownership = Ownership::Foreign;
    }
    let (settings, lab) = current_lab(&overrides)?;
    let grader = Grader::new(&lab, &settings, &Silent);
    let context = grader.begin_empty(None)?;
    let findings = examine(&context);
    interrupt::check()?;

    let mut page = new_page();
    let width = widest(findings.iter().map(|(name, _)| name));
    for (name, finding) in &findings {
        let (status, said) = match finding {
            Ok(found) => (Status::Passed, found.clone()),
            Err(fault) => (Status::Failed, fault.to_string()),
        };
        let lead = format!("{} {}  ", mark(status), pad(name, width));
        page.hang(&lead, &printable(&said));
    }
    page.gap();
    let host = grader.toolchain.host;
    if findings.iter().any(|(_, finding)| finding.is_err()) {
        let lab = lab.address();
        page.line(&tr!(
            "To install what is missing, run `iac-grader setup --lab {lab}`.",
            lab
        ));
        print(page)?;
        return Ok(Exit::CouldNotGrade);
    }
    page.line(&tr!("Ready to grade {lab}.", lab = lab.id));
    if let Some(Ok(engine)) = context.engine_so_far() {
        if let Some(command) = export_engine(host, &engine) {
            page.line(&tr!("To use this engine in your own shell:"));
            page.command(&command);
        }
        page.line(&tr!(
            "If your own `init` cannot download providers, have it take the grader's:"
        ));
        page.command(&export_providers(host)?);
    }
    print(page)?;
    Ok(Exit::Passed)
}
