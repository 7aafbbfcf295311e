//! The remote modules that a course or a lab lists for its mirror.

use crate::document::Table;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct ListedModule {
    pub source: String,
    /// A release in a registry, or a reference in a repository.
    pub version: String,
}

/// The `modules` of this table.
pub fn listed_modules(table: Table<'_>) -> Vec<ListedModule> {
    let mut listed = Vec::new();
    for (source, versions) in table.entries("modules") {
        if source.name().starts_with(['.', '/']) || source.name().contains('?') {
            source.reject("expected the source of a remote module, without `?ref=`");
        }
        let versions = versions.one_or_many().iter().filter_map(|it| it.string());
        listed.extend(versions.map(|version| ListedModule {
            source: source.name().to_owned(),
            version,
        }));
    }
    listed
}
