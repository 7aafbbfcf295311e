//! Reads all the files of labs and library checks, in all their languages, and gathers every mistake.

use std::collections::BTreeSet;

use super::catalog::{Catalog, Definition};
use super::check_source::{CheckSource, checks_in};
use super::lab_source::LabSource;
use crate::base::{Listener, UsageError, atomic};
use crate::document::{Diagnostics, Item, Toml};
use crate::files::{FileKind, LAB_PREFIX};
use crate::lab::dir::DefinitionDir;
use crate::lab::load::lab;
use crate::lab::model::at_start::AT_START;
use crate::lab::model::lab::Lab;
use crate::lab::model::reads::Reads;
use crate::lab::model::solution::Solution;
use crate::lab::model::{solution, variant};
use crate::lab::texts::locale;
use crate::lab::texts::locale::{ORIGINAL, Texts, with_original};
use crate::lab::texts::stamps::Locale;
use crate::settings::Settings;
use crate::stand_in::Packs;

/// Fails with every mistake at once. With `stamp`, it first records that the translations fit.
pub fn lint(
    settings: &Settings,
    definitions: &[Definition],
    stamp: bool,
    listener: &dyn Listener,
) -> Result<(), UsageError> {
    let mut linter = Linter {
        settings,
        stamp,
        diagnostics: Diagnostics::default(),
        warnings: BTreeSet::new(),
        slips: Vec::new(),
        placed_slips: Vec::new(),
        pack_mistakes: BTreeSet::new(),
    };
    let mut others = Vec::from_iter(Catalog::new(settings).check_sections().err());
    for definition in definitions {
        let outcome = match definition {
            Definition::Lab(lab) => linter.lab(lab),
            Definition::Check(check) => linter.check(check, &check.dir.stems("locales")),
        };
        others.extend(outcome.err());
    }
    others.extend(linter.pack_mistakes.iter().map(UsageError::new));
    for warning in &linter.warnings {
        listener.warn(warning);
    }
    let mut mistakes = linter.diagnostics.verdict(Some(())).err();
    // A lab that is not read whole can show slips that it does not have.
    if mistakes.is_none() {
        others.extend(linter.slips);
        linter
            .placed_slips
            .into_iter()
            .for_each(|(text, message)| text.reject(message));
        mistakes = linter.diagnostics.verdict(Some(())).err();
    }
    UsageError::all(mistakes.into_iter().chain(others))
}

struct Linter<'a> {
    settings: &'a Settings,
    stamp: bool,
    diagnostics: Diagnostics,
    warnings: BTreeSet<String>,
    /// The mistakes that show only when facts and arguments are filled in.
    slips: Vec<UsageError>,
    /// Those whose place in the file is known.
    placed_slips: Vec<(Item, String)>,
    /// Each once, since the labs of a course share its packs.
    pack_mistakes: BTreeSet<String>,
}

impl Linter<'_> {
    fn lab(&mut self, source: &LabSource) -> Result<(), UsageError> {
        let dir = &source.dir;
        let file = source.file(&self.diagnostics)?;
        let packs = Packs::of(self.settings, &*dir.files).map(|it| it.mistakes());
        self.pack_mistakes
            .extend(packs.unwrap_or_else(|fault| vec![fault.to_string()]));
        let languages = dir.stems("locales");
        for language in with_original(&languages) {
            let lab = source.read(file.clone(), self.settings, language, &self.diagnostics);
            if language == ORIGINAL
                && let Some(lab) = lab
            {
                let place = |slip| UsageError::new(format!("in {}, {slip}", dir.location));
                let reads = Reads::of(&lab);
                let mut slips = reads.slips.clone();
                for path in &reads.missing {
                    let message = missing_file(path, dir);
                    match text_with(path, &file) {
                        Some(text) => self.placed_slips.push((text.clone(), message)),
                        None => slips.push(message),
                    }
                }
                self.slips.extend(slips.into_iter().map(place));
                self.warnings.extend(telling_titles(&lab, &file));
                self.warnings.extend(unused_services(&lab));
            }
        }
        let names = variant::names_of(&file);
        solution::read_starter(dir, &names, &self.diagnostics)?;
        let (steps, checks) = lab::ids(&file);
        if steps.is_empty() {
            return Ok(());
        }
        let name = solution::FILE;
        if dir.has(FileKind::File, name) {
            let file = dir.parse(name, &self.diagnostics)?;
            Solution::read(&file, &steps, &checks, &names);
        } else {
            let warning = format!("{} has no {name}, so it cannot be verified.", dir.location);
            self.warnings.insert(warning);
        }
        self.translations(dir, &languages, &locale::originals(&file, ""))?;
        for check in source.own_checks.iter().flat_map(checks_in) {
            self.check(&check, &languages)?;
        }
        Ok(())
    }

    fn check(&mut self, source: &CheckSource, languages: &[String]) -> Result<(), UsageError> {
        for language in with_original(languages) {
            source.read(self.settings, language, &self.diagnostics)?;
        }
        let originals = texts_in(&source.dir, &self.diagnostics)?;
        self.translations(&source.dir, languages, &originals)
    }

    fn translations(
        &mut self,
        dir: &DefinitionDir,
        languages: &[String],
        originals: &Texts,
    ) -> Result<(), UsageError> {
        let has_markdown = originals.iter().any(|(_, text)| text.is_verbatim());
        for language in languages {
            let translations = locale::translations(dir, language, has_markdown, &self.diagnostics);
            let locale = Locale {
                dir,
                language,
                originals,
                translations,
            };
            if self.stamp
                && let Some(path) = &dir.path
                && path.join("locales").is_dir()
            {
                let lock = path.join(locale.lock_name());
                atomic::write(&lock, locale.stamps()).map_err(UsageError::new)?;
            }
            self.warnings.extend(locale.lint());
        }
        Ok(())
    }
}

