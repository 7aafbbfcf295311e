//! What a schema does not say about a provider: defaults, rules for values, what forces a replacement,
//! and what made-up values look like.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value as Json;

use crate::Result;
use crate::pack::{DATA, Pack, RESOURCE};
use crate::schema::Schema;
use crate::shape::Shape;
use crate::templates;

/// In place of a type's name: for every type that has the attribute.
const ANY_TYPE: &str = "*";

/// By the path of a field. Each text in a value is a template.
pub type Table = BTreeMap<String, Json>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Profile {
    /// The releases that ended their major version.
    pub last_releases: Vec<String>,
    /// The attributes, beside `id`, by which one object refers to another.
    pub identifiers: Vec<String>,
    /// The data sources that the real provider cannot read offline.
    pub needs_network: Vec<String>,
    /// The type of each argument of a `provider_meta` block, which no engine prints with the schema.
    pub(crate) meta: Table,
    /// Names that every template can use.
    pub(crate) names: Table,
    resource: BTreeMap<String, Rules>,
    data: BTreeMap<String, Rules>,
    /// The objects that are there before any apply, by type.
    pub(crate) existing: BTreeMap<String, Vec<Table>>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Rules {
    /// For what a configuration leaves out. A plan knows them.
    pub defaults: Table,
    /// For what is computed. Only an apply knows them.
    pub values: Table,
    /// How the provider spells what a configuration gives as `value`.
    pub respells: Table,
    /// What an import tells from the `id` alone.
    pub from_id: Table,
    pub replaces: Vec<String>,
    pub allows: BTreeMap<String, Allowed>,
    pub exactly_one_of: Vec<Vec<String>>,
    pub at_most_one_of: Vec<Vec<String>>,
    /// The type of resource that a data source looks for, if not that of its own name.
    pub finds: Option<String>,
    /// Whether the object `it` fits the data source's blocks.
    pub matches: Option<Json>,
    /// Its arguments that say nothing about which object is meant.
    pub ignores: Vec<String>,
    pub drawn: Option<Drawn>,
}

/// How the objects of a type appear in a drawing. Each text is the path of a field.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Drawn {
    /// What its box shows. A type without it has no box, and only joins others.
    pub shows: Option<Vec<String>>,
    /// The fields that name what an arrow comes from, and what one goes to.
    pub from: Vec<String>,
    pub to: Vec<String>,
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Allowed {
    OneOf(Vec<Json>),
    /// A regular expression for the whole text.
    Pattern(String),
    Between(f64, f64),
    /// A network's own address, with a prefix of a length between these two.
    Network(u8, u8),
}

impl Profile {
    /// Adds the text of one more file, whose word wins.
    pub fn add(&mut self, text: &str) -> Result<()> {
        let other: Self = toml::from_str(text)?;
        self.last_releases.extend(other.last_releases);
        self.identifiers.extend(other.identifiers);
        self.needs_network.extend(other.needs_network);
        self.meta.extend(other.meta);
        self.names.extend(other.names);
        for (own, theirs) in [
            (&mut self.resource, other.resource),
            (&mut self.data, other.data),
        ] {
            for (name, rules) in theirs {
                own.entry(name).or_default().add(rules);
            }
        }
        for (name, objects) in other.existing {
            self.existing.entry(name).or_default().extend(objects);
        }
        Ok(())
    }

    pub fn drawn(&self, name: &str) -> Option<&Drawn> {
        self.resource.get(name)?.drawn.as_ref()
    }

    pub(crate) fn describes(&self, name: &str) -> bool {
        self.resource.contains_key(name) || self.data.contains_key(name)
    }

    pub(crate) fn rules(&self, kind: &str, name: &str) -> Rules {
        let mut rules = Rules::default();
        for name in [ANY_TYPE, name] {
            let of_resource = self.resource.get(name).cloned().unwrap_or_default();
            if kind == RESOURCE {
                rules.add(of_resource);
                continue;
            }
            // What a data source makes up looks like the resource of its name.
            rules.values.extend(of_resource.defaults);
            rules.values.extend(of_resource.values);
            rules.add(self.data.get(name).cloned().unwrap_or_default());
        }
        rules
    }

    /// Each name that none of these packs has, and each template or pattern that cannot be read.
    pub fn mistakes(&self, packs: &[Pack]) -> Vec<String> {
        let mut mistakes = Vec::from_iter(self.names.values().flat_map(templates::mistakes_in));
        let of_object = |object: &Table| Rules {
            values: object.clone(),
            ..Rules::default()
        };
        let mut all = Vec::from_iter(
            self.resource
                .iter()
                .map(|(name, it)| (RESOURCE, name, it.clone())),
        );
        all.extend(self.data.iter().map(|(name, it)| (DATA, name, it.clone())));
        for (name, objects) in &self.existing {
            all.extend(objects.iter().map(|it| (RESOURCE, name, of_object(it))));
            if objects.iter().any(|it| !it.contains_key("id")) {
                mistakes.push(format!("an existing {name} has no `id`"));
            }
        }
        for (kind, name, rules) in all {
            let schemas = packs.iter().flat_map(|pack| pack.get::<Schema>(kind, name));
            let shapes = Vec::from_iter(schemas.map(|it| Shape::of_block(&it.block)));
            let mut own = rules.unreadable_parts();
            if shapes.is_empty() && name != ANY_TYPE {
                own.push("the provider has no such type".to_owned());
            }
            for path in rules.paths() {
                if !shapes.is_empty() && shapes.iter().all(|it| it.field(path).is_none()) {
                    own.push(format!("it has no `{path}`"));
                }
            }
            mistakes.extend(own.iter().map(|it| format!("{kind}.{name}: {it}")));
        }
        mistakes
    }
}

impl Rules {
    fn add(&mut self, other: Self) {
        self.defaults.extend(other.defaults);
        self.values.extend(other.values);
        self.respells.extend(other.respells);
        self.from_id.extend(other.from_id);
        self.replaces.extend(other.replaces);
        self.allows.extend(other.allows);
        self.exactly_one_of.extend(other.exactly_one_of);
        self.at_most_one_of.extend(other.at_most_one_of);
        self.finds = other.finds.or(self.finds.take());
        self.matches = other.matches.or(self.matches.take());
        self.ignores.extend(other.ignores);
        self.drawn = other.drawn.or(self.drawn.take());
    }

    fn tables(&self) -> impl Iterator<Item = (&String, &Json)> {
        [&self.defaults, &self.values, &self.respells, &self.from_id]
            .into_iter()
            .flatten()
    }

    fn paths(&self) -> impl Iterator<Item = &String> {
        let groups = self
            .exactly_one_of
            .iter()
            .chain(&self.at_most_one_of)
            .flatten();
        let drawn = self
            .drawn
            .iter()
            .flat_map(|it| it.shows.iter().chain([&it.from, &it.to]).flatten());
        let listed = groups
            .chain(&self.replaces)
            .chain(&self.ignores)
            .chain(drawn);
        self.tables()
            .map(|(path, _)| path)
            .chain(self.allows.keys())
            .chain(listed)
    }

    fn unreadable_parts(&self) -> Vec<String> {
        let values = self.tables().map(|(_, it)| it).chain(&self.matches);
        let mut mistakes = Vec::from_iter(values.flat_map(templates::mistakes_in));
        for allowed in self.allows.values() {
            if let Allowed::Pattern(pattern) = allowed {
                mistakes.extend(regex::Regex::new(pattern).err().map(|it| it.to_string()));
            }
        }
        mistakes
    }
}
