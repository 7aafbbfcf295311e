//! Loads `lab.toml`: its facts and steps, and how they depend on each other.

use crate::lab::model::at_start::{self, AT_START};
use crate::lab::model::build::{Build, GIVEN};
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::path::PathBuf;
use std::sync::Arc;

use super::check::DeclaredCheck;
use super::library::Library;
use super::order::dependencies_first;
use super::syntax::{
    EACH, all, condition, expression, id, named_values, new_name, refer, text, wildcard,
};
use super::{command_limits, functions, keys, points};
use crate::base::{join, suggest};
use crate::document::{Item, Table};
use crate::expr::{Expression, Names, Shape};
use crate::files::RelPath;
use crate::lab::dir::DefinitionDir;
use crate::lab::model::intro::Intro;
use crate::lab::model::lab::{Check, Lab, Step};
use crate::lab::model::service::Service;
use crate::lab::model::variant::Variant;
use crate::lab::model::{rubric, variant};
use crate::settings::{Settings, listed_modules, read_provider};
use crate::stand_in::Packs;

pub fn load(
    file: &Item,
    lab_id: &str,
    dir: &DefinitionDir,
    library: &Library<'_>,
    settings: &Settings,
) -> Option<Lab> {
    let table = file.record(keys::LAB)?;
    table.check_format()?;

    let first_names = variant::names_of(file);
    let mut names = first_names.clone();
    names.has_build = table.get("build").is_some();
    library.offer_functions(file, &mut names);
    let build = table
        .get("build")
        .and_then(|it| Build::read(it, &first_names));
    bind_record(
        GIVEN,
        build.as_ref().map_or(&[], |it| &it.given),
        file,
        &mut names,
    );
    let at_start = at_start::read(file, &first_names);
    bind_record(AT_START, &at_start, file, &mut names);
    functions::define(table, "", &mut names);
    let variant = Variant::read(file);
    let facts = facts(table.entries("facts"), &mut names);
    let title = table.require("title").and_then(|title| text(title, &names));
    let workdir = table.get("workdir").and_then(workdir);
    let files = table.each("files", work_file);
    let tools = table.each("tools", |it| {
        it.plain("the name of a program, such as `node`")
    });
    let providers = table
        .each("providers", |it| provider(it, settings, dir))
        .into_iter();
    let (providers, played) = providers.partition(|it| settings.providers.contains_key(it));
    let services = Service::read_all(table, settings);
    let limits = command_limits::read(table, settings);
    let unique = named_values(table.entries("unique"), &names);

    let steps = table.require("step")?;
    if steps.entries().is_empty() {
        steps.reject("a lab needs at least one step");
    }
    let mut outline = Outline {
        steps: steps.entries(),
        services: file.peek_entries("service"),
        needs: Vec::new(),
        checks: Vec::new(),
    };
    let steps = all((0..outline.steps.len()).map(|step| outline.step(step, &names)));
    let checks = outline.checks(&names, library);
    let intro = Intro::read(table, &names);
    let rubric = rubric::read(table, &names);
    library.offer_functions(file, &mut names);
    Some(Lab {
        id: lab_id.to_owned(),
        title: title?,
        intro,
        workdir,
        files,
        fixed_names: table.each("fixed_names", wildcard),
        attachments: table.each("attachments", |it| attachment(it, dir)),
        reads_modes: table.bool_or("reads_modes", false),
        reads_hidden: BTreeSet::from_iter(table.each("reads_hidden", Item::string)),
        reads_history: table.bool_or("reads_history", false),
        providers,
        played,
        modules: listed_modules(table),
        build,
        oldest_engine: table.get("oldest_engine").and_then(version),
        tools,
        services: services?,
        limits,
        variant,
        first_names,
        names,
        facts,
        at_start,
        unique,
        steps: steps?,
        rubric,
        checks: checks?,
        definition: join(
            keys::LAB[0]
                .iter()
                .filter(|key| key.name != "step")
                .map(|key| join(file.peek(key.name).map(Item::content), "")),
            "\n",
        ),
        libraries: Vec::new(),
        dir: dir.clone(),
        reads: Default::default(),
    })
}