fn missing_file(path: &str, dir: &DefinitionDir) -> String {
    let message = format!("`{path}` is not among the lab's files");
    let is_of_starter = path.starts_with(&format!("{LAB_PREFIX}{}/", solution::STARTER_FOLDER));
    match is_of_starter && dir.has(FileKind::File, solution::STARTER_FILE) {
        true => format!(
            "{message}\nWhat {} makes is made anew for each learner, on their machine. Note what a check needs of it under [{AT_START}].",
            solution::STARTER_FILE
        ),
        false => message,
    }
}

/// The first text of a file that has these words.
fn text_with<'i>(words: &str, item: &'i Item) -> Option<&'i Item> {
    match &item.data {
        Toml::String(text) => text.contains(words).then_some(item),
        Toml::Array(items) => items.iter().find_map(|it| text_with(words, it)),
        Toml::Table(entries) => entries.iter().find_map(|(_, it)| text_with(words, it)),
        _ => None,
    }
}

/// A library check's title may have its arguments in it, and a hidden check's title goes to learners.
fn telling_titles(lab: &Lab, file: &Item) -> Vec<String> {
    let mut warnings = Vec::new();
    for index in lab.hidden_checks() {
        let check = &lab.checks[index];
        let step = &lab.steps[check.step].id;
        let way = ["step", step, "check", &check.id, "title"];
        let has_own_title = way.into_iter().try_fold(file, Item::peek).is_some();
        if check.title.constant().is_none() && check.report_each.is_none() && !has_own_title {
            let (place, name) = (&lab.dir.location, lab.name_of(index));
            warnings.push(format!("In {place}, the hidden check {name} may show its arguments in its title. Give it one of its own."));
        }
    }
    warnings
}

/// A learner's edition may lack the hidden checks that use one.
fn unused_services(lab: &Lab) -> Vec<String> {
    let is_used = |index: &usize| lab.checks.iter().any(|it| it.services.contains(index));
    let unused = (0..lab.services.len()).filter(|index| !is_used(index) && !lab.is_partial());
    let warning = |index: usize| {
        let (place, name) = (&lab.dir.location, &lab.services[index].name);
        format!("In {place}, no check gets the service {name}. Name it in a check's `services`.")
    };
    unused.map(warning).collect()
}

/// The texts of a folder of library checks, each under its check's name.
fn texts_in(dir: &DefinitionDir, diagnostics: &Diagnostics) -> Result<Texts, UsageError> {
    let mut texts = Texts::new();
    for check in checks_in(dir) {
        texts.extend(locale::originals(&check.file(diagnostics)?, &check.name));
    }
    Ok(texts)
}

/// Each folder that holds texts of this definition, with those texts.
pub fn translatable(definition: &Definition) -> Result<Vec<(&DefinitionDir, Texts)>, UsageError> {
    let diagnostics = Diagnostics::default();
    let mut all = Vec::new();
    let checks = match definition {
        Definition::Lab(lab) => {
            all.push((&lab.dir, locale::originals(&lab.file(&diagnostics)?, "")));
            lab.own_checks.as_ref()
        }
        Definition::Check(check) => Some(&check.dir),
    };
    if let Some(dir) = checks {
        all.push((dir, texts_in(dir, &diagnostics)?));
    }
    diagnostics.verdict(Some(all))
}
