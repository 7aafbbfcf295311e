//! Follows a value through locals, modules and references, to all that it may decide.
//!
//! It reads the text of expressions, and errs on the side of reaching too far.

use std::collections::{BTreeMap, BTreeSet};

use regex::regex;

use super::block::Block;
use super::modules::{ModuleTree, block_name};
use crate::files::RelPath;
use crate::value::{Data, Value};

/// The parts that stand for any part of a block, and for which instances it has.
const ANY: &str = "";
const INSTANCES: &str = "#";
/// After a part's name, in place of one of its fields: the part itself, or how many such blocks there are.
const WHOLE: &str = "*";

/// A module's index, a block's name, and one of its parts.
type Spot = (usize, String, String);

/// From each spot to those that are computed from it.
pub struct Flow<'t> {
    tree: &'t ModuleTree,
    next: BTreeMap<Spot, Vec<Spot>>,
    /// The texts in each.
    texts: Vec<(Spot, String)>,
}

/// All that one value may decide.
pub struct Influence(BTreeSet<Spot>);

impl<'t> Flow<'t> {
    pub fn of(tree: &'t ModuleTree) -> Self {
        let mut flow = Self {
            tree,
            next: BTreeMap::new(),
            texts: Vec::new(),
        };
        for (index, module) in tree.modules.iter().enumerate() {
            module
                .config
                .blocks
                .iter()
                .for_each(|block| flow.add_block(index, block));
        }
        let texts = std::mem::take(&mut flow.texts);
        let part_of = |(module, block, field): &Spot| {
            spot(*module, block, field.split('.').next().unwrap_or(field))
        };
        let written = BTreeSet::from_iter(texts.iter().map(|(it, _)| part_of(it)));
        let asked_for = BTreeSet::from_iter(texts.iter().flat_map(|(_, text)| fields_in(text)));
        for (spot, text) in &texts {
            for (block, field) in references_in(text) {
                for source in flow.sources(spot.0, &block, field, &written, &asked_for) {
                    flow.link(source, spot.clone());
                }
            }
        }
        flow.texts = texts;
        flow
    }

    pub fn of_variable(&self, name: &str) -> Influence {
        self.spread(vec![spot(0, &block_name("variable", [name]), ANY)])
    }

    /// Of the expressions that have these words.
    pub fn of_text(&self, words: &str) -> Influence {
        let holders = self.texts.iter().filter(|(_, text)| text.contains(words));
        self.spread(holders.map(|(spot, _)| spot.clone()).collect())
    }

    fn spread(&self, mut pending: Vec<Spot>) -> Influence {
        let mut reached = BTreeSet::new();
        while let Some(spot) = pending.pop() {
            if reached.insert(spot.clone()) {
                pending.extend(self.next.get(&spot).into_iter().flatten().cloned());
            }
        }
        Influence(reached)
    }

    fn link(&mut self, from: Spot, to: Spot) {
        self.next.entry(from).or_default().push(to);
    }

    fn called(&self, module: usize, call: &str) -> Option<usize> {
        self.tree
            .find(&[&self.tree.modules[module].calls[..], &[call.to_owned()]].concat())
    }

    fn add_block(&mut self, module: usize, block: &Block) {
        let name = block_name(&block.kind, &block.labels);
        let called = self
            .called(module, block.label())
            .filter(|_| block.kind == "module");
        for (part, field, text) in parts_of(block) {
            let own = match (&*block.kind, part) {
                ("locals", _) => spot(module, &block_name("local", [part]), ANY),
                ("variable" | "terraform", _) | (_, "depends_on" | "description") => continue,
                (_, "count" | "for_each") => spot(module, &name, INSTANCES),
                _ => spot(module, &name, part),
            };
            self.link(own.clone(), spot(module, &name, ANY));
            if let Some(called) = called {
                self.link(
                    own.clone(),
                    spot(called, &block_name("variable", [part]), ANY),
                );
            }
            let narrow = spot(module, &own.1, &format!("{}.{field}", own.2));
            self.link(narrow.clone(), own);
            self.texts.push((narrow, text));
        }
        let instances = spot(module, &name, INSTANCES);
        self.link(instances.clone(), spot(module, &name, ANY));
        let tree = self.tree;
        if let Some(called) = called {
            for inner in &tree.modules[called].config.blocks {
                self.link(
                    instances.clone(),
                    spot(called, &block_name(&inner.kind, &inner.labels), INSTANCES),
                );
            }
        }
    }

