//! A course's title and sections, as `grader.toml` gives them.

use std::collections::{BTreeMap, BTreeSet};

use super::keys::SECTION;
use crate::base::{i18n, printable};
use crate::document::{Item, Table, Toml};

#[derive(Debug, Clone, Default)]
pub struct Syllabus {
    pub title: Option<CourseText>,
    pub sections: Vec<CourseSection>,
}

#[derive(Debug, Clone)]
pub struct CourseSection {
    pub title: Option<CourseText>,
    /// Ids, in teaching order.
    pub labs: Vec<String>,
}

/// A text, perhaps in several languages.
#[derive(Debug, Clone)]
pub struct CourseText {
    /// For a language that it was not given in.
    first: String,
    by_language: BTreeMap<String, String>,
}

impl Syllabus {
    pub fn read(file: Table<'_>) -> Self {
        let mut listed = BTreeSet::new();
        let mut lab = |item: &Item| {
            let id = item.plain("a lab's id, which is the name of its folder alone")?;
            if !listed.insert(id.clone()) {
                item.reject(format!("the lab `{id}` is listed twice"));
            }
            Some(id)
        };
        let section = |item: &Item| {
            let section = item.record(SECTION)?;
            let labs = section.require("labs")?.one_or_many().iter();
            Some(CourseSection {
                title: section.get("title").and_then(CourseText::read),
                labs: labs.filter_map(&mut lab).collect(),
            })
        };
        Self {
            title: file.get("title").and_then(CourseText::read),
            sections: file.each("section", section),
        }
    }

    pub fn labs(&self) -> impl Iterator<Item = &String> {
        self.sections.iter().flat_map(|section| &section.labs)
    }
}

impl CourseText {
    fn read(item: &Item) -> Option<Self> {
        let text = |item: &Item| item.str().map(printable);
        let Toml::Table(entries) = &item.data else {
            let by_language = BTreeMap::new();
            return Some(Self {
                first: text(item)?,
                by_language,
            });
        };
        let Some((_, first)) = entries.first() else {
            return item.expected("a text, or one for each language");
        };
        let entry = |(code, item): &(Item, Item)| Some((code.name().to_lowercase(), text(item)?));
        Some(Self {
            first: text(first)?,
            by_language: entries.iter().filter_map(entry).collect(),
        })
    }

    /// In the language that is in force.
    pub fn translated(&self) -> &str {
        self.by_language.get(&i18n::code()).unwrap_or(&self.first)
    }
}
