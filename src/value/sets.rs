//! Sets. One is a list in the engines' order, without repeats, whose items are their own keys in a loop.

use std::collections::BTreeSet;

use super::data::{Data, Value};
use crate::base::{Result, join};

impl Value {
    pub fn set(items: BTreeSet<Self>) -> Self {
        let mut items = Vec::from_iter(items);
        items.sort_by_cached_key(|item| match item.data {
            Data::List(_) | Data::Map(_) => (false, item.rank()),
            _ => (item.is_null(), String::new()),
        });
        let mut set = Self::from_iter(items);
        set.is_set = true;
        set
    }

    /// The keys and values that `for` goes through.
    pub fn looped(&self) -> Result<Vec<(Self, Self)>> {
        if !self.is_set {
            return self.pairs();
        }
        let items = self.items()?.into_iter();
        Ok(items.map(|it| (it.clone(), it)).collect())
    }

    /// The engines order lists and maps by such a text, so `[10]` comes before `[2]`.
    fn rank(&self) -> String {
        let ended = |part: &Self| part.rank() + ";";
        match &self.data {
            Data::Null => "~".to_owned(),
            Data::List(items) => format!("<{}>", join(items.iter().map(ended), "")),
            Data::Map(map) => format!("<{}>", join(map.iter().map(|(_, part)| ended(part)), "")),
            _ => self.to_json(),
        }
    }
}