    /// What a reference is computed from. `written` has the parts that the code gives, and `asked_for`
    /// the fields that it reads of anything.
    fn sources(
        &self,
        module: usize,
        block: &str,
        field: Option<&str>,
        written: &BTreeSet<Spot>,
        asked_for: &BTreeSet<&str>,
    ) -> Vec<Spot> {
        let mut sources = vec![spot(module, block, INSTANCES)];
        match (block.split_once('.').unwrap_or_default(), field) {
            (("module", call), _) => {
                if let Some(called) = self.called(module, call) {
                    let outputs = self.tree.modules[called].config.of_kind("output");
                    let meant = outputs.filter(|it| field.is_none_or(|name| name == it.label()));
                    sources.extend(
                        meant.map(|it| spot(called, &block_name("output", &it.labels), ANY)),
                    );
                }
            }
            (("var" | "local" | "data", _), _) => sources.push(spot(module, block, ANY)),
            (_, Some(field)) if written.contains(&spot(module, block, field)) => {
                sources.push(spot(module, block, field))
            }
            // An id says which object is meant, whatever its attributes are.
            (_, Some(field)) if field.ends_with("id") => {}
            (_, Some(_)) => sources.push(spot(module, block, ANY)),
            (_, None) => {
                let first = spot(module, block, ANY);
                let parts = written
                    .range(first..)
                    .take_while(|it| it.0 == module && it.1 == block);
                sources.extend(parts.filter(|it| asked_for.contains(&*it.2)).cloned());
            }
        }
        sources
    }
}

impl Influence {
    /// Whether it may decide what an engine makes of this line.
    pub fn touches(&self, tree: &ModuleTree, file: &RelPath, line: usize) -> bool {
        tree.modules.iter().enumerate().any(|(index, module)| {
            module.places_at(file, line).iter().any(|it| {
                self.0.contains(&spot(index, &it.block, &it.part))
                    || self.decides_instances(index, &it.block)
            })
        })
    }

    pub fn decides_instances(&self, module: usize, block: &str) -> bool {
        self.0.contains(&spot(module, block, INSTANCES))
    }

    /// Whether it decides anything of a block.
    pub fn reaches(&self, module: usize, block: &str) -> bool {
        self.0.contains(&spot(module, block, ANY))
    }