/// Only a lab that has such values gives up the name.
fn bind_record(name: &str, values: &[(String, Expression)], file: &Item, names: &mut Names) {
    if values.is_empty() {
        return;
    }
    if let Some(fact) = file.peek("facts").and_then(|facts| facts.peek(name)) {
        fact.reject(format!(
            "in a lab with `{name}` values, no fact can have that name"
        ));
    }
    names.bind(name, Shape::record(values.iter().map(|(name, _)| name)));
}

fn facts(entries: &[(Item, Item)], names: &mut Names) -> BTreeMap<String, Expression> {
    let declared = entries.iter().filter_map(|(name, _)| new_name(name, names));
    names.facts = Arc::new(declared.map(|name| (name.to_owned(), Shape::Any)).collect());

    // Each is read after those that it mentions, so that their fields are known by then.
    let ids: Vec<&str> = entries.iter().map(|(name, _)| name.name()).collect();
    let places = BTreeMap::from_iter(ids.iter().copied().zip(0..));
    let mut needs = Vec::new();
    for (_, fact) in entries {
        let mentioned = Expression::facts_in(fact.name(), names);
        needs.push(Vec::from_iter(mentioned.iter().map(|it| places[&**it])));
    }
    let (order, cycles) = dependencies_first(&needs);
    for cycle in cycles {
        let (first, _) = &entries[cycle[0]];
        first.reject(cycle_message("facts", &cycle, &ids));
    }
    let mut facts = BTreeMap::new();
    for index in order {
        if let Some(fact) = expression(&entries[index].1, names) {
            names.add_fact(ids[index], fact.shape());
            facts.insert(ids[index].to_owned(), fact);
        }
    }
    facts
}

fn cycle_message(what: &str, cycle: &[usize], ids: &[impl Display]) -> String {
    let way = join(cycle.iter().map(|index| &ids[*index]), " -> ");
    format!("these {what} form a cycle: {way}")
}

fn work_file(item: &Item) -> Option<RelPath> {
    match RelPath::new(item.str()?) {
        Ok(path) if !path.is_root() && path == path.before_glob() => Some(path),
        _ => item.expected("a plain path in the work, such as `app/main.tf`"),
    }
}

fn attachment(item: &Item, dir: &DefinitionDir) -> Option<RelPath> {
    let path = RelPath::new(item.str()?).ok();
    let existing = path.filter(|path| matches!(dir.files.kind(path), Ok(Some(_))));
    existing.or_else(|| item.expected("a file or folder of the lab"))
}

fn version(item: &Item) -> Option<Vec<u64>> {
    let numbers = item.str()?.split('.').map(|number| number.parse().ok());
    let numbers: Option<Vec<u64>> = numbers.collect();
    numbers.or_else(|| item.expected("a version, such as `1.7`"))
}

pub fn workdir(item: &Item) -> Option<PathBuf> {
    let path = PathBuf::from(item.str()?);
    if path.is_absolute() && path.parent().is_some() {
        Some(path)
    } else {
        item.expected("an absolute path below /")
    }
}

fn provider(item: &Item, settings: &Settings, dir: &DefinitionDir) -> Option<String> {
    let name = read_provider(item)?;
    if !settings.providers.contains_key(&name) {
        // Each grading, and `lint`, say what is wrong with a pack.
        let packs = Packs::of(settings, &*dir.files).unwrap_or_default();
        if !packs.has(&name) {
            let choices = suggest(&name, settings.providers.keys().chain(packs.providers()));
            item.reject(format!(
                "unknown provider `{name}`{choices}\nPin another under [providers] in grader.toml, or give it a pack with `iac-grader new pack`."
            ));
        }
    }
    Some(name)
}

/// The ids of the steps, and of the checks as `step.check`, however many mistakes the file has.
pub fn ids(file: &Item) -> (Vec<String>, Vec<String>) {
    let mut steps = Vec::new();
    let mut checks = Vec::new();
    for (step, table) in file.peek_entries("step") {
        steps.push(step.name().to_owned());
        for (check, _) in table.peek_entries("check") {
            checks.push(format!("{}.{}", step.name(), check.name()));
        }
    }
    (steps, checks)
}

