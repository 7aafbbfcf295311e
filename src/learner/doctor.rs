//! Tries each thing that grading a lab needs.

use serde_json::json;

use crate::base::{Fault, Result, TempDir, join};
use crate::expr::{Expression, Scope};
use crate::lab::{Action, CommandAction, CommandMode, Edit};
use crate::sandbox::machine::{LEAST_ROOM, complaint};
use crate::sandbox::{gaps, machine};
use crate::scenario::{Context, Scenario, Servers};
use crate::settings::SandboxMode;
use crate::toolchain::engine::Engine;
use crate::value::Value;

/// For each thing its name, and what was found or what is wrong.
pub fn examine<'a>(context: &'a Context<'a>) -> Vec<(String, Result<String>)> {
    let Context { lab, toolchain, .. } = *context;
    let with_gaps =
        |mode: SandboxMode| join([mode.to_string()].into_iter().chain(gaps(mode)), "\n");
    let sandbox = toolchain.sandbox.isolation().map(|it| with_gaps(it.mode()));
    let mut findings = vec![
        (tr!("machine"), machine_is_fit(context)),
        (tr!("sandbox"), sandbox.clone()),
    ];
    for name in lab.programs() {
        let path = context.tool(name).map(|it| it.path.display().to_string());
        findings.push((name.clone(), path));
    }
    if !lab.services.is_empty() {
        findings.push((tr!("services"), services_start(context)));
    }
    let mut actions = lab.checks.iter().flat_map(|check| &check.actions);
    if lab.providers.is_empty() && !actions.any(Action::needs_engine) {
        return findings;
    }

    let describe = |engine: Engine| format!("{}, {}", engine.release, engine.path.display());
    let engine = context.installed_engine().map(describe);
    let providers = toolchain.host.require_providers(&lab.providers);
    let can_plan = sandbox.is_ok() && engine.is_ok() && providers.is_ok();
    findings.push((tr!("engine"), engine));
    findings.push((
        tr!("providers"),
        providers.map(|()| join(lab.providers.iter().chain(&lab.played), ", ")),
    ));
    if can_plan {
        findings.push((tr!("plan"), tiny_plan(context)));
    }
    findings
}

fn machine_is_fit(context: &Context<'_>) -> Result<String> {
    let limits = &context.lab.limits;
    let folder = context.submission.root();
    let complaints = [
        (machine::room_in(folder) < LEAST_ROOM).then(complaint::full_disk),
        machine::is_noexec(folder).then(complaint::noexec),
        machine::low_limit(limits).map(complaint::low_limit),
    ];
    match join(complaints.iter().flatten(), " ") {
        said if said.is_empty() => Ok(tr!(
            "the temporary folder and the limits are fit for grading"
        )),
        said => Err(Fault::grader(said)),
    }
}

fn services_start(context: &Context<'_>) -> Result<String> {
    let services = Vec::from_iter(&context.lab.services);
    let home = TempDir::new()?;
    Servers::start(context, &services, home.path())?.stop()?;
    Ok(join(services.iter().map(|service| &service.name), ", "))
}

/// Plans one built-in resource. A `provider` block makes the engine start that provider too.
fn tiny_plan<'a>(context: &'a Context<'a>) -> Result<String> {
    let mut config = json!({ "resource": { "terraform_data": { "probe": {} } } });
    for source in context.lab.providers.iter().chain(&context.lab.played) {
        let name = source.replace('/', "-");
        config["terraform"]["required_providers"][&name] = json!({ "source": source });
        // The block of a cloud's provider may need arguments.
        if context.lab.providers.contains(source) {
            config["provider"][name] = json!({});
        }
    }
    let write = Edit::Write {
        path: Expression::literal("main.tf.json"),
        text: Expression::literal(config.to_string()),
    };
    let plan = CommandAction {
        name: Some("plan".to_owned()),
        ..CommandAction::of_engine(CommandMode::Plan, &[])
    };
    let mut scenario = Scenario::new(context);
    scenario.perform(&[Action::Edit(write, None), Action::Command(Box::new(plan))])?;
    let changes = scenario.name("plan", Some("changes"))?;
    let actions = changes.get("terraform_data.probe")?;
    if actions != Value::from_iter(["create"]) {
        return Err(actions.mismatch("create").into());
    }
    let seconds = scenario.name("plan", Some("seconds"))?.show();
    Ok(tr!("a real plan ran in {seconds} s", seconds))
}
