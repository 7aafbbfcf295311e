//! Which packs may play the release of a provider that the work asks for.

use std::collections::{BTreeMap, BTreeSet};

use super::packs::Packs;
use crate::base::Result;
use crate::files::{Folder, RelPath, Tree};
use crate::terraform::names::{self, ConfigName};
use crate::terraform::{
    Constraint, MOST_MODULE_CALLS, config, local_calls, locked_versions, requirements,
    version_numbers,
};

#[derive(Debug, PartialEq)]
pub struct Casting {
    /// The packs to try, in that order. There is at least one.
    pub versions: Vec<String>,
    /// Whether the learner's own release refuses what all of them refuse.
    pub is_conclusive: bool,
}

/// The constraints on each provider that the configuration in `dir` uses, itself or through its modules. If
/// there is none, those of the whole work count. `locked` has the learner's lock files.
pub fn pins_in(work: &Folder, dir: &RelPath, locked: &Folder) -> BTreeMap<String, Vec<String>> {
    let mut pending = vec![dir.clone()];
    if config::files(work, dir).unwrap_or_default().is_empty() {
        let files = work.work_files().unwrap_or_default().into_iter();
        pending = Vec::from_iter(
            files
                .filter(|it| ConfigName::of(it.name()).is_some())
                .map(|it| it.parent()),
        );
    }
    let (mut pins, mut seen) = (BTreeMap::<_, Vec<_>>::new(), BTreeSet::new());
    while let Some(module) = pending.pop()
        && seen.len() < MOST_MODULE_CALLS
    {
        if seen.insert(module.clone())
            && let Ok(config) = config::in_folder(work, &module)
        {
            for required in requirements(&config) {
                pins.entry(required.key()).or_default().extend(required.pin);
            }
            pending.extend(local_calls(&config, &module).map(|(_, dir)| dir));
        }
    }
    let lock_file = dir.join(names::LOCK_FILE).and_then(|it| locked.read(&it));
    for (provider, version) in
        locked_versions(&String::from_utf8_lossy(&lock_file.unwrap_or_default()))
    {
        // A lock file that the code has outgrown says nothing.
        if let Some(pins) = pins.get_mut(&provider)
            && pins
                .iter()
                .flat_map(|it| Constraint::parse(it))
                .all(|it| it.allows(&version))
        {
            pins.push(version);
        }
    }
    pins
}

impl Casting {
    pub fn of(packs: &Packs, provider: &str, pins: &[String]) -> Result<Self> {
        let last_releases = packs.profile(provider)?.last_releases;
        Ok(Self::among(packs.versions(provider), &last_releases, pins))
    }

    /// `all` has the oldest first. Within a major version, a provider only gains types and attributes.
    fn among(mut all: Vec<String>, last_releases: &[String], pins: &[String]) -> Self {
        let conclusive = |versions| Self {
            versions,
            is_conclusive: true,
        };
        let doubtful = |versions| Self {
            versions,
            is_conclusive: false,
        };
        let Some(wanted) = Constraint::parse(&pins.join(",")).filter(Constraint::can_be_met) else {
            all.reverse();
            return conclusive(all);
        };
        if let Some(best) = all.iter().rposition(|it| wanted.allows(it)) {
            let same_major =
                |it: &String| version_numbers(it).first() == version_numbers(&all[best]).first();
            let may_be_later =
                !last_releases.contains(&all[best]) && wanted.allows_later_than(&all[best]);
            return match all.get(best + 1) {
                Some(next) if may_be_later && same_major(next) => {
                    conclusive(vec![all[best].clone(), next.clone()])
                }
                Some(next) if may_be_later => doubtful(vec![all[best].clone(), next.clone()]),
                _ => conclusive(
                    all.into_iter()
                        .rev()
                        .filter(|it| wanted.allows(it))
                        .collect(),
                ),
            };
        }
        let release = wanted
            .edges()
            .iter()
            .map(|it| version_numbers(it))
            .max()
            .unwrap_or_default();
        let is_same_major = |it: &String| version_numbers(it).first() == release.first();
        let (older, later) = all.split_at(all.partition_point(|it| version_numbers(it) < release));
        match (older.last(), later.first()) {
            (_, Some(later)) if is_same_major(later) => conclusive(vec![later.clone()]),
            (Some(older), later) if is_same_major(older) => {
                doubtful([older].into_iter().chain(later).cloned().collect())
            }
            (older, later) => doubtful(later.into_iter().chain(older).cloned().collect()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Fixture;

    #[test]
    fn a_refusal_counts_only_if_the_packs_know_all_that_the_learner_s_release_does() {
        for (pins, versions, is_conclusive) in [
            ("", "6.46.0 5.100.0 3.62.1", true),
            ("~> 5.0", "5.100.0", true),
            (">= 5.68", "6.46.0 5.100.0", true),
            ("5.13.0", "5.100.0", true),
            ("3.62.1", "3.62.1", true),
            ("~> 3.0", "3.62.1 5.100.0", false),
            ("3.105.0", "3.62.1 5.100.0", false),
            ("~> 4.67", "5.100.0 3.62.1", false),
            ("~> 6.0,6.60.0", "6.46.0", false),
            ("~> 7.0", "6.46.0", false),
        ] {
            let all = ["3.62.1", "5.100.0", "6.46.0"].map(String::from).into();
            let casting = Casting::among(all, &["5.100.0".into()], &[pins.into()]);
            assert_eq!(
                (&*casting.versions.join(" "), casting.is_conclusive),
                (versions, is_conclusive),
                "{pins}"
            );
        }
    }

    #[test]
    fn pins_come_from_a_configuration_its_modules_and_its_lock_file() {
        let pin = |it| {
            format!("terraform {{\n required_providers {{ a = {{ version = \"{it}\" }} }}\n}}")
        };
        let folder = Fixture::new(&[
            (
                "app/main.tf",
                "module \"m\" { source = \"../m\" }\nresource \"b_c\" \"d\" {}",
            ),
            (
                "app/.terraform.lock.hcl",
                "provider \"host/hashicorp/a\" {\n  version = \"5.1.0\"\n}",
            ),
            ("m/main.tf", &pin("~> 5.0")),
            ("other/main.tf", &pin("4.0.0")),
        ]);
        let work = folder.folder();
        let pins = pins_in(&work, &RelPath::new("app").unwrap(), &work);
        assert_eq!(
            serde_json::json!(pins).to_string(),
            r#"{"a":["~> 5.0","5.1.0"],"b":[]}"#
        );
    }
}
