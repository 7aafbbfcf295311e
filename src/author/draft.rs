//! Drafts a lab from a working solution, by looking at what that builds.

use minijinja::value::Serde;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use minijinja::Environment;
use serde::Serialize;

use super::scaffold::{self, LabFiles};
use super::verify::{VerifyOptions, verify};
use crate::base::{
    CommandError, Fault, Listener, OrGraderFault, Result, TempDir, interrupt, track,
};
use crate::expr::Builder;
use crate::files::clutter::{MARKER, is_litter};
use crate::files::{Folder, RelPath, Tree};
use crate::grade::Status;
use crate::lab::{Catalog, Definition, LAB_FILE, LabSource, ORIGINAL};
use crate::scenario::{Grader, MOST_READINGS, Reading};
use crate::settings::{FILE_NAME, Settings};
use crate::terraform::{
    BuiltResource, Configurations, Inventory, ModuleTree, Requirement, names, requirements,
};

const TEMPLATES: [(&str, &str); 4] = [
    (
        LAB_FILE,
        include_str!("../../templates/draft/lab.toml.jinja"),
    ),
    (
        "lessons.md",
        include_str!("../../templates/draft/lessons.md.jinja"),
    ),
    (
        "solution.toml",
        include_str!("../../templates/draft/solution.toml.jinja"),
    ),
    (
        "starter/main.tf",
        include_str!("../../templates/draft/main.tf.jinja"),
    ),
];

/// What the templates are filled with. The starter gets none of the solution's text, which may hold secrets.
#[derive(Serialize)]
struct Draft {
    id: String,
    providers: BTreeSet<String>,
    requirements: Vec<Requirement>,
    /// A type of resource by which the root module is known.
    root: String,
    things: Vec<BuiltType>,
    outputs: Vec<String>,
    /// The cases of `verify` that spoil a file which nothing needs.
    unnoticed: Vec<String>,
}

#[derive(Serialize)]
struct BuiltType {
    kind: String,
    count: usize,
    /// For each other type, how many of these refer to one of those.
    links: Vec<(String, usize)>,
}

pub fn draft(
    id: &str,
    from: &Path,
    settings: &Settings,
    listener: &dyn Listener,
) -> Result<LabFiles, CommandError> {
    let solution =
        Folder::open(from, settings.limits).could_not(format_args!("open {}", from.display()))?;
    let Some(mut draft) = Draft::outline(id, &solution) else {
        let message = format!(
            "{} is no lab, and has no root module that declares a resource",
            from.display()
        );
        return Err(CommandError::usage(message));
    };
    let built = track(listener, id, || draft.build(&solution, settings, listener))?;
    draft.things = types_in(&built)?;
    draft.outputs = built
        .outputs()
        .entries()?
        .into_iter()
        .map(|(name, _)| name)
        .collect();
    if draft.things.is_empty() {
        return Err(CommandError::usage(format!(
            "{} applies, and builds nothing",
            from.display()
        )));
    }

    let (_dir, lab) = draft.try_out(&solution, settings)?;
    let options = VerifyOptions {
        is_quick: true,
        ..VerifyOptions::default()
    };
    let mut cases = verify(&Definition::Lab(lab), settings, options, listener)?;
    interrupt::check()?;
    let spoils_a_file = |name: &str| name.starts_with("deleted ") || name.starts_with("emptied ");
    cases.retain(|it| it.status() == Status::Failed && spoils_a_file(&it.name));
    draft.unnoticed = cases.into_iter().map(|it| it.name).collect();
    Ok(draft.files(&solution)?)
}

impl Draft {
    /// From the code alone. Of several root modules, the one with the most resources is taken.
    fn outline(id: &str, solution: &Folder) -> Option<Self> {
        let types_of = |tree: &ModuleTree| {
            let blocks = tree
                .modules
                .iter()
                .flat_map(|it| it.config.of_kind("resource"));
            Vec::from_iter(blocks.map(|it| it.label().to_owned()))
        };
        let configurations = Configurations::of(solution);
        let mut trees = Vec::from_iter(
            configurations
                .roots()
                .into_iter()
                .map(|it| ModuleTree::of(solution, it)),
        );
        trees.sort_by_key(|it| std::cmp::Reverse(types_of(it).len()));
        let (tree, others) = trees.split_first()?;
        let (types, of_others) = (
            types_of(tree),
            Vec::from_iter(others.iter().flat_map(types_of)),
        );
        let root = types
            .iter()
            .find(|it| !of_others.contains(it))
            .or(types.first())?;

        let mut required = BTreeMap::new();
        for it in tree.modules.iter().flat_map(|it| requirements(&it.config)) {
            required.entry(it.key()).or_insert(it);
        }
        Some(Self {
            id: id.to_owned(),
            root: root.clone(),
            providers: required.keys().cloned().collect(),
            requirements: required.into_values().collect(),
            things: vec![BuiltType {
                kind: root.clone(),
                count: 1,
                links: Vec::new(),
            }],
            outputs: Vec::new(),
            unnoticed: Vec::new(),
        })
    }

