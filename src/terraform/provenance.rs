//! What a submission's states tell about how it was made: by which engine, and in which folder.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use regex::regex;

use super::backend::Backend;
use super::names;
use super::names::ConfigName;
use super::release::{Flavour, Release};
use super::relocation::spellings;
use crate::files::{Folder, RelPath, Tree};

/// A hostile state could name any number of folders.
const MOST_GUESSED_ROOTS: usize = 16;

#[derive(Debug, Default)]
pub struct Provenance {
    /// The engine of the state that is most likely in use, in the latest version that wrote any
    /// state. A starter's states may be from an engine that the learner has since left.
    pub written_by: Option<Release>,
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
        let text_of = |path: &RelPath| {
            String::from_utf8_lossy(&submission.read(path).unwrap_or_default()).into_owned()
        };
        let mut states = BTreeSet::from_iter(files.iter().filter(|it| names::is_state(it.name())));

        let mut provenance = Self {
            original_roots: submission.original_roots().to_vec(),
            usual_root: submission.done_at().map(Path::to_owned),
            ..Self::default()
        };
        let mut guessed_roots = BTreeSet::new();
        let mut dirs_with_backend = BTreeSet::new();
        let mut can_know_its_folder = false;
        let mut landmarks = BTreeSet::from_iter(files.iter().map(ToString::to_string));
        for path in files
            .iter()
            .filter(|it| ConfigName::of(it.name()).is_some())
        {
            let code = text_of(path);
            provenance.note_home_paths(&code);
            if asks_for_its_folder(&code) {
                landmarks.insert(path.parent().to_string());
                can_know_its_folder = true;
            }
            if code.contains("backend") && dirs_with_backend.insert(path.parent()) {
                let backend = Backend::of(submission, &path.parent());
                guessed_roots.extend(backend.root(submission));
                // A backend can give its state any name.
                let state =
                    backend.state_path(submission, &path.parent(), names::DEFAULT_WORKSPACE);
                let index = state.ok().and_then(|it| files.binary_search(&it).ok());
                states.extend(index.map(|index| &files[index]));
            }
        }

        let mut states = Vec::from_iter(states);
        // The state in use has the usual name, and is the nearest to the top.
        states.sort_by_key(|path| (path.name() != names::STATE, path.depth()));
        let mut writers = Vec::new();
        for path in &states {
            let state = text_of(path);
            writers.extend(writer_of(&state));
            let absolute_paths = absolute_paths(&state, can_know_its_folder);
            guessed_roots.extend(absolute_paths.filter_map(|it| root_of(&it, &landmarks)));
        }
        // Sorted, a folder comes before those inside it, which are then no roots of their own.
        for guess in guessed_roots.into_iter().take(MOST_GUESSED_ROOTS) {
            let roots = &mut provenance.original_roots;
            if !roots.iter().any(|root| guess.starts_with(root)) {
                roots.push(guess);
            }
        }
        for path in states {
            provenance.note_named_root(path, &text_of(path));
        }

        provenance.has_one_writer = writers.iter().all(|writer| *writer == writers[0]);
        let in_use = writers.first().map(|writer| writer.flavour);
        writers.retain(|writer| Some(writer.flavour) == in_use);
        provenance.written_by = writers.into_iter().max_by_key(Release::numbers);
        provenance
    }

    fn note_home_paths(&mut self, code: &str) {
        if code.contains("pathexpand") {
            let paths = regex!(r#""~/?([^"$]*)"#).captures_iter(code);
            self.home_paths.extend(paths.map(|path| path[1].into()));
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

/// Whether code can learn the absolute path of its folder.
pub fn asks_for_its_folder(code: &str) -> bool {
    regex!(r"\bpath\.cwd\b|\b(abspath|pathexpand)\(").is_match(code)
}

/// Searches the text, since parsing every state would cost more than most checks do.
fn writer_of(state: &str) -> Option<Release> {
    let version = regex!(r#""terraform_version":\s*"([^"]{1,32})""#).captures(state)?;
    Some(Flavour::of_state(state).at(&version[1]))
}

/// The values in a state that are absolute paths, and if asked also the words in its texts that are.
fn absolute_paths(state: &str, with_words: bool) -> impl Iterator<Item = String> {
    let values = regex!(r#""((?:[A-Za-z]:)?/(?:[^"\\]|\\u00..)+)""#).captures_iter(state);
    let words = regex!(r#"(?:[ =']|\\[n"])(/(?:[^"'\\ ;]|\\u00..)+)"#).captures_iter(state);
    let unescape = |found: regex::Captures<'_>| serde_json::from_str(&format!("\"{}\"", &found[1]));
    values
        .chain(words.take_while(move |_| with_words))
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
        assert_eq!(writer.unwrap().to_string(), "tofu 1.11.5");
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
        assert_eq!(writer.unwrap().to_string(), "terraform 1.15.5");
    }
}
