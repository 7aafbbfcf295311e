//! A `lab.toml` without its hidden checks, and without the facts and variant values that only those use.

use std::collections::BTreeSet;

use toml::{Table, Value};

use crate::base::{UsageError, decode};
use crate::document::{Diagnostics, Item};
use crate::expr::LabUse;
use crate::lab::course::lab_source::LabSource;
use crate::lab::dir::DefinitionDir;
use crate::lab::dir::LAB_FILE;
use crate::lab::model::lab::Lab;
use crate::lab::model::lab_walk::use_of_lab;
use crate::lab::model::reads::Reads;
use crate::lab::model::solution::{Solution, starter};
use crate::lab::model::variant::VARIANT;
use crate::lab::texts::locale;
use crate::lab::texts::locale::{ORIGINAL, Texts, with_original};
use crate::settings::Settings;

pub struct VisibleLab {
    /// With its hidden checks.
    pub full: Lab,
    pub table: Table,
    /// What `table` and the starter need, in each of the lab's languages.
    pub open: Vec<LabUse>,
    /// What the hidden checks and the solution need.
    pub secret: LabUse,
    pub texts: Texts,
}

pub fn read_toml(dir: &DefinitionDir, name: &str) -> Result<Table, UsageError> {
    let parsed = decode(&dir.read(name)?).parse();
    parsed.map_err(|error| UsageError::new(format!("in {}/{name}, {error}", dir.location)))
}

impl VisibleLab {
    pub fn of(source: &LabSource, settings: &Settings) -> Result<Self, UsageError> {
        let full = source.load(settings, ORIGINAL)?;
        let mut table = read_toml(&source.dir, LAB_FILE)?;
        remove_hidden_checks(&mut table, &full);
        // Only `batch` reads these.
        table.retain(|key, _| key != "unique");

        let mut open = Vec::new();
        for lab in load(&table, source, settings)?.0 {
            open.push(use_of_lab(&lab, &lab.all_checks(), &starter(&lab)?, true));
        }
        let solution = match Solution::exists_for(&full) {
            true => Solution::load(&full)?,
            false => Solution::default(),
        };
        let secret = use_of_lab(&full, &full.hidden_checks(), solution.actions(), false);

        if let Some(Value::Table(facts)) = table.get_mut("facts") {
            facts.retain(|name, _| open.iter().any(|it| it.facts.contains(name)));
        }
        if let Some(Value::Table(functions)) = table.get_mut("functions") {
            functions.retain(|name, _| open.iter().any(|it| it.functions.contains(name)));
        }
        if let Some(Value::Table(values)) = table.get_mut(VARIANT) {
            keep_open_values(values, &open, &secret, source)?;
        }
        let (_, texts) = load(&table, source, settings)?;
        Ok(Self {
            full,
            table,
            open,
            secret,
            texts,
        })
    }

    /// The names of those that it uses.
    pub fn library_checks(&self) -> Vec<String> {
        let below = |parent: &Value, key: &str| {
            let table = parent.get(key).and_then(Value::as_table);
            Vec::from_iter(table.into_iter().flat_map(Table::values).cloned())
        };
        let steps = below(&self.table.clone().into(), "step");
        let checks = steps.iter().flat_map(|step| below(step, "check"));
        checks
            .filter_map(|check| Some(check.get("use")?.as_str()?.to_owned()))
            .collect()
    }
}

fn remove_hidden_checks(file: &mut Table, lab: &Lab) {
    for step in &lab.steps {
        let hidden = lab.checks[step.checks.clone()]
            .iter()
            .filter(|it| it.is_hidden);
        let hidden = BTreeSet::from_iter(hidden.map(|check| check.id.as_str()));
        if hidden.is_empty() {
            continue;
        }
        let table = file.get_mut("step").and_then(|it| it.get_mut(&step.id));
        let Some(Value::Table(table)) = table else {
            continue;
        };
        if let Some(Value::Table(checks)) = table.get_mut("check") {
            checks.retain(|id, _| !hidden.contains(id));
        }
        table.insert("points".into(), step.points.into());
        table.insert("hidden_checks".into(), (hidden.len() as i64).into());
    }
    let hidden_reads = Vec::from_iter(Reads::hidden_keys(lab));
    if !hidden_reads.is_empty() {
        file.insert("reads_hidden".into(), hidden_reads.into());
    }
    let has_hidden = !lab.hidden_checks().is_empty();
    for (key, is_needed) in [
        ("reads_history", Reads::of(lab).include_history()),
        ("reads_modes", Reads::needs_modes(lab)),
    ] {
        if has_hidden && is_needed {
            file.insert(key.into(), true.into());
        }
    }
}

fn keep_open_values(
    values: &mut Table,
    open: &[LabUse],
    secret: &LabUse,
    source: &LabSource,
) -> Result<(), UsageError> {
    let is_named = |name: &str| open.iter().any(|it| it.variant_values.contains(name));
    if !open.iter().any(|it| it.has_whole_variant) {
        values.retain(|name, _| is_named(name));
    } else if let Some(name) = secret.variant_values.iter().find(|it| !is_named(it)) {
        let place = &source.dir.location;
        return Err(UsageError::new(format!(
            "in {place}, `{VARIANT}` as a whole takes in `{VARIANT}.{name}`, which learners must not get; ask for each value that they may see by its name"
        )));
    }
    // `start` must still ask whose work it is.
    if values.is_empty() {
        values.insert("id".into(), "learner.id".into());
    }
    Ok(())
}

fn load(
    table: &Table,
    source: &LabSource,
    settings: &Settings,
) -> Result<(Vec<Lab>, Texts), UsageError> {
    let diagnostics = Diagnostics::default();
    let name = format!("the edition of {}", source.id);
    let file = Item::parse(name, table.to_string().as_bytes(), &diagnostics);
    let file = source.with_texts(file, &diagnostics);
    let languages = source.dir.stems("locales");
    let read = |language| source.read(file.clone(), settings, language, &diagnostics);
    let labs = with_original(&languages).map(read);
    let labs: Vec<Lab> = diagnostics.verdict(labs.collect())?;
    labs.last().map(starter).transpose()?;
    Ok((labs, locale::originals(&file, "")))
}
