//! What a submission's states tell about how it was made: by which engine, and in which folder.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use regex::regex;

use super::writer::Writer;
use crate::files::{Folder, RelPath, Tree};
use crate::terraform::adapt::relocation::spellings;
use crate::terraform::code::backend::Backend;
use crate::terraform::names;
use crate::terraform::names::ConfigName;
use crate::terraform::release::Flavour;

/// A hostile state could name any number of folders.
const MOST_GUESSED_ROOTS: usize = 16;

#[derive(Debug, Default)]
pub struct Provenance {
    pub written_by: Writer,
    /// Whether that very release wrote all the states.
    pub has_one_writer: bool,
    /// Absolute paths that stand for the submission's top folder.
    pub original_roots: Vec<PathBuf>,
    /// Each state that names one of those, with that one. The likeliest to be in use comes first.
    named_roots: Vec<(RelPath, PathBuf)>,
    /// Where the work is thought to have been done, if no state tells.
    usual_root: Option<PathBuf>,
    /// What follows the `~` in each path that the configuration gives to `pathexpand`.
    home_paths: Vec<PathBuf>,
}

impl Provenance {
    /// Skips whatever it cannot read: the checks that need those files say what is wrong with them.
    pub fn of(submission: &Folder) -> Self {
        let files = submission.work_files().unwrap_or_default();
        let code = CodeClues::of(submission, &files);

        let named_as_states = files.iter().filter(|it| names::is_state(it.name()));
        let states = BTreeSet::from_iter(named_as_states.chain(&code.backend_states));
        let mut states = Vec::from_iter(states);
        // The state in use has the usual name, and is the nearest to the top.
        states.sort_by_key(|path| (path.name() != names::STATE, path.depth()));

        let mut landmarks = BTreeSet::from_iter(files.iter().map(ToString::to_string));
        landmarks.extend(code.path_aware_dirs.iter().map(ToString::to_string));
        let can_know_its_folder = !code.path_aware_dirs.is_empty();
        let mut guessed_roots = code.backend_roots;
        let mut writers = Vec::new();
        for path in &states {
            let state = text_of(submission, path);
            writers.push(Writer::of_state(&state, &code.named_registries));
            let absolute_paths = absolute_paths(&state, can_know_its_folder);
            guessed_roots.extend(absolute_paths.filter_map(|it| root_of(&it, &landmarks)));
        }

        let mut lock_files = files.iter().filter(|it| it.name() == names::LOCK_FILE);
        let of_lock_file =
            lock_files.find_map(|it| Flavour::of_lock_file(&text_of(submission, it)));
        let written_by = Writer::of_all(&writers, of_lock_file);
        let mut versions = writers.iter().filter(|it| it.version.is_some());
        let mut provenance = Self {
            has_one_writer: versions.all(|it| it.version == written_by.version),
            written_by,
            original_roots: submission.original_roots().to_vec(),
            named_roots: Vec::new(),
            usual_root: submission.done_at().map(Path::to_owned),
            home_paths: code.home_paths,
        };
        provenance.add_roots(guessed_roots);
        for path in states {
            provenance.note_named_root(path, &text_of(submission, path));
        }
        provenance
    }

    fn add_roots(&mut self, guesses: BTreeSet<PathBuf>) {
        let roots = &mut self.original_roots;
        // Sorted, a folder comes before those inside it, which are then no roots of their own.
        for guess in guesses.into_iter().take(MOST_GUESSED_ROOTS) {
            if !roots.iter().any(|root| guess.starts_with(root)) {
                roots.push(guess);
            }
        }
    }

    fn note_named_root(&mut self, path: &RelPath, state: &str) {
        let is_named = |root: &&PathBuf| {
            let [_, spelled, _] = spellings(root);
            let mut rests = state.split(&spelled).skip(1);
            rests.any(|rest| rest.starts_with(['/', '"', '\\', ' ']))
        };
        let mut roots = self.usual_root.iter().chain(&self.original_roots);
        if let Some(root) = roots.find(is_named) {
            self.named_roots.push((path.clone(), root.clone()));
        }
    }

    /// Where the top folder was when the configuration in `dir` was last applied.
    pub fn root_for(&self, dir: &RelPath) -> Option<&Path> {
        let mut named = self.named_roots.iter();
        let own = named.find(|(state, _)| state.below(dir).is_some());
        let named = own.or(self.named_roots.first()).map(|(_, root)| root);
        named.or(self.usual_root.as_ref()).map(PathBuf::as_path)
    }

    /// The learner's home folder, if the configuration reaches `root` from there.
    pub fn home_above<'r>(&self, root: &'r Path) -> Option<&'r Path> {
        let leads_to_root = |home: &&Path| {
            let mut paths = self.home_paths.iter();
            paths.any(|path| home.join(path).starts_with(root))
        };
        let home = root.ancestors().skip(1).find(leads_to_root);
        home.or(root.parent().filter(|_| !self.home_paths.is_empty()))
    }
}

