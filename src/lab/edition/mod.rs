//! The learner's edition of a course.
//!
//! It is put together from what learners need, and not by taking away what they must not see. So a
//! stray backup of a solution stays behind. Every TOML file is written anew, without its comments.

mod own_files;
mod settings;
mod visible;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use visible::{VisibleLab, read_toml};

use super::course::catalog::Catalog;
use super::course::lab_source::LabSource;
use super::course::layout::lab_folders;
use super::dir::LAB_FILE;
use super::load::library::functions_file;
use super::model::solution::STARTER_FILE;
use super::texts::locale::Texts;
use super::texts::{locale, texts_file};
use crate::base::{CommandError, OrGraderFault, UsageError, join};
use crate::document::{Diagnostics, Item, MarkdownSection};
use crate::files::{FileKind, PLAIN_MODE, RelPath};
use crate::lab::dir::DefinitionDir;
use crate::settings::{FILE_NAME, ListedModule, Settings};
use crate::stand_in::{PACKS_FOLDER, Packs};

#[derive(Default)]
pub struct Edition {
    /// The content and the mode of each, by its path in the course.
    pub files: BTreeMap<PathBuf, (Vec<u8>, u32)>,
    /// Some of them are empty.
    pub folders: Vec<PathBuf>,
    /// Those that its labs list.
    pub modules: Vec<ListedModule>,
    pub labs: usize,
    pub hidden_checks: usize,
    /// The labs' files that nothing is known to use.
    pub unused: Vec<PathBuf>,
    pub warnings: Vec<String>,
}

impl Edition {
    /// The course must have passed `lint`.
    pub fn of(course: &Path, settings: &Settings) -> Result<Self, CommandError> {
        let mut edition = Self::default();
        let top = DefinitionDir::open(course, settings.limits).could_not("open the course")?;
        let own_settings = match top.has(FileKind::File, FILE_NAME) {
            true => read_toml(&top, FILE_NAME)?,
            false => toml::Table::new(),
        };
        let own_settings = settings::for_learners(own_settings, course, &mut edition.warnings)?;
        edition.add(FILE_NAME.into(), own_settings.to_string());

        edition.add_packs(Path::new(""), &top)?;
        let mut libraries = Libraries::new();
        for folder in lab_folders(course) {
            let source = Catalog::new(settings).lab(&folder.to_string_lossy())?;
            let place = folder.strip_prefix(course).unwrap_or(&folder);
            let visible = VisibleLab::of(&source, settings)?;
            edition.add_lab(place, &source, &visible)?;
            edition.add_packs(place, &source.dir)?;
            edition.modules.extend(visible.full.modules.clone());
            let called = visible
                .open
                .iter()
                .flat_map(|it| &it.functions)
                .filter(|it| it.contains("::"));
            for name in visible.library_checks().iter().chain(called) {
                let has_it = |dir: &&DefinitionDir| dir.has(FileKind::File, &file_of(name));
                let library = source.libraries().find(has_it);
                let Some(dir) = library.filter(|dir| dir.path.is_some()) else {
                    continue;
                };
                let is_own = source.own_checks.iter().any(|own| own.path == dir.path);
                let place = if is_own { place } else { Path::new("") }.join("checks");
                let none_yet = (dir.clone(), BTreeSet::new());
                let (_, names) = libraries.entry(place).or_insert(none_yet);
                names.insert(name.clone());
            }
        }
        for (place, (dir, names)) in &libraries {
            edition.add_library(place, dir, names)?;
        }
        Ok(edition)
    }

    fn add_lab(
        &mut self,
        place: &Path,
        source: &LabSource,
        visible: &VisibleLab,
    ) -> Result<(), CommandError> {
        let dir = &source.dir;
        let chosen = own_files::choose(visible)?;
        for path in &chosen.published {
            let mode = dir.files.mode(&dir.files.resolve(path)?);
            self.files
                .insert(place.join(path), (dir.files.read(path)?, mode));
        }
        self.warnings.extend(chosen.warnings);
        self.folders
            .extend(chosen.folders.iter().map(|path| place.join(path)));
        self.labs += 1;
        self.hidden_checks += visible.full.hidden_checks().len();

        self.add(place.join(LAB_FILE), visible.table.to_string());
        if dir.has(FileKind::File, STARTER_FILE) {
            let starter = read_toml(dir, STARTER_FILE)?;
            self.add(place.join(STARTER_FILE), starter.to_string());
        }
        if let Some(toml::Value::String(name)) = visible.table.get(texts_file::KEY) {
            let languages = dir.stems("locales").into_iter();
            let translations = languages.map(|language| format!("locales/{language}.md"));
            for name in translations.chain([name.clone()]) {
                if dir.has(FileKind::File, &name) {
                    self.add(place.join(&name), without_preface(&dir.read(&name)?));
                }
            }
        }
        self.add_translations(place, dir, &visible.texts);

        let unused = chosen.unused.iter().map(|path| place.join(path));
        self.unused
            .extend(unused.filter(|path| !self.files.contains_key(path)));
        Ok(())
    }