    /// Whether it decides an attribute, or with a `field`, that field of the nested blocks of this name.
    pub fn decides(&self, module: usize, block: &str, part: &str, field: Option<&str>) -> bool {
        self.0.contains(&spot(
            module,
            block,
            &format!("{part}.{}", field.unwrap_or(WHOLE)),
        ))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

fn spot(module: usize, block: &str, part: &str) -> Spot {
    (module, block.to_owned(), part.to_owned())
}

/// The name of each part, one of its fields, and the texts in that.
fn parts_of(block: &Block) -> Vec<(&str, &str, String)> {
    let mut parts = Vec::from_iter(
        block
            .attrs
            .iter()
            .map(|(key, it)| (key.as_str(), WHOLE, text_of(it))),
    );
    for nested in &block.blocks {
        let (mut part, mut content) = (nested.kind.as_str(), nested);
        if part == "dynamic" {
            part = nested.label();
            parts.extend(nested.attrs.values().map(|it| (part, WHOLE, text_of(it))));
            content = nested.of_kind("content").next().unwrap_or(nested);
        }
        parts.extend(
            content
                .attrs
                .iter()
                .map(|(key, it)| (part, key.as_str(), text_of(it))),
        );
        parts.extend(content.blocks.iter().map(|it| (part, WHOLE, text_in(it))));
    }
    parts
}

fn text_of(value: &Value) -> String {
    match value.data() {
        Data::String(text) => format!("{text}\n"),
        Data::List(items) => items.iter().map(text_of).collect(),
        Data::Map(entries) => entries
            .iter()
            .map(|(key, it)| format!("{key}\n{}", text_of(it)))
            .collect(),
        _ => String::new(),
    }
}

fn text_in(block: &Block) -> String {
    block
        .attrs
        .values()
        .map(text_of)
        .chain(block.blocks.iter().map(text_in))
        .collect()
}

/// Each block that a text may name, with the field that follows.
fn references_in(text: &str) -> impl Iterator<Item = (String, Option<&str>)> {
    let blocks =
        regex!(r"(?:^|[^\w.])((?:data\.)?[A-Za-z_][\w-]*\.[A-Za-z_][\w-]*)").captures_iter(text);
    blocks.filter_map(|found| found.get(1)).map(|block| {
        let field = regex!(r"^(?:\[[^\[\]]*\]|\.\*|\.[0-9]+)?\.([A-Za-z_][\w-]*)")
            .captures(&text[block.end()..]);
        (
            block.as_str().to_owned(),
            field.and_then(|it| it.get(1)).map(|it| it.as_str()),
        )
    })
}

/// The words that follow a dot or stand in quotes, but for the names of variables and locals.
fn fields_in(text: &str) -> impl Iterator<Item = &str> {
    let found = regex!(r#"\b(?:var|local)\.[\w-]+|[."]([A-Za-z_][\w-]*)"#).captures_iter(text);
    found.filter_map(|it| it.get(1)).map(|it| it.as_str())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Fixture;

    const ROOT: &str = r#"
        locals { name = "a-${var.name}" }
        module "m" {
          source = "./m"
          label  = local.name
          many   = var.many
        }
        resource "x_host" "a" {
          net   = module.m.id
          title = module.m.label
          dynamic "rule" {
            for_each = var.rules
            content {}
          }
        }
        resource "x_tie" "a" { for_each = module.m.parts }
        resource "x_tie" "b" { for_each = x_host.a }"#;
    const MODULE: &str = r#"
        resource "x_net" "a" { label = var.label }
        resource "x_part" "a" { count = var.many }
        output "id" { value = x_net.a.id }
        output "label" { value = x_net.a.label }
        output "parts" { value = x_part.a }"#;

    #[test]
    fn a_value_reaches_what_is_computed_from_it_and_nothing_else() {
        let work = Fixture::new(&[("main.tf", ROOT), ("m/main.tf", MODULE)]);
        let tree = ModuleTree::of(&work.folder(), &RelPath::default());
        let flow = Flow::of(&tree);
        let of_resources = |name: &str| {
            let spots = flow
                .of_variable(name)
                .0
                .into_iter()
                .filter(|it| it.1.starts_with("x_") && it.2 != ANY && !it.2.contains('.'));
            Vec::from_iter(spots.map(|(_, block, part)| format!("{block}.{part}")))
        };
        assert_eq!(of_resources("name"), ["x_host.a.title", "x_net.a.label"]);
        assert_eq!(of_resources("many"), ["x_tie.a.#", "x_part.a.#"]);
        assert_eq!(of_resources("rules"), ["x_host.a.rule"]);

        let (name, file) = (flow.of_variable("name"), RelPath::new("main.tf").unwrap());
        let lines = Vec::from_iter((1..=17).filter(|line| name.touches(&tree, &file, *line)));
        assert_eq!(lines, [2, 3, 5, 7, 8, 10, 15]);
    }
}