/// The steps and checks by name. They are all known before any is loaded, so that order is free.
struct Outline<'a> {
    steps: &'a [(Item, Item)],
    services: &'a [(Item, Item)],
    /// For each step, the steps that it needs.
    needs: Vec<Vec<usize>>,
    checks: Vec<DeclaredCheck<'a>>,
}

impl<'a> Outline<'a> {
    fn step(&mut self, index: usize, names: &Names) -> Option<Step> {
        let (name, item) = &self.steps[index];
        let table = item.record(keys::STEP);
        let needs = table.map_or(Vec::new(), |table| self.needed_by(table));
        self.needs.push(needs.clone());
        let table = table?;

        let first = self.checks.len();
        let checks = table.entries("check");
        for (name, check) in checks {
            self.checks
                .extend(DeclaredCheck::new(id(name), index, check, self.services));
        }
        let unpublished = table
            .get("hidden_checks")
            .and_then(|it| it.whole(1..=1_000_000));
        if checks.is_empty() && unpublished.is_none() && !table.has_misspelt("check") {
            let step = name.name();
            name.reject(format!(
                "this step has no checks; add [step.{step}.check.NAME]"
            ));
        }

        let prose = |key: &str| text(table.get(key)?, names);
        // The title comes last, so that its absence hides no other mistake.
        Some(Step {
            id: id(name),
            hints: table.each("hints", |it| text(it, names)),
            started: table.get("started").and_then(|it| condition(it, names)),
            lesson: prose("lesson"),
            task: prose("task"),
            takeaway: prose("takeaway"),
            points: points::of_step(table),
            needs,
            checks: first..self.checks.len(),
            unpublished: unpublished.unwrap_or(0),
            title: text(table.require("title")?, names)?,
        })
    }

    fn needed_by(&self, step: Table<'_>) -> Vec<usize> {
        let ids = Vec::from_iter(self.steps.iter().map(|(name, _)| name.name()));
        step.each("needs", |need| refer(need, "step", &ids))
    }

    /// Loads each check after those that it needs, since it may use their names.
    fn checks(&self, lab_names: &Names, library: &Library<'_>) -> Option<Vec<Check>> {
        let step_id = |check: &DeclaredCheck<'_>| self.steps[check.step].0.name();
        let full_id = |check: &DeclaredCheck<'_>| format!("{}.{}", step_id(check), check.id);
        let ids: Vec<String> = self.checks.iter().map(full_id).collect();
        let mut continues = Vec::new();
        let mut needs = Vec::new();
        for check in &self.checks {
            let from = check.table.get("from");
            let from = from.and_then(|from| refer(from, "check", &ids));
            if from.is_some_and(|from| self.checks[from].is_hidden()) && !check.is_hidden() {
                let message =
                    "only a hidden check can continue a hidden one, which learners do not have";
                check.table.get("from")?.reject(message);
            }
            let is_needed = |it: &usize| self.needs[check.step].contains(&self.checks[*it].step);
            needs.push((0..ids.len()).filter(is_needed).chain(from).collect());
            continues.push(from);
        }
        let (order, cycles) = dependencies_first(&needs);
        for cycle in cycles {
            let message = cycle_message("checks", &cycle, &ids);
            let help = "Look at their `from`, and their steps' `needs`.";
            let first = self.checks[cycle[0]].table.item;
            first.reject(format!("{message}\n{help}"));
        }

        let mut loaded = BTreeMap::new();
        let mut names_after: BTreeMap<usize, Names> = BTreeMap::new();
        for index in order {
            let check = &self.checks[index];
            let inherited = continues[index].and_then(|from| names_after.get(&from));
            let mut names = inherited.unwrap_or(lab_names).clone();
            if names.bound.contains_key(EACH) {
                let message = "a check with `for_each` or `report_each` ends many times, so none can continue it";
                check.table.get("from")?.reject(message);
            }
            loaded.insert(index, check.load(continues[index], &mut names, library));
            names_after.insert(index, names);
        }
        loaded.into_values().collect()
    }
}
