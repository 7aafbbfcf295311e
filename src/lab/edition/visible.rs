//! A `lab.toml` without its hidden checks, and without the facts and variant values that only those use.

use toml::{Table, Value};

use crate::base::UsageError;
use crate::base::text::decode;
use crate::document::{Diagnostics, Item};
use crate::lab::dir::DefinitionDir;
use crate::lab::locale::Texts;
use crate::lab::{LAB_FILE, Lab, LabSource, ORIGINAL, Reads, VARIANT, locale, starter};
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

        let facts = full.facts.keys().map(|name| ("facts", name));
        let variant = full.variant.iter().flat_map(|it| &it.0);
        let entries = Vec::from_iter(facts.chain(variant.map(|(name, _)| (VARIANT, name))));
        while let Some(smaller) = without_an_unused(&entries, &table, source, settings) {
            table = smaller;
        }
        let (loaded, texts) = load(&table, source, settings)?;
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
    let has_hidden = lab.checks.iter().any(|check| check.is_hidden);
    for (key, is_needed) in [
        ("reads_history", Reads::of(lab).include_history()),
        ("reads_modes", Reads::needs_modes(lab)),
    ] {
        if has_hidden && is_needed {
            file.insert(key.into(), true.into());
        }
    }
}

/// `table` without the first of these entries that nothing uses. The loader tells which that is: the
/// lab still loads without it. Each entry is the name of its table, and its own.
fn without_an_unused(
    entries: &[(&str, &String)],
    table: &Table,
    source: &LabSource,
    settings: &Settings,
) -> Option<Table> {
    entries.iter().find_map(|(kind, name)| {
        let smaller = without(table, kind, name)?;
        let (labs, _) = load(&smaller, source, settings).ok()?;
        let is_unused = *kind != VARIANT || !labs.iter().any(uses_whole_variant);
        is_unused.then_some(smaller)
    })
}

/// `None` if the table `kind` has no such entry.
fn without(table: &Table, kind: &str, name: &str) -> Option<Table> {
    let mut smaller = table.clone();
    let entries = smaller.get_mut(kind)?.as_table_mut()?;
    entries.get(name)?;
    entries.retain(|key, _| key != name);
    // `start` must still ask whose work it is.
    if kind == VARIANT && entries.is_empty() {
        entries.insert("id".into(), "learner.id".into());
    }
    (smaller != *table).then_some(smaller)
}

fn uses_whole_variant(lab: &Lab) -> bool {
    let starter = starter(lab).unwrap_or_default();
    Reads::of(lab).whole_variant || Reads::of_parts(lab, &[], &starter).whole_variant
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
    let labs: Vec<Lab> = diagnostics.verdict(labs.collect())?;
    labs.last().map(starter).transpose()?;
    Ok((labs, locale::originals(&file, "")))
}
