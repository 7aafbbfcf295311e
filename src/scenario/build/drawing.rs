//! Picks what to draw of a build, as the profiles say.

use std::collections::BTreeSet;

use iac_grader_stand_in::{Drawn, Profile};
use serde::{Deserialize, Serialize};

use crate::base::{join, shorten};
use crate::terraform::{BuiltResource, Inventory};
use crate::value::Value;

/// More could not be read, and would take long to lay out.
const MOST_BOXES: usize = 60;
const MOST_ARROWS: usize = 150;

/// Boxes and arrows, with no places yet.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Drawing {
    pub boxes: Vec<DrawnBox>,
    /// Pairs of indices into `boxes`.
    pub arrows: BTreeSet<(usize, usize)>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct DrawnBox {
    pub address: String,
    pub details: String,
}

impl Drawing {
    /// `None` if there is nothing to draw, or too much. `redact` makes a text fit for a report.
    pub fn of(
        inventory: &Inventory,
        profiles: &[Profile],
        redact: impl Fn(&str) -> String,
    ) -> Option<Self> {
        let drawn =
            |it: &BuiltResource| profiles.iter().find_map(|profile| profile.drawn(&it.kind));
        let all: Vec<(_, &Drawn)> = inventory
            .resources
            .iter()
            .filter_map(|it| Some((it, drawn(it)?)))
            .collect();
        let boxed = Vec::from_iter(
            all.iter()
                .filter_map(|(it, drawn)| Some((*it, drawn.shows.as_ref()?))),
        );
        if !(1..=MOST_BOXES).contains(&boxed.len()) {
            return None;
        }
        let index_where =
            |is_it: &dyn Fn(&BuiltResource) -> bool| boxed.iter().position(|(it, _)| is_it(it));
        let mut arrows = BTreeSet::new();
        for (resource, drawn) in &all {
            let named_by = |value: Value| {
                let has =
                    |it: &BuiltResource, name| it.attributes.find(name).as_ref() == Some(&value);
                index_where(&|it| has(it, "id"))
                    .or_else(|| index_where(&|it| it.is_named_in(&value).unwrap_or(false)))
                    .or_else(|| index_where(&|it| has(it, "name") && it.kind != resource.kind))
            };
            let ends = |paths: &[String]| {
                Vec::from_iter(values_at(resource, paths).into_iter().filter_map(named_by))
            };
            let (from, to) = (ends(&drawn.from), ends(&drawn.to));
            match index_where(&|it| it.address == resource.address) {
                Some(own) => arrows.extend(
                    from.iter()
                        .map(|it| (*it, own))
                        .chain(to.iter().map(|it| (own, *it))),
                ),
                None => arrows.extend(
                    from.iter()
                        .flat_map(|from| to.iter().map(|to| (*from, *to))),
                ),
            }
        }
        arrows.retain(|(from, to)| from != to);
        let as_box = |(it, shows): &(&BuiltResource, &Vec<String>)| {
            let details = join(values_at(it, shows).iter().flat_map(Value::in_prose), ", ");
            DrawnBox {
                address: shorten(&redact(&it.address), 160),
                details: shorten(&redact(&details), 44),
            }
        };
        (arrows.len() <= MOST_ARROWS).then(|| Self {
            boxes: boxed.iter().map(as_box).collect(),
            arrows,
        })
    }
}

/// Those that are set. A path leads into each item of a list on its way.
fn values_at(resource: &BuiltResource, paths: &[String]) -> Vec<Value> {
    let step = |values: Vec<Value>, name: &str| {
        values
            .iter()
            .filter_map(|it| it.find(name))
            .flat_map(|it| it.leaves())
            .collect()
    };
    let values = paths.iter().flat_map(|path| {
        path.split('.')
            .fold(vec![resource.attributes.clone()], step)
    });
    values
        .filter(|it| !it.is_null() && *it != "".into())
        .collect()
}
