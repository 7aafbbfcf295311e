//! The files of code that can be rewritten, and the blocks and attributes in them.

use std::collections::BTreeMap;
use std::ops::Range;

use hcl_edit::Span;
use hcl_edit::structure::{Block, Body, Structure};

use crate::base::join;
use crate::files::{Folder, RelPath, Tree};
use crate::terraform::code::hcl::{self, Splice};
use crate::terraform::names::{self, ConfigName};

/// Configuration and test files, as far as they are valid HCL in UTF-8.
pub struct Code(pub(super) BTreeMap<RelPath, (String, Body)>);

/// A block or an attribute of a configuration, at any depth.
pub struct Part<'c> {
    pub file: &'c RelPath,
    /// As `drop` spells it: `resource.random_id.web.byte_length`.
    pub address: String,
    /// The blocks that it stands in, outermost first.
    pub within: Vec<&'c Block>,
    pub structure: &'c Structure,
    pub span: Range<usize>,
    /// Of the whole file.
    pub source: &'c str,
}

#[derive(Default)]
pub struct Rewrite {
    /// The new text of each file that changes. `None` removes it.
    pub files: BTreeMap<RelPath, Option<String>>,
    /// By a module's folder, the `moved` blocks that let a state follow.
    pub moves: BTreeMap<RelPath, String>,
}

impl Code {
    pub fn of(work: &Folder) -> Self {
        let read = |path: RelPath| {
            let is_code = ConfigName::of(path.name()).is_some() || names::is_test(path.name());
            let text = String::from_utf8(is_code.then(|| work.read(&path).ok())??).ok()?;
            let body = hcl::parse_layout(&path, text.as_bytes(), work.limits()).ok()?;
            Some((path, (text, body)))
        };
        Self(
            work.work_files()
                .unwrap_or_default()
                .into_iter()
                .filter_map(read)
                .collect(),
        )
    }

    /// In the order written. Test files have none.
    pub fn parts(&self) -> Vec<Part<'_>> {
        let mut parts = Vec::new();
        for (file, (source, body)) in self.0.iter().filter(|(it, _)| !names::is_test(it.name())) {
            let mut pending = Vec::from_iter(body.iter().map(|it| (Vec::new(), it)));
            pending.reverse();
            while let Some((within, structure)) = pending.pop() {
                let own_name = match structure {
                    Structure::Attribute(it) => it.key.to_string(),
                    Structure::Block(block) => {
                        let inside = [&within[..], &[block]].concat();
                        let first = pending.len();
                        pending.extend(block.body.iter().map(|it| (inside.clone(), it)));
                        pending[first..].reverse();
                        heading(block)
                    }
                };
                parts.push(Part {
                    address: join(within.iter().copied().map(heading).chain([own_name]), "."),
                    span: structure.span().unwrap_or_default(),
                    file,
                    within,
                    structure,
                    source,
                });
            }
        }
        parts
    }

    /// Those that `earlier` does not have word for word, in any file.
    pub fn parts_beyond(&self, earlier: &Self) -> Vec<Part<'_>> {
        let given = earlier.parts();
        let mut parts = self.parts();
        parts.retain(|part| {
            let is_same = |it: &Part<'_>| {
                it.address == part.address
                    && it
                        .text()
                        .split_whitespace()
                        .eq(part.text().split_whitespace())
            };
            !given.iter().any(is_same)
        });
        parts
    }

    /// The resources and the calls of modules, as `TYPE.NAME` and `module.NAME`.
    pub fn names(&self) -> Vec<String> {
        self.parts().iter().filter_map(Part::name).collect()
    }
}

impl<'c> Part<'c> {
    pub fn text(&self) -> &'c str {
        self.source.get(self.span.clone()).unwrap_or_default()
    }

    /// That of its outermost block, such as `resource`.
    pub fn kind(&self) -> &'c str {
        let top = self.within.first().copied().or(self.structure.as_block());
        top.map_or("", |it| it.ident.as_str())
    }

    pub fn line(&self) -> usize {
        *hcl::Lines::of(self.source.as_bytes())
            .around(&self.span)
            .start()
    }

    /// For a resource, a data source or a call of a module: `TYPE.NAME` or `module.NAME`.
    pub fn name(&self) -> Option<String> {
        match self.kind() {
            _ if !self.within.is_empty() => None,
            "resource" | "data" => Some(self.address.split_once('.')?.1.to_owned()),
            "module" => Some(self.address.clone()),
            _ => None,
        }
    }
}

impl Rewrite {
    pub(super) fn add_move(&mut self, dir: RelPath, from: &str, to: &str) {
        *self.moves.entry(dir).or_default() +=
            &format!("moved {{\n  from = {from}\n  to   = {to}\n}}\n");
    }
}

pub(super) fn spliced(source: &str, edits: Vec<Splice>) -> String {
    String::from_utf8_lossy(&hcl::splice(source.as_bytes(), edits)).into_owned()
}

fn heading(block: &Block) -> String {
    let labels = block.labels.iter().map(|it| it.as_str());
    join([block.ident.as_str()].into_iter().chain(labels), ".")
}
