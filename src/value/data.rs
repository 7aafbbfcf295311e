//! A value, its parts and its marks.
//!
//! A value remembers where it was read and whether it is sensitive. That is how a failed expectation
//! names its file and masks its secrets with no help from the author. Marks never affect comparison.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::number::Number;
use super::origin::Origin;
use crate::base::{Fault, Result, composed};

#[derive(Debug, Clone)]
pub struct Value {
    pub(super) data: Data,
    origin: Option<Arc<Origin>>,
    pub(super) secret: bool,
    lab_path: bool,
    pub(super) is_set: bool,
    pub(super) withheld: Option<Arc<Vec<Withheld>>>,
    /// What a message says in its place. Nothing that is computed from it takes this on.
    pub(super) shown_as: Option<Arc<String>>,
}

/// An item that a list or a map neither has nor lacks.
#[derive(Debug, Clone)]
pub struct Withheld {
    pub key: Value,
    pub value: Value,
    /// Never `Wrong`, which `try` and `can` would catch.
    pub reason: Fault,
}

/// Texts and keys are in Unicode's composed form.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Data {
    Null,
    Bool(bool),
    Number(Number),
    String(Arc<str>),
    List(Arc<Vec<Value>>),
    /// Sorted by key. A tree's nodes would make the many small maps of a state ten times as large.
    Map(Arc<Vec<(String, Value)>>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Type {
    Any,
    Bool,
    Number,
    String,
    List,
    Map,
}

impl Type {
    pub const ALL: [Self; 6] = [
        Self::Any,
        Self::Bool,
        Self::Number,
        Self::String,
        Self::List,
        Self::Map,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Any => "any",
            Self::Bool => "bool",
            Self::Number => "number",
            Self::String => "string",
            Self::List => "list",
            Self::Map => "map",
        }
    }
}

impl Value {
    pub const NULL: Self = Self::new(Data::Null);

    pub(super) const fn new(data: Data) -> Self {
        Self {
            data,
            origin: None,
            secret: false,
            lab_path: false,
            is_set: false,
            withheld: None,
            shown_as: None,
        }
    }

    pub fn map<K: Into<String>>(entries: impl IntoIterator<Item = (K, Self)>) -> Self {
        let as_key = |key: String| {
            if key.is_ascii() {
                key
            } else {
                composed(&key).into()
            }
        };
        let entries = entries
            .into_iter()
            .map(|(key, value)| (as_key(key.into()), value));
        let mut sorted = Vec::from_iter(BTreeMap::from_iter(entries));
        sorted.shrink_to_fit();
        Self::new(Data::Map(Arc::new(sorted)))
    }

    pub fn data(&self) -> &Data {
        &self.data
    }

    pub fn is_null(&self) -> bool {
        self.data == Data::Null
    }

    /// Null has no type of its own, so it gives `Any`.
    pub fn kind(&self) -> Type {
        match self.data {
            Data::Null => Type::Any,
            Data::Bool(_) => Type::Bool,
            Data::Number(_) => Type::Number,
            Data::String(_) => Type::String,
            Data::List(_) => Type::List,
            Data::Map(_) => Type::Map,
        }
    }

    pub fn require(&self, wanted: Type) -> Result<()> {
        if wanted == Type::Any || wanted == self.kind() {
            Ok(())
        } else {
            Err(self.not_a(wanted))
        }
    }

    pub fn bool(&self) -> Result<bool> {
        match self.data {
            Data::Bool(truth) => Ok(truth),
            _ => Err(self.not_a(Type::Bool)),
        }
    }

    pub fn number(&self) -> Result<&Number> {
        match &self.data {
            Data::Number(number) => Ok(number),
            _ => Err(self.not_a(Type::Number)),
        }
    }

    pub fn whole(&self) -> Result<i64> {
        let small = self.number()?.small();
        small.ok_or_else(|| self.mismatch(tr!("a whole number")).into())
    }

    pub fn str(&self) -> Result<&str> {
        match &self.data {
            Data::String(text) => Ok(text),
            _ => Err(self.not_a(Type::String)),
        }
    }

    /// The text that a template makes of this value.
    pub fn text(&self) -> Result<String> {
        match &self.data {
            Data::Bool(truth) => Ok(truth.to_string()),
            Data::Number(number) => Ok(number.to_string()),
            _ => self.str().map(str::to_owned),
        }
    }

    pub fn items(&self) -> Result<Vec<Self>> {
        let Data::List(items) = &self.data else {
            return Err(self.not_a(Type::List));
        };
        self.require_whole()?;
        let marked = items.iter().map(|item| item.clone().derived_from(self));
        Ok(marked.collect())
    }

    /// The items of a list, or else this value alone.
    pub fn one_or_many(self) -> Vec<Self> {
        self.items().unwrap_or_else(|_| vec![self])
    }

    /// The same, with the lists inside it spliced in at any depth.
    pub fn leaves(&self) -> Vec<Self> {
        let Data::List(items) = &self.data else {
            return vec![self.clone()];
        };
        let leaves = items.iter().flat_map(Self::leaves);
        leaves.map(|leaf| leaf.derived_from(self)).collect()
    }

    pub fn entries(&self) -> Result<Vec<(String, Self)>> {
        let Data::Map(map) = &self.data else {
            return Err(self.not_a(Type::Map));
        };
        self.require_whole()?;
        let marked = |(key, value): &(String, Self)| (key.clone(), self.part(key, value));
        Ok(map.iter().map(marked).collect())
    }