    /// As a grading would, in the reading that builds the most.
    fn build(
        &self,
        solution: &Folder,
        settings: &Settings,
        listener: &dyn Listener,
    ) -> Result<Inventory, CommandError> {
        let (_dir, source) = self.try_out(solution, settings)?;
        let lab = source.load(settings, ORIGINAL)?;
        let grader = Grader::new(&lab, settings, listener);
        let context = grader.begin(solution, None);
        let readings = lab
            .build
            .iter()
            .flat_map(|it| Reading::all(solution, it))
            .take(MOST_READINGS);
        let built = readings.map(|it| context.reading_as(it).inventory().cloned());
        let best =
            built.min_by_key(|it| std::cmp::Reverse(it.as_ref().ok().map(|it| it.resources.len())));
        best.unwrap_or(Ok(Inventory::default()))
            .map_err(|fault| match fault {
                Fault::Grader(_) => fault.into(),
                _ => CommandError::usage(format!(
                    "the solution does not apply, so nothing was written\n{fault}"
                )),
            })
    }

    /// The lab as it stands, in a temporary folder.
    fn try_out(
        &self,
        solution: &Folder,
        settings: &Settings,
    ) -> Result<(TempDir, LabSource), CommandError> {
        let dir = TempDir::new()?;
        let path = dir.path().join(&self.id);
        scaffold::create(&scaffold::placed(self.files(solution)?, &path))?;
        let lab = Catalog::new(settings).lab(&path.to_string_lossy())?;
        Ok((dir, lab))
    }

    fn files(&self, solution: &Folder) -> Result<LabFiles> {
        let mut templates = Environment::new();
        // JSON's texts and lists are also TOML's.
        templates.add_filter("tojson", |value: minijinja::Value| {
            serde_json::json!(value).to_string()
        });
        let mut files = LabFiles::new();
        for (name, template) in TEMPLATES {
            let text = templates
                .render_str(template, Serde(self))
                .could_not("fill in a template")?;
            files.push((
                RelPath::new(name)?,
                format!("{}\n", text.trim_end()).into(),
                false,
            ));
        }
        for path in own_files(solution)? {
            files.push((
                RelPath::new("solution")?.join(&path)?,
                solution.read(&path)?,
                solution.is_executable(&path),
            ));
        }
        Ok(files)
    }
}

/// Without what an apply has left behind, and without any course that lies in the same folder.
fn own_files(solution: &Folder) -> Result<Vec<RelPath>> {
    let is_own = |path: &RelPath| {
        let name = path.name();
        let is_lab = path
            .join(LAB_FILE)
            .and_then(|it| solution.is_file(&it))
            .unwrap_or(false);
        !(is_lab
            || names::is_machine_bound(name)
            || names::may_hold_secrets(name)
            || names::is_package_folder(name)
            || is_litter(name)
            || [MARKER, FILE_NAME].contains(&name))
    };
    let paths = solution
        .walk(&RelPath::default(), &is_own)?
        .into_iter()
        .map(|it| it.path);
    Ok(paths
        .filter(|it| is_own(it) && solution.is_file(it).unwrap_or(false))
        .collect())
}

fn types_in(built: &Inventory) -> Result<Vec<BuiltType>> {
    let mut by_type = BTreeMap::<_, Vec<&BuiltResource>>::new();
    for resource in built.of_types(&["*".to_owned()])? {
        by_type
            .entry(resource.kind.clone())
            .or_default()
            .push(resource);
    }
    let describe = |(kind, own): (&String, &Vec<&BuiltResource>)| {
        let link = |(other, targets): (&String, &Vec<&BuiltResource>)| {
            let refers = |it: &&&BuiltResource| {
                targets
                    .iter()
                    .any(|target| target.is_named_in(&it.attributes).unwrap_or(false))
            };
            let count = own.iter().filter(refers).count();
            (count > 0 && other != kind).then(|| (other.clone(), count))
        };
        BuiltType {
            kind: kind.clone(),
            count: own.len(),
            links: by_type.iter().filter_map(link).collect(),
        }
    };
    Ok(by_type.iter().map(describe).collect())
}