/// What the configuration files tell, before any state is read.
#[derive(Default)]
struct CodeClues {
    /// As in `Provenance`.
    home_paths: Vec<PathBuf>,
    /// The folders whose code can learn its own absolute path.
    path_aware_dirs: BTreeSet<RelPath>,
    /// Where the top folder was, by the absolute `path` of a backend.
    backend_roots: BTreeSet<PathBuf>,
    /// The engines whose registry the code spells out.
    named_registries: Vec<Flavour>,
    /// A backend can give its state any name.
    backend_states: Vec<RelPath>,
}

impl CodeClues {
    /// `files` are all of the submission's, sorted.
    fn of(submission: &Folder, files: &[RelPath]) -> Self {
        let mut clues = Self::default();
        let mut dirs_with_backend = BTreeSet::new();
        for path in files
            .iter()
            .filter(|it| ConfigName::of(it.name()).is_some())
        {
            let code = text_of(submission, path);
            if code.contains("pathexpand") {
                let paths = regex!(r#""~/?([^"$]*)"#).captures_iter(&code);
                clues.home_paths.extend(paths.map(|path| path[1].into()));
            }
            if asks_for_its_folder(&code) {
                clues.path_aware_dirs.insert(path.parent());
            }
            let named = Flavour::ALL.into_iter().filter(|it| it.is_quoted_in(&code));
            clues.named_registries.extend(named);
            if code.contains("backend") {
                dirs_with_backend.insert(path.parent());
            }
        }
        for dir in dirs_with_backend {
            let backend = Backend::of(submission, &dir);
            clues.backend_roots.extend(backend.root(submission));
            if let Ok(state) = backend.state_path(submission, &dir, names::DEFAULT_WORKSPACE)
                && files.binary_search(&state).is_ok()
            {
                clues.backend_states.push(state);
            }
        }
        clues
    }
}

/// Empty if the file cannot be read.
fn text_of(submission: &Folder, path: &RelPath) -> String {
    String::from_utf8_lossy(&submission.read(path).unwrap_or_default()).into_owned()
}

/// Whether code can learn the absolute path of its folder.
pub fn asks_for_its_folder(code: &str) -> bool {
    regex!(r"\bpath\.cwd\b|\b(abspath|pathexpand)\(").is_match(code)
}

/// The values in a state that are absolute paths, and if asked also the words in its texts that are.
fn absolute_paths(state: &str, with_words: bool) -> impl Iterator<Item = String> {
    let values = regex!(r#""((?:[A-Za-z]:)?/(?:[^"\\]|\\u00..)+)""#).captures_iter(state);
    let words = regex!(r#"(?:[ =']|\\[n"])(/(?:[^"'\\ ;]|\\u00..)+)"#).captures_iter(state);
    let unescape = |found: regex::Captures<'_>| serde_json::from_str(&format!("\"{}\"", &found[1]));
    values
        .chain(with_words.then_some(words).into_iter().flatten())
        .flat_map(unescape)
}

/// The folder that makes `absolute` one of the submission's files or folders.
fn root_of(absolute: &str, landmarks: &BTreeSet<String>) -> Option<PathBuf> {
    let mut slashes = absolute.match_indices('/').skip(1);
    let (end, _) = slashes.find(|(at, _)| landmarks.contains(&absolute[at + 1..]))?;
    Some(absolute[..end].into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Fixture;

    #[test]
    fn absolute_paths_in_states_give_away_where_the_work_was_done() {
        let state = r#"["/home/me/lab/a/out/x", "/home/me/lab/gone/out/x", "/usr/bin/env"]"#;
        let fixture = Fixture::new(&[("a/b.tfstate", state), ("a/out/x", ""), ("out/x", "")]);
        let folder = fixture.folder();
        let roots = Provenance::of(&folder).original_roots;
        let guessed = &roots[folder.original_roots().len()..];
        assert_eq!(guessed, [PathBuf::from("/home/me/lab")]);
    }

    #[test]
    fn the_writer_is_the_latest_release_of_the_engine_whose_state_is_in_use() {
        let state = |flavour: Flavour, version: &str| {
            let provider = format!(r#"provider["{}/a/b"]"#, flavour.registry());
            let state = serde_json::json!({ "terraform_version": version, "provider": provider });
            format!("{state:#}")
        };
        let fixture = Fixture::new(&[
            ("a/given.tfstate", &state(Flavour::Terraform, "1.15.5")),
            ("b/terraform.tfstate", &state(Flavour::Tofu, "1.9.1")),
            ("c/d/terraform.tfstate", &state(Flavour::Tofu, "1.11.5")),
        ]);
        let writer = Provenance::of(&fixture.folder()).written_by;
        assert_eq!(writer.to_string(), "tofu 1.11.5");
    }

    #[test]
    fn a_state_counts_under_any_name_that_its_backend_gives_it() {
        let fixture = Fixture::new(&[
            (
                "main.tf",
                "terraform {\n backend \"local\" { path = \"now.json\" }\n}",
            ),
            ("now.json", "{\n\"terraform_version\": \"1.15.5\"}"),
        ]);
        let writer = Provenance::of(&fixture.folder()).written_by;
        assert_eq!(writer.version.unwrap(), "1.15.5");
    }
}