    /// A map's keys with their values, or a list's indices with their items.
    pub fn pairs(&self) -> Result<Vec<(Self, Self)>> {
        if self.kind() == Type::Map {
            let entries = self.entries()?.into_iter();
            return Ok(entries.map(|(key, value)| (key.into(), value)).collect());
        }
        Ok((0_usize..).map(Self::from).zip(self.items()?).collect())
    }

    /// The entry under `key`, if this is a map that has it.
    pub fn find(&self, key: &str) -> Option<Self> {
        match &self.data {
            Data::Map(map) => position(map, key).map(|at| self.part(key, &map[at].1)),
            _ => None,
        }
    }

    pub fn get(&self, key: &str) -> Result<Self> {
        self.require_none_withheld(|it| it.key == key.into())?;
        self.find(key).ok_or_else(|| self.lacks(key))
    }

    pub fn index(&self, key: &Self) -> Result<Self> {
        let Data::List(items) = &self.data else {
            return self.get(key.str()?);
        };
        self.require_whole()?;
        let position = key.whole()?;
        let item = usize::try_from(position).ok().and_then(|at| items.get(at));
        let wanted = || tr!("a list with an item at index {position}", position);
        let item = item.ok_or_else(|| self.mismatch(wanted()))?;
        Ok(self.part_from(item, |list| list.item(position as usize)))
    }

    /// One of this value's parts, with the marks that it has as such.
    fn part(&self, key: &str, value: &Self) -> Self {
        self.part_from(value, |map| map.join(key))
    }

    fn part_from(&self, value: &Self, place_in: impl FnOnce(&Origin) -> Origin) -> Self {
        let mut part = value.clone().secret_if(self.secret);
        if part.origin.is_none() {
            part.origin = self.origin().map(place_in).map(Arc::new);
        }
        part
    }

    /// Whether nothing tells the two apart, marks included. It goes through no list or map, so equal
    /// ones that were made apart do not count.
    pub fn is_copy_of(&self, other: &Self) -> bool {
        let marks = |it: &Self| (it.secret, it.lab_path, it.is_set, it.withheld().len());
        let has_same_data = match (&self.data, &other.data) {
            (Data::List(a), Data::List(b)) => Arc::ptr_eq(a, b),
            (Data::Map(a), Data::Map(b)) => Arc::ptr_eq(a, b),
            (Data::String(a), Data::String(b)) => Arc::ptr_eq(a, b) || a == b,
            (a, b) => a == b,
        };
        has_same_data && marks(self) == marks(other) && self.origin == other.origin
    }

    pub fn origin(&self) -> Option<&Origin> {
        self.origin.as_deref()
    }

    pub fn at(mut self, origin: Origin) -> Self {
        self.origin = Some(Arc::new(origin));
        self
    }

    /// With no origin, if `file` is empty.
    pub fn said_to_be_from(mut self, file: &str) -> Self {
        self.origin = (!file.is_empty()).then(|| Arc::new(Origin::file(file)));
        self
    }

    /// Takes on the secrecy of `source`, and its origin too unless this value has one.
    pub fn derived_from(mut self, source: &Self) -> Self {
        self.origin = self.origin.or_else(|| source.origin.clone());
        self.secret_if(source.secret)
    }

    pub fn secret_if(mut self, secret: bool) -> Self {
        self.secret |= secret;
        self
    }

    pub fn holds_secret(&self) -> bool {
        match &self.data {
            _ if self.secret => true,
            Data::List(items) => items.iter().any(Self::holds_secret),
            Data::Map(map) => map.iter().any(|(_, value)| value.holds_secret()),
            _ => false,
        }
    }

    /// The texts and numbers in it that are secret.
    pub fn secrets(&self) -> Vec<String> {
        let below = |part: &Self| part.clone().secret_if(self.secret).secrets();
        match &self.data {
            Data::String(text) if self.secret => vec![text.to_string()],
            Data::Number(number) if self.secret => vec![number.to_string()],
            Data::List(items) => items.iter().flat_map(below).collect(),
            Data::Map(map) => map.iter().flat_map(|(_, value)| below(value)).collect(),
            _ => Vec::new(),
        }
    }

    /// The part under a map key or list index, to mark it in place.
    pub fn part_mut(&mut self, key: &str) -> Option<&mut Self> {
        match &mut self.data {
            Data::Map(map) => position(map, key).map(|at| &mut Arc::make_mut(map)[at].1),
            Data::List(items) => Arc::make_mut(items).get_mut(key.parse::<usize>().ok()?),
            _ => None,
        }
    }

    pub fn parts_mut(&mut self) -> Vec<&mut Self> {
        match &mut self.data {
            Data::Map(map) => Vec::from_iter(Arc::make_mut(map).iter_mut().map(|(_, part)| part)),
            Data::List(items) => Arc::make_mut(items).iter_mut().collect(),
            _ => Vec::new(),
        }
    }

    /// Null stays in the clear: it gives nothing away, and providers mark unset attributes too.
    pub fn conceal(&mut self) {
        self.secret |= !self.is_null();
    }

    /// Whether an author wrote the `lab:` that this string starts with. A submission's text never
    /// counts, or a learner could have a check read out the solution.
    pub fn is_lab_path(&self) -> bool {
        self.lab_path
    }

    pub fn lab_path_if(self, lab_path: bool) -> Self {
        Self { lab_path, ..self }
    }
}

fn position(map: &[(String, Value)], key: &str) -> Option<usize> {
    map.binary_search_by_key(&&*composed(key), |(other, _)| other)
        .ok()
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        self.data == other.data
    }
}

impl Eq for Value {}

impl PartialOrd for Value {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Value {
    fn cmp(&self, other: &Self) -> Ordering {
        self.data.cmp(&other.data)
    }
}
