//! Which of the work's files a lab needs. One that Git ignores is handed in only then.

use std::collections::BTreeSet;

use globset::GlobMatcher;
use regex::regex;

use crate::files::{Folder, RelPath, Tree, compile_glob};
use crate::lab::{Lab, Reads};
use crate::terraform::names::{self, ConfigName};
use crate::terraform::{Backend, state};

pub struct Needs<'a> {
    lab: &'a Lab,
    work: &'a Folder,
    patterns: Vec<GlobMatcher>,
    linked: Vec<RelPath>,
    /// The names of the files and folders that the work's code and states refer to. `None` if the lab runs
    /// nothing and knows every path that it reads.
    mentioned: Option<BTreeSet<String>>,
}

impl<'a> Needs<'a> {
    pub fn of(lab: &'a Lab, reads: &Reads, work: &'a Folder) -> Self {
        let patterns = reads.file_patterns().chain(&lab.files);
        let follows_the_work = lab.is_partial() || Reads::depend_on_the_work(lab);
        Self {
            lab,
            work,
            linked: Vec::new(),
            patterns: patterns
                .flat_map(|it| compile_glob(&it.to_string()))
                .collect(),
            mentioned: follows_the_work.then(|| names_in_use(work)),
        }
    }

    /// What the links that are handed in lead to is needed too.
    pub fn follow_link(&mut self, link: &RelPath) {
        if let Ok(target) = self.work.resolve(link)
            && !target.is_root()
        {
            self.linked.push(target);
        }
    }

    pub fn include(&self, file: &RelPath) -> bool {
        if self
            .linked
            .iter()
            .any(|target| file.below(target).is_some())
        {
            return true;
        }
        if self.patterns.iter().any(|pattern| pattern.is_match(file))
            || Reads::keys_of(file).any(|key| self.lab.reads_hidden.contains(&key))
        {
            return true;
        }
        let parts = Vec::from_iter(file.as_ref().iter().map(|part| part.to_string_lossy()));
        if parts.iter().any(|part| part == names::DATA_DIR) {
            // For any other backend, this file may hold the keys of an account.
            let backend = || Backend::of(self.work, &file.parent().parent());
            return file.name() == names::STATE && matches!(backend(), Backend::Local(_));
        }
        let Some(mentioned) = &self.mentioned else {
            return ConfigName::of(file.name()).is_some();
        };
        names::is_loaded_unasked(file.name())
            || names::is_state(file.name())
            || parts.iter().any(|part| mentioned.contains(&**part))
    }
}

/// The last parts of the paths in configurations, states and scripts.
fn names_in_use(work: &Folder) -> BTreeSet<String> {
    let comment = regex!(r"(?m)(^|\s)(#|//).*$");
    let with_dot = regex!(r"[\w-]*(?:\.[\w-]+)+");
    // Any word could be the name of a file, so one without a dot counts only where it ends a path.
    let end_of_path = regex!(r#"(?m)(?:/|\bfile\w*\(\s*")([\w-]+)(?:["'\s]|/[$*]|$)"#);
    let mut found = BTreeSet::new();
    for path in work.work_files().unwrap_or_default() {
        let is_state = names::is_state(path.name());
        let is_script = path.name().ends_with(".sh");
        if !is_state && !is_script && !names::is_loaded_unasked(path.name()) {
            continue;
        }
        let bytes = work.read(&path).unwrap_or_default();
        let mut text = String::from_utf8_lossy(&bytes).into_owned();
        if !is_state {
            text = comment.replace_all(&text, "").into_owned();
        }
        found.extend(with_dot.find_iter(&text).map(|it| it.as_str().to_owned()));
        found.extend(end_of_path.captures_iter(&text).map(|it| it[1].to_owned()));
        let managed = state::file_names_in(&bytes).into_iter();
        found.extend(managed.flat_map(|it| Some(it.rsplit('/').next()?.to_owned())));
    }
    found
}
