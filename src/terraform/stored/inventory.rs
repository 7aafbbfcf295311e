//! What an apply has made: each resource, with the place in the code that declares it.

use std::collections::{BTreeMap, BTreeSet};

use regex::{Captures, Regex, regex};

use crate::base::{Fault, Result, join, shorten};
use crate::terraform::adapt::mirror::MIRRORED;
use crate::terraform::code::block::Block;
use crate::terraform::code::flow::Influence;
use crate::terraform::code::modules::{ModuleTree, Place, block_name};
use crate::value::{Data, Origin, Value};

pub const DECLARATION_FIELDS: [&str; 6] = ["address", "type", "name", "module", "file", "line"];

/// A shorter id, such as a region or a number, reads well as it is and stands in other texts by chance.
const SHORTEST_MADE_UP_ID: usize = 16;

#[derive(Clone, Default)]
pub struct Inventory {
    pub resources: Vec<BuiltResource>,
    outputs: Option<Value>,
    /// The types of which it is not known which resources there are, and why.
    unknown_types: BTreeMap<String, Fault>,
}

/// One instance of a resource or a data source.
#[derive(Clone)]
pub struct BuiltResource {
    pub address: String,
    /// That of a data source starts with `data.`.
    pub kind: String,
    pub attributes: Value,
    /// The texts by which others refer to it, each with the name of its attribute.
    pub ids: Vec<(String, String)>,
    /// Its module's index in the tree, and its block's name there.
    module: usize,
    block: String,
}

impl Inventory {
    /// `state` is as the function `state` gives it. `identifiers` are the attributes that name an object.
    pub fn of(state: &Value, tree: &ModuleTree, identifiers: &BTreeSet<String>) -> Result<Self> {
        let mut resources = Vec::new();
        for part in ["resources", "data"] {
            for (address, attributes) in state.get(part)?.entries()? {
                resources.push(BuiltResource::new(address, attributes, tree, identifiers));
            }
        }
        let addresses = AddressesById::of(&resources, tree);
        for resource in &mut resources {
            addresses.mark(&mut resource.attributes);
            let place = resource
                .attributes
                .origin()
                .map(Origin::place)
                .unwrap_or_default();
            let words = format!("{} ({place})", shorten(&resource.address, 160));
            resource.attributes = resource.attributes.clone().shown_as(words);
        }
        let mut outputs = state.get("outputs")?;
        addresses.mark(&mut outputs);
        Ok(Self {
            resources,
            outputs: Some(outputs),
            unknown_types: BTreeMap::new(),
        })
    }

    /// Makes unknown whatever a value may have decided. Asking for any of that then fails for this reason.
    pub fn withhold(&mut self, tree: &ModuleTree, influence: &Influence, reason: &Fault) {
        for (index, module) in tree.modules.iter().enumerate() {
            for block in module
                .config
                .of_kind("resource")
                .chain(module.config.of_kind("data"))
            {
                let name = block_name(&block.kind, &block.labels);
                if influence.decides_instances(index, &name) {
                    self.unknown_types
                        .entry(kind_of(&name).to_owned())
                        .or_insert(reason.clone());
                }
            }
        }
        for it in &mut self.resources {
            if !influence.reaches(it.module, &it.block) {
                continue;
            }
            let decides = |part: &str, field: Option<&str>| {
                influence.decides(it.module, &it.block, part, field)
            };
            it.attributes
                .withhold_entries(|part| decides(part, None), reason);
            for (part, _) in it
                .attributes
                .without_withheld()
                .entries()
                .unwrap_or_default()
            {
                let nested = it
                    .attributes
                    .part_mut(&part)
                    .map_or(Vec::new(), Value::parts_mut);
                nested.into_iter().for_each(|block| {
                    block.withhold_entries(|field| decides(&part, Some(field)), reason)
                });
            }
        }
        if let Some(outputs) = &mut self.outputs {
            outputs.withhold_entries(
                |name| influence.reaches(0, &block_name("output", [name])),
                reason,
            );
        }
    }

    /// A type may end in `*`.
    pub fn of_types(&self, types: &[String]) -> Result<Vec<&BuiltResource>> {
        let is_meant = |kind: &str| {
            types.iter().any(|wanted| match wanted.strip_suffix('*') {
                Some(start) => {
                    kind.starts_with(start)
                        && kind.starts_with("data.") == start.starts_with("data.")
                }
                None => kind == wanted,
            })
        };
        match self.unknown_types.iter().find(|(kind, _)| is_meant(kind)) {
            Some((_, reason)) => Err(reason.clone()),
            None => Ok(self
                .resources
                .iter()
                .filter(|it| is_meant(&it.kind))
                .collect()),
        }
    }

    /// The resource that a value is, or was read from.
    pub fn owner_of(&self, value: &Value) -> Result<&BuiltResource> {
        let address = value.origin().and_then(Origin::address);
        let owner = self
            .resources
            .iter()
            .find(|it| Some(&*it.address) == address);
        owner.ok_or_else(|| value.mismatch(tr!("a resource")).into())
    }

    pub fn outputs(&self) -> Value {
        let outputs = self.outputs.clone().unwrap_or(Value::map::<String>([]));
        outputs.at(Origin::described(tr!("the list of outputs")))
    }
}

