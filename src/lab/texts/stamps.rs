//! Finds translations that are missing, left over or stale.
//!
//! `locales/LANGUAGE.lock` has a fingerprint of each text and of its translation from when they last
//! agreed. A translation is stale if its text has changed since, and it has not.

use super::locale::Texts;
use crate::base::{count, decode, digest, join, suggest};
use crate::document::Item;
use crate::lab::dir::DefinitionDir;

/// One language's translations of all the texts in a folder.
pub struct Locale<'a> {
    pub dir: &'a DefinitionDir,
    pub language: &'a str,
    pub originals: &'a Texts,
    pub translations: Texts,
}

impl Locale<'_> {
    /// Notes each mistake. Returns a warning if some translations have no stamp to judge them by.
    pub fn lint(&self) -> Option<String> {
        let stem = format!("{}/locales/{}", self.dir.location, self.language);
        let mut untranslated = Vec::new();
        for (key, text) in self.originals {
            if find(&self.translations, key).is_none() {
                let help = if text.is_verbatim() {
                    format!("Add it to {stem}.md, under the same headings.")
                } else {
                    format!("Add `{key}` to {stem}.toml.")
                };
                text.reject(format!("this text has no translation\n{help}"));
                untranslated.push(key);
            }
        }

        let lock = decode(&self.dir.read(&self.lock_name()).unwrap_or_default());
        let mut unstamped = 0;
        for (key, translation) in &self.translations {
            let Some(original) = find(self.originals, key) else {
                let near = suggest(key, &untranslated);
                translation.reject(format!("`{key}` translates no text{near}"));
                continue;
            };
            match stamped_original(&lock, key, &fingerprint(translation)) {
                Some(before) if before == fingerprint(original) => {}
                Some(_) => translation.reject(format!(
                    "this translation is stale: the text at {} has changed\n\
                     Update it, or run `lint --stamp` if it still fits.",
                    original.location()
                )),
                None => unstamped += 1,
            }
        }
        let some = count(unstamped, "new or changed translation");
        let advice = "Run `lint --stamp`, so that lint can tell when they go stale.";
        (unstamped > 0).then(|| format!("{stem}.toml has {some}. {advice}"))
    }

    pub fn lock_name(&self) -> String {
        format!("locales/{}.lock", self.language)
    }

    /// The lock file that says that every translation fits its text as they both are now.
    pub fn stamps(&self) -> String {
        let mut lock = "# Written by `iac-grader lint --stamp`.\n".to_owned();
        for (key, original) in self.originals {
            if let Some(text) = find(&self.translations, key) {
                lock += &format!("{key} {} {}\n", fingerprint(original), fingerprint(text));
            }
        }
        lock
    }
}

/// The fingerprint that the text had when this very translation was stamped.
fn stamped_original<'l>(lock: &'l str, key: &str, translation: &str) -> Option<&'l str> {
    let stamp = |line: &'l str| match Vec::from_iter(line.split_whitespace())[..] {
        [of, original, stamped] if of == key && stamped == translation => Some(original),
        _ => None,
    };
    lock.lines().find_map(stamp)
}

fn find<'t>(texts: &'t Texts, key: &str) -> Option<&'t Item> {
    let (_, text) = texts.iter().find(|(other, _)| other == key)?;
    Some(text)
}

/// Wrapping a text differently does not change it.
fn fingerprint(text: &Item) -> String {
    digest(join(text.name().split_whitespace(), " "))[..8].to_owned()
}
