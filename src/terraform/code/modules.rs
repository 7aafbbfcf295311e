//! The modules that a configuration calls, and where their blocks stand.

use super::requirements::requirements;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Range, RangeInclusive};
use std::rc::Rc;

use hcl_edit::Span;
use hcl_edit::structure::Structure;

use super::block::Block;
use super::remote_module::RemoteModule;
use super::{config, hcl};
use crate::base::join;
use crate::files::{Folder, RelPath, Tree};
use crate::terraform::names;

/// Far fewer make a real configuration, and a module may even call itself.
pub const MOST_MODULE_CALLS: usize = 200;

/// A root module, which comes first, and each call below it. A module that cannot be read is empty.
pub struct ModuleTree {
    pub modules: Vec<Module>,
    /// Those that lie outside the folder.
    pub remote: Vec<RemoteModule>,
    /// False if there were too many calls to follow.
    pub is_whole: bool,
}

/// One call of a module, however many instances it has.
pub struct Module {
    /// The names of the calls that lead to it.
    pub calls: Vec<String>,
    pub dir: RelPath,
    pub config: Rc<Block>,
    pub places: Rc<Vec<Place>>,
}

/// The lines of a block, or of one of its parts. A part comes before its block.
pub struct Place {
    pub file: RelPath,
    /// `None` in JSON.
    pub lines: Option<RangeInclusive<usize>>,
    /// As an expression would name it: `var.size`, `local.name`, `data.local_file.key`.
    pub block: String,
    /// An attribute or a kind of nested block. Empty for the whole.
    pub part: String,
}

impl ModuleTree {
    pub fn of(folder: &Folder, root: &RelPath) -> Self {
        let mut read = BTreeMap::new();
        let mut module_in = |dir: RelPath, calls: Vec<String>| {
            let (config, places) = read.entry(dir.clone()).or_insert_with(|| {
                let config = config::in_folder(folder, &dir).unwrap_or_default();
                let places = places_in(folder, &dir, &config);
                (Rc::new(config), Rc::new(places))
            });
            Module {
                calls,
                dir,
                config: Rc::clone(config),
                places: Rc::clone(places),
            }
        };
        let (mut modules, mut remote) = (vec![module_in(root.clone(), Vec::new())], Vec::new());
        let mut done = 0;
        while let Some(caller) = modules.get(done)
            && modules.len() <= MOST_MODULE_CALLS
        {
            remote.extend(
                caller
                    .config
                    .of_kind("module")
                    .filter_map(RemoteModule::called_by),
            );
            let called = local_calls(&caller.config, &caller.dir).take(MOST_MODULE_CALLS);
            let called = called.map(|(name, dir)| {
                module_in(dir, [&caller.calls[..], &[name.to_owned()]].concat())
            });
            let called = Vec::from_iter(called);
            modules.extend(called);
            done += 1;
        }
        Self {
            is_whole: done == modules.len(),
            modules,
            remote,
        }
    }

    /// Those that any module needs, by their names in the settings.
    pub fn providers(&self) -> BTreeSet<String> {
        let required = self.modules.iter().flat_map(|it| requirements(&it.config));
        required.map(|it| it.key()).collect()
    }

    /// The index of the module that these calls lead to.
    pub fn find(&self, calls: &[String]) -> Option<usize> {
        self.modules.iter().position(|it| it.calls == calls)
    }
}

impl Module {
    pub fn place_of(&self, block: &str) -> Option<&Place> {
        self.places
            .iter()
            .find(|it| it.block == block && it.part.is_empty())
    }

    /// The innermost on a line. In JSON, all in the file.
    pub fn places_at(&self, file: &RelPath, line: usize) -> Vec<&Place> {
        let is_there =
            |it: &&Place| it.file == *file && it.lines.as_ref().is_none_or(|it| it.contains(&line));
        let mut places = Vec::from_iter(self.places.iter().filter(is_there));
        if places.first().is_some_and(|it| it.lines.is_some()) {
            places.truncate(1);
        }
        places
    }
}

/// The name and the folder of each call of a module that lies in the same work.
pub fn local_calls<'c>(
    config: &'c Block,
    dir: &'c RelPath,
) -> impl Iterator<Item = (&'c str, RelPath)> {
    config.of_kind("module").filter_map(|call| {
        Some((
            call.label(),
            local_source(&call.attr("source")?.text().ok()?, dir)?,
        ))
    })
}

/// The engines take backslashes there on any system.
pub fn local_source(source: &str, dir: &RelPath) -> Option<RelPath> {
    source
        .starts_with('.')
        .then(|| dir.join(source.replace('\\', "/")).ok())?
}

pub fn block_name(kind: &str, labels: impl IntoIterator<Item: ToString>) -> String {
    let labels = join(labels, ".");
    match kind {
        "resource" => labels,
        "variable" => format!("var.{labels}"),
        _ => format!("{kind}.{labels}"),
    }
}

fn places_in(folder: &Folder, dir: &RelPath, config: &Block) -> Vec<Place> {
    let mut places = Vec::new();
    for file in config::files(folder, dir).unwrap_or_default() {
        if names::is_native_hcl(file.name()) {
            places.extend(places_in_file(folder, &file).unwrap_or_default());
            continue;
        }
        places.extend(
            config
                .blocks
                .iter()
                .filter(|it| it.file == file)
                .map(|it| Place {
                    file: file.clone(),
                    lines: None,
                    block: block_name(&it.kind, &it.labels),
                    part: String::new(),
                }),
        );
    }
    places
}

fn places_in_file(folder: &Folder, file: &RelPath) -> Option<Vec<Place>> {
    let bytes = folder.read(file).ok()?;
    let lines = hcl::Lines::of(&bytes);
    let place = |span: Option<Range<usize>>, block: &str, part: &str| Place {
        file: file.clone(),
        lines: span.map(|it| lines.around(&it)),
        block: block.to_owned(),
        part: part.to_owned(),
    };
    let mut places = Vec::new();
    for block in hcl::parse_layout(file, &bytes, folder.limits())
        .ok()?
        .blocks()
    {
        let name = block_name(&block.ident, block.labels.iter().map(|it| it.as_str()));
        for part in block.body.iter() {
            places.push(match (block.ident.as_str(), part) {
                ("locals", Structure::Attribute(it)) => {
                    place(it.span(), &block_name("local", [it.key.as_str()]), "")
                }
                ("variable", _) => continue,
                (_, Structure::Attribute(it)) => place(it.span(), &name, &it.key),
                (_, Structure::Block(it)) => match it.labels.first() {
                    Some(label) if it.ident.as_str() == "dynamic" => {
                        place(it.span(), &name, label.as_str())
                    }
                    _ => place(it.span(), &name, &it.ident),
                },
            });
        }
        places.push(place(block.span(), &name, ""));
    }
    Some(places)
}
