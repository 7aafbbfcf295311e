//! A `lab.toml` without its hidden checks, and without the facts that only those use.

use toml::{Table, Value};

use crate::base::UsageError;
use crate::base::text::decode;
use crate::document::{Diagnostics, Item};
use crate::lab::dir::DefinitionDir;
use crate::lab::locale::Texts;
use crate::lab::{LAB_FILE, Lab, LabSource, ORIGINAL, Reads, locale};
use crate::settings::Settings;

pub struct VisibleLab {
    /// With its hidden checks.
    pub full: Lab,
    pub table: Table,
    /// What `table` loads as, in each of its languages.
    pub loaded: Vec<Lab>,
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

        // The loader knows exactly which facts are used: without any other, the lab still loads.
        let load = |table: &Table| load(table, source, settings);
        let is_enough = |smaller: &Table| load(smaller).is_ok();
        while let Some(smaller) = full
            .facts
            .keys()
            .filter_map(|fact| without_fact(&table, fact))
            .find(is_enough)
        {
            table = smaller;
        }
        let (loaded, texts) = load(&table)?;
        Ok(Self {
            full,
            table,
            loaded,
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
        let mut hidden = Vec::from_iter(&lab.checks[step.checks.clone()]);
        hidden.retain(|check| check.is_hidden);
        let table = file
            .get_mut("step")
            .and_then(|steps| steps.get_mut(&step.id));
        let Some(table) = table
            .and_then(Value::as_table_mut)
            .filter(|_| !hidden.is_empty())
        else {
            continue;
        };
        if let Some(Value::Table(checks)) = table.get_mut("check") {
            checks.retain(|id, _| hidden.iter().all(|check| check.id != id));
        }
        table.insert("points".into(), step.points.into());
        table.insert("hidden_checks".into(), (hidden.len() as i64).into());
    }
    if lab.checks.iter().any(|check| check.is_hidden) && Reads::of(lab).include_history() {
        file.insert("reads_history".into(), true.into());
    }
}

/// `None` if it has no such fact.
fn without_fact(table: &Table, fact: &str) -> Option<Table> {
    let mut smaller = table.clone();
    smaller.get_mut("facts")?.as_table_mut()?.remove(fact)?;
    Some(smaller)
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
    let languages = source
        .dir
        .stems("locales")
        .into_iter()
        .chain([ORIGINAL.to_owned()]);
    let labs =
        languages.map(|language| source.read(file.clone(), settings, &language, &diagnostics));
    let labs = diagnostics.verdict(labs.collect())?;
    Ok((labs, locale::originals(&file, "")))
}
