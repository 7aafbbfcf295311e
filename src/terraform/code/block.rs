//! A block of a configuration, and how those of override files are merged into it.

use std::collections::{BTreeMap, BTreeSet};

use crate::base::join;
use crate::files::RelPath;

use crate::value::{Origin, Value};

/// A whole configuration is a block of no kind.
#[derive(Default)]
pub struct Block {
    pub kind: String,
    pub labels: Vec<String>,
    pub attrs: BTreeMap<String, Value>,
    pub blocks: Vec<Block>,
    pub file: RelPath,
}

/// An override replaces attributes one by one, and nested blocks type by type.
pub fn merge(blocks: &mut Vec<Block>, overrides: Vec<Block>) {
    if overrides.is_empty() {
        return;
    }
    // Overrides of one block are merged with each other first, so that each block is visited once.
    let mut merged: Vec<Block> = Vec::new();
    let mut places = BTreeMap::new();
    for newer in overrides {
        let place = *places.entry(newer.identity()).or_insert(merged.len());
        match merged.get_mut(place) {
            Some(older) => {
                older.make_room_for(&newer);
                older.take_in(newer);
            }
            None => merged.push(newer),
        }
    }
    let mut first_matches = vec![None; merged.len()];
    for (index, block) in blocks.iter_mut().enumerate() {
        if let Some(&place) = places.get(&block.identity()) {
            block.make_room_for(&merged[place]);
            first_matches[place].get_or_insert(index);
        }
    }
    for (newer, first_match) in merged.into_iter().zip(first_matches) {
        match first_match {
            Some(index) => blocks[index].take_in(newer),
            None => blocks.push(newer),
        }
    }
}

impl Block {
    pub fn whole(blocks: Vec<Self>) -> Self {
        Self {
            blocks,
            ..Self::default()
        }
    }

    pub fn of_kind(&self, kind: &str) -> impl Iterator<Item = &Self> {
        self.blocks.iter().filter(move |it| it.kind == kind)
    }

    /// The first, or else empty.
    pub fn label(&self) -> &str {
        self.labels.first().map_or("", String::as_str)
    }

    pub fn attr(&self, name: &str) -> Option<Value> {
        self.attrs.get(name).cloned()
    }

    /// As expressions see them.
    pub fn list(blocks: Vec<Self>) -> Value {
        blocks.into_iter().map(Self::into_value).collect()
    }

    fn into_value(self) -> Value {
        let address = join(std::iter::once(&self.kind).chain(&self.labels), ".");
        let origin = Origin::file(&self.file).join(&address);
        let block = Value::map([
            ("type", self.kind.into()),
            ("labels", self.labels.into_iter().collect()),
            ("attrs", Value::map(self.attrs).at(origin.clone())),
            ("blocks", Self::list(self.blocks)),
            ("file", self.file.to_string().into()),
        ]);
        block.at(origin)
    }

    /// What an override has in common with the block that it is for.
    fn identity(&self) -> (String, Vec<String>, Option<String>) {
        let alias = self.attrs.get("alias").filter(|_| self.kind == "provider");
        (
            self.kind.clone(),
            self.labels.clone(),
            alias.map(Value::to_json),
        )
    }

    fn merges_by_attribute(&self) -> bool {
        matches!(self.kind.as_str(), "lifecycle" | "required_providers")
    }

    /// Nested blocks of one family replace each other.
    fn family(&self) -> &str {
        match self.kind.as_str() {
            "cloud" => "backend",
            kind => kind,
        }
    }

    /// Removes what an override replaces.
    fn make_room_for(&mut self, newer: &Self) {
        // Going through the shorter of the two keeps many `locals` blocks from taking long.
        if newer.attrs.len() < self.attrs.len() {
            for key in newer.attrs.keys() {
                self.attrs.remove(key);
            }
        } else {
            self.attrs.retain(|key, _| !newer.attrs.contains_key(key));
        }
        let mut replaced = BTreeSet::new();
        for new in &newer.blocks {
            if new.merges_by_attribute() {
                let alike = self.blocks.iter_mut().filter(|old| old.kind == new.kind);
                alike.for_each(|old| old.make_room_for(new));
            } else {
                replaced.insert(new.family());
            }
        }
        self.blocks.retain(|old| !replaced.contains(old.family()));
    }

    fn take_in(&mut self, newer: Self) {
        self.attrs.extend(newer.attrs);
        let nested = newer.blocks.into_iter();
        let (merging, replacing): (Vec<_>, Vec<_>) = nested.partition(Self::merges_by_attribute);
        merge(&mut self.blocks, merging);
        self.blocks.extend(replacing);
    }
}