    fn add_packs(&mut self, place: &Path, dir: &DefinitionDir) -> Result<(), CommandError> {
        for path in Packs::files_in(&*dir.files, &RelPath::new(PACKS_FOLDER)?)? {
            let bytes = match path.name().ends_with(".toml") {
                true => read_toml(dir, &path.to_string())?.to_string().into(),
                false => dir.files.read(&path)?,
            };
            self.files.insert(place.join(path), (bytes, PLAIN_MODE));
        }
        Ok(())
    }

    /// An example shows how to pass the check, and a `doc` is for authors, so both stay behind.
    fn add_library(
        &mut self,
        place: &Path,
        dir: &DefinitionDir,
        names: &BTreeSet<String>,
    ) -> Result<(), UsageError> {
        let mut texts = Texts::new();
        for name in names {
            let file = file_of(name);
            if let Some((library, _)) = name.split_once("::") {
                let called = only_called(read_toml(dir, &file)?, library, names);
                self.add(place.join(&file), called.to_string());
                continue;
            }
            let mut check = read_toml(dir, &file)?;
            check.retain(|key, _| key != "example" && key != "doc");
            if let Some(toml::Value::Table(params)) = check.get_mut("params") {
                for param in params.iter_mut().filter_map(|(_, it)| it.as_table_mut()) {
                    param.remove("doc");
                }
            }
            self.add(place.join(&file), check.to_string());
            let parsed = dir.parse(&file, &Diagnostics::default())?;
            texts.extend(locale::originals(&parsed, name));
        }
        self.add_translations(place, dir, &texts);
        Ok(())
    }

    /// Only those of these texts.
    fn add_translations(&mut self, place: &Path, dir: &DefinitionDir, texts: &Texts) {
        let keys = BTreeSet::from_iter(texts.iter().map(|(key, _)| key));
        let is_needed = |(key, _): &&(String, Item)| keys.contains(key);
        for language in dir.stems("locales") {
            let all = locale::translations(dir, &language, false, &Diagnostics::default());
            let file = locale::locale_file(all.iter().filter(is_needed));
            self.add(place.join(format!("locales/{language}.toml")), file);
        }
    }

    fn add(&mut self, path: PathBuf, text: String) {
        self.files.insert(path, (text.into(), PLAIN_MODE));
    }
}

/// For each folder of library checks, by its path in the course, the checks and the functions that are used.
type Libraries = BTreeMap<PathBuf, (DefinitionDir, BTreeSet<String>)>;

/// Of a library check, or of a library's function.
fn file_of(name: &str) -> String {
    match name.split_once("::") {
        Some((library, _)) => functions_file(library),
        None => format!("{name}.toml"),
    }
}

/// A function that only hidden checks call may give an answer away.
fn only_called(mut file: toml::Table, library: &str, called: &BTreeSet<String>) -> toml::Table {
    file.remove("doc");
    if let Some(toml::Value::Table(functions)) = file.get_mut("functions") {
        functions.retain(|name, _| called.contains(&format!("{library}::{name}")));
        for function in functions.iter_mut().filter_map(|(_, it)| it.as_table_mut()) {
            function.remove("doc");
        }
    }
    file
}

/// What stands before the first heading is the author's own note.
fn without_preface(markdown: &[u8]) -> String {
    let section = |it: MarkdownSection| {
        let marks = if it.is_top_level { "#" } else { "##" };
        format!("{marks} {}\n\n{}", it.heading.name(), it.body.name())
            .trim_end()
            .to_owned()
    };
    let sections = MarkdownSection::all_in("", markdown, &Diagnostics::default());
    join(sections.into_iter().map(section), "\n\n") + "\n"
}