impl BuiltResource {
    fn new(
        address: String,
        attributes: Value,
        tree: &ModuleTree,
        identifiers: &BTreeSet<String>,
    ) -> Self {
        let without_keys = regex!(r#"\[("([^"\\]|\\.)*"|[0-9]+)\]"#).replace_all(&address, "");
        let (mut calls, mut block) = (Vec::new(), &*without_keys);
        while let Some((call, rest)) = block
            .strip_prefix("module.")
            .and_then(|it| it.split_once('.'))
        {
            calls.push(call.to_owned());
            block = rest;
        }
        let place = learner_s_place(tree, &calls, block);
        let file = place.map_or(&tree.modules[0].dir, |it| &it.file);
        let line = place.and_then(|it| Some(*it.lines.as_ref()?.start()));
        let kind = kind_of(block).to_owned();
        let id = |name: String| {
            Some((
                attributes
                    .find(&name)?
                    .str()
                    .ok()
                    .filter(|it| !it.is_empty())?
                    .to_owned(),
                name,
            ))
        };
        Self {
            ids: identifiers.iter().cloned().filter_map(id).collect(),
            attributes: attributes
                .clone()
                .at(Origin::resource(&address, file, line)),
            module: tree.find(&calls).unwrap_or(usize::MAX),
            block: block.to_owned(),
            address: address.clone(),
            kind,
        }
    }

    pub fn has(&self, attribute: &str, value: &Value) -> Result<bool> {
        self.attributes
            .require_none_withheld(|it| it.key == attribute.into())?;
        Ok(self
            .attributes
            .find(attribute)
            .is_some_and(|own| own == *value))
    }

    /// Whether one of its ids stands in a value, other than in itself.
    pub fn is_named_in(&self, value: &Value) -> Result<bool> {
        let parts = match value.data() {
            Data::String(text) => return Ok(self.ids.iter().any(|(id, _)| **id == **text)),
            Data::List(items) => Vec::from_iter(items.iter()),
            Data::Map(entries) if *value != self.attributes => {
                entries.iter().map(|(_, it)| it).collect()
            }
            _ => return Ok(false),
        };
        for part in parts {
            if self.is_named_in(part)? {
                return Ok(true);
            }
        }
        value.require_whole().map(|()| false)
    }

    pub fn declaration(&self) -> Value {
        let origin = self.attributes.origin();
        let module = self
            .address
            .rfind(&self.block)
            .map_or("", |at| self.address[..at].trim_end_matches('.'));
        let fields = [
            self.address.as_str().into(),
            self.kind.as_str().into(),
            self.block.rsplit('.').next().into(),
            module.into(),
            origin.and_then(Origin::file_name).into(),
            origin.and_then(Origin::line_of_block).into(),
        ];
        Value::map(DECLARATION_FIELDS.into_iter().zip(fields))
    }

    /// Whether the code gives this text, as it does a name that is also the id.
    fn is_given(&self, text: &str, tree: &ModuleTree) -> bool {
        let blocks = tree
            .modules
            .get(self.module)
            .into_iter()
            .flat_map(|it| &it.config.blocks);
        let is_own = |it: &&Block| block_name(&it.kind, &it.labels) == self.block;
        let mut given = blocks.filter(is_own).flat_map(|it| it.attrs.keys());
        given.any(|name| self.attributes.find(name) == Some(text.into()))
    }
}

fn kind_of(block: &str) -> &str {
    block.rsplit_once('.').map_or(block, |(kind, _)| kind)
}

/// For what a mirrored module declares, that is where the learner calls it.
fn learner_s_place<'t>(tree: &'t ModuleTree, calls: &[String], block: &str) -> Option<&'t Place> {
    let module = tree
        .find(calls)
        .map(|index| &tree.modules[index])
        .filter(|it| !it.dir.has_part(MIRRORED));
    module.and_then(|it| it.place_of(block)).or_else(|| {
        let (call, outer) = calls.split_last()?;
        learner_s_place(tree, outer, &block_name("module", [call]))
    })
}

/// What each made-up id stands for.
struct AddressesById {
    addresses: BTreeMap<String, String>,
    /// `None` if there are none, or too many to look for inside a text.
    any: Option<Regex>,
}

impl AddressesById {
    fn of(resources: &[BuiltResource], tree: &ModuleTree) -> Self {
        let mut ids = Vec::from_iter(
            resources
                .iter()
                .flat_map(|it| it.ids.iter().map(move |id| (it, id))),
        );
        ids.retain(|(it, (id, _))| id.len() >= SHORTEST_MADE_UP_ID && !it.is_given(id, tree));
        ids.sort_by_key(|(_, (_, attribute))| attribute != "id");
        let mut addresses = BTreeMap::new();
        for (resource, (id, attribute)) in ids {
            addresses
                .entry(id.clone())
                .or_insert_with(|| match attribute.as_str() {
                    "id" => resource.address.clone(),
                    _ => format!("{}.{attribute}", resource.address),
                });
        }
        // In reverse order, an id comes before those that it starts with.
        let pattern = join(addresses.keys().rev().map(|it| regex::escape(it)), "|");
        Self {
            any: Regex::new(&pattern).ok().filter(|_| !pattern.is_empty()),
            addresses,
        }
    }

    fn mark(&self, value: &mut Value) {
        value
            .parts_mut()
            .into_iter()
            .for_each(|part| self.mark(part));
        let Data::String(text) = value.data() else {
            return;
        };
        let words = match (self.addresses.get(&**text), &self.any) {
            (Some(address), _) => address.clone(),
            (None, Some(any)) if any.is_match(text) => any
                .replace_all(text, |id: &Captures| {
                    format!("${{{}}}", self.addresses[&id[0]])
                })
                .into_owned(),
            _ => return,
        };
        *value = value.clone().shown_as(words);
    }
}
