//! Tells the root modules in a repository from the modules that they call, and from those that nothing calls.

use std::collections::{BTreeMap, BTreeSet};

use regex::regex;

use super::config;
use super::modules::{local_calls, local_source};
use super::remote_module::RemoteModule;
use crate::files::{Folder, RelPath, Tree};
use crate::terraform::names::{self, ConfigName};

/// What the configuration files of one folder hold.
#[derive(Default)]
struct ModuleOutline {
    types: BTreeSet<String>,
    calls: BTreeSet<RelPath>,
    /// Whether it may declare more: it calls a remote module, or has a file that cannot be read.
    may_hold_more: bool,
    has_backend: bool,
    has_provider: bool,
}

/// The configurations of a submission, by folder.
pub struct Configurations(BTreeMap<RelPath, ModuleOutline>);

impl Configurations {
    pub fn of(work: &Folder) -> Self {
        let mut outlines = BTreeMap::<_, ModuleOutline>::new();
        for path in work.work_files().unwrap_or_default() {
            let is_hidden = path.to_string().split('/').any(|it| it.starts_with('.'));
            if ConfigName::of(path.name()).is_some()
                && names::is_learner_s_input(&path)
                && !is_hidden
            {
                outlines.entry(path.parent()).or_default().add(work, &path);
            }
        }
        Self(outlines)
    }

    pub fn has(&self, dir: &RelPath) -> bool {
        self.0.contains_key(dir)
    }

    /// The types of all resources that any of them declares.
    pub fn resource_types(&self) -> impl Iterator<Item = &String> {
        self.0.values().flat_map(|it| &it.types)
    }

    /// The likeliest first.
    pub fn roots(&self) -> Vec<&RelPath> {
        let called = BTreeSet::from_iter(self.0.values().flat_map(|it| &it.calls));
        let shelves = BTreeSet::from_iter(called.iter().map(|it| it.parent()));
        let is_root = |(dir, outline): &(&RelPath, &ModuleOutline)| {
            let is_bare = !outline.has_provider && outline.calls.is_empty() && !dir.is_root();
            let is_spare = dir.has_part("modules") || (is_bare && shelves.contains(&dir.parent()));
            !called.contains(dir) && (outline.has_backend || !is_spare)
        };
        let mut roots = Vec::from_iter(self.0.iter().filter(is_root));
        roots.sort_by_key(|(dir, it)| (!it.has_backend, !it.has_provider, dir.depth()));
        roots.into_iter().map(|(dir, _)| dir).collect()
    }

    /// The roots that declare the first of these types that any does, themselves or through a module.
    /// Failing that, those that may. With no types, all roots.
    pub fn roots_that_hold(&self, types: &[String]) -> Vec<&RelPath> {
        let roots = self.roots();
        let those_with = |is_it: &dyn Fn(&ModuleOutline) -> bool| {
            Vec::from_iter(
                roots
                    .iter()
                    .copied()
                    .filter(|root| self.with_modules(root).into_iter().any(is_it)),
            )
        };
        let mut holders = types
            .iter()
            .map(|kind| those_with(&|it| it.types.contains(kind)));
        let mut holders = holders
            .find(|it| !it.is_empty())
            .unwrap_or_else(|| those_with(&|it| it.may_hold_more || types.is_empty()));
        let is_set_up = |dir: &&RelPath| self.0[*dir].has_backend || self.0[*dir].has_provider;
        if holders.iter().any(is_set_up) {
            holders.retain(is_set_up);
        }
        holders
    }

    fn with_modules<'s>(&'s self, root: &'s RelPath) -> Vec<&'s ModuleOutline> {
        let (mut pending, mut seen, mut found) = (vec![root], BTreeSet::new(), Vec::new());
        while let Some(dir) = pending.pop() {
            if seen.insert(dir)
                && let Some(outline) = self.0.get(dir)
            {
                pending.extend(&outline.calls);
                found.push(outline);
            }
        }
        found
    }
}

impl ModuleOutline {
    fn add(&mut self, work: &Folder, file: &RelPath) {
        let (bytes, dir) = (work.read(file).unwrap_or_default(), file.parent());
        let Ok(config) = config::parse(file, &bytes, work.limits()) else {
            // A slip in one file must not make another folder the root.
            let text = String::from_utf8_lossy(&bytes);
            let sources = regex!(r#"(?m)^\s*source\s*=\s*"([^"]+)""#).captures_iter(&text);
            self.calls
                .extend(sources.filter_map(|it| local_source(&it[1], &dir)));
            let types = regex!(r#"(?m)^\s*resource\s+"?([\w-]+)"#).captures_iter(&text);
            self.types.extend(types.map(|it| it[1].to_owned()));
            self.has_provider |= regex!(r"(?m)^\s*provider\s").is_match(&text);
            self.may_hold_more = true;
            return;
        };
        self.types
            .extend(config.of_kind("resource").map(|it| it.label().to_owned()));
        self.calls
            .extend(local_calls(&config, &dir).map(|(_, dir)| dir));
        self.calls.remove(&dir);
        self.may_hold_more |= config
            .of_kind("module")
            .any(|it| RemoteModule::called_by(it).is_some());
        self.has_provider |= config.of_kind("provider").next().is_some();
        let mut settings = config.of_kind("terraform").flat_map(|it| &it.blocks);
        self.has_backend |= settings.any(|it| matches!(&*it.kind, "backend" | "cloud"));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::join;
    use crate::testing::Fixture;

    const NET: &str = r#"resource "x_net" "a" {}"#;
    const DISK: &str = r#"resource "x_disk" "a" {}"#;
    const SET_UP: &str = r#"provider "x" {}"#;
    const CALL: &str = r#"module "m" { source = "../parts/net" }"#;
    const REMOTE: &str = r#"module "m" { source = "acme/net/x" }"#;

    #[test]
    fn the_root_is_the_folder_that_holds_the_type() {
        let broken = "module \"m\" {\n source = \"./net\"\n";
        for (files, wanted) in [
            (
                &[("a/1.tf", DISK), ("a/2.tf", SET_UP), ("b/main.tf", NET)][..],
                "b",
            ),
            (
                &[
                    ("main.tf", DISK),
                    ("live/main.tf", CALL),
                    ("parts/net/main.tf", NET),
                ],
                "live",
            ),
            (&[("main.tf", SET_UP), ("modules/net/main.tf", NET)], ""),
            (
                &[
                    ("live/main.tf", CALL),
                    ("parts/net/main.tf", DISK),
                    ("parts/spare/main.tf", NET),
                ],
                "live",
            ),
            (
                &[("b/1.tf", NET), ("b/2.tf", SET_UP), ("a/draft.tf", NET)],
                "b",
            ),
            (
                &[
                    ("dev/main.tf", NET),
                    ("prod/main.tf", NET),
                    (".old/main.tf", NET),
                ],
                "dev prod",
            ),
            (&[("a/main.tf", SET_UP), ("b/main.tf", REMOTE)], "b"),
            (&[("main.tf", broken), ("net/main.tf", NET)], "."),
        ] {
            let work = Fixture::new(files);
            let all = Configurations::of(&work.folder());
            let roots = all.roots_that_hold(&["x_net".to_owned(), "x_disk".to_owned()]);
            assert_eq!(join(roots, " "), wanted, "{files:?}");
        }
    }
}
