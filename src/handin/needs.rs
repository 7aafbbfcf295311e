//! Which of the work's files a lab needs. One that Git ignores is handed in only then.

use std::collections::BTreeSet;

use globset::GlobMatcher;
use regex::regex;

use crate::files::{Folder, RelPath, Tree, compile_glob};
use crate::lab::{Lab, Reads};
use crate::terraform::names::{self, ConfigName};
use crate::terraform::{Backend, state};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Need {
    None,
    /// The lab names it, or an engine has written it.
    Known,
    /// It is input that the learner keeps out of Git, perhaps for a secret that nothing marks.
    Private,
}

pub struct Needs<'a> {
    lab: &'a Lab,
    work: &'a Folder,
    patterns: Vec<GlobMatcher>,
    /// The folders that commands may run in are among these.
    places: Vec<GlobMatcher>,
    linked: Vec<RelPath>,
    /// `None` if the lab runs nothing and knows every path that it reads.
    mentions: Option<Mentions>,
}

/// The files and folders that commands, code and states refer to, by the last part of their paths.
#[derive(Default)]
struct Mentions {
    names: BTreeSet<String>,
    /// Of names whose start is a glob or is computed.
    endings: BTreeSet<String>,
    /// The files that resources manage.
    managed: BTreeSet<String>,
}

impl<'a> Needs<'a> {
    pub fn of(lab: &'a Lab, reads: &Reads, work: &'a Folder) -> Self {
        let matcher = |path: &RelPath| compile_glob(&path.to_string());
        let follows_the_work = lab.is_partial() || Reads::depend_on_the_work(lab);
        Self {
            lab,
            work,
            patterns: reads
                .file_patterns()
                .chain(&lab.files)
                .flat_map(matcher)
                .collect(),
            places: reads.paths.iter().flat_map(matcher).collect(),
            linked: Vec::new(),
            mentions: follows_the_work.then(|| Mentions::of(lab, reads, work)),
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

    pub fn of_file(&self, file: &RelPath) -> Need {
        let name = file.name();
        let is_named = self.patterns.iter().any(|pattern| pattern.is_match(file))
            || self
                .linked
                .iter()
                .any(|target| file.below(target).is_some())
            || Reads::hidden_checks_may_read(self.lab, file);
        let parts = Vec::from_iter(file.as_ref().iter().map(|part| part.to_string_lossy()));
        let is_input = ConfigName::of(name).is_some() || names::is_variables(name);
        if is_named {
            return if is_input { Need::Private } else { Need::Known };
        }
        if file.has_part(names::DATA_DIR) {
            // For any other backend, this file may hold the keys of an account.
            let backend = || Backend::of(self.work, &file.parent().parent());
            let is_needed = name == names::STATE && matches!(backend(), Backend::Local(_));
            return if is_needed { Need::Known } else { Need::None };
        }
        match &self.mentions {
            _ if ConfigName::of(name).is_some() => Need::Private,
            None => Need::None,
            Some(_) if names::is_state(name) || name == names::LOCK_FILE => Need::Known,
            Some(mentions) if mentions.managed.contains(name) => Need::Known,
            Some(_) if names::is_loaded_unasked(name) && self.may_run_beside(file) => Need::Private,
            Some(mentions) if parts.iter().any(|part| mentions.include(part)) => Need::Private,
            Some(_) => Need::None,
        }
    }

    fn may_run_beside(&self, file: &RelPath) -> bool {
        let (dir, hidden) = (file.parent(), &self.lab.reads_hidden);
        // An edition from an earlier release does not say where its hidden checks run.
        let is_unknown = self.lab.is_partial() && hidden.is_empty();
        is_unknown
            || names::is_test(file.name())
            || self.places.iter().any(|place| place.is_match(&dir))
            || Reads::hidden_checks_may_read(self.lab, &dir)
    }
}

impl Mentions {
    fn of(lab: &Lab, reads: &Reads, work: &Folder) -> Self {
        let mut mentions = Self::default();
        // An argument may be `-var-file=FILE`, or a whole line for a shell.
        for argument in reads.arguments.iter().chain(&lab.files) {
            mentions.add_from(&argument.to_string());
        }
        let comment = regex!(r"(?m)(^|\s)(#|//).*$");
        let code = |path: &RelPath| {
            let bytes = work.read(path).unwrap_or_default();
            comment
                .replace_all(&String::from_utf8_lossy(&bytes), "")
                .into_owned()
        };
        let mut files = work.work_files().unwrap_or_default();
        for path in &files {
            if names::is_state(path.name()) {
                let managed =
                    state::file_names_in(&work.read(path).unwrap_or_default()).into_iter();
                mentions
                    .managed
                    .extend(managed.flat_map(|it| Some(it.rsplit('/').next()?.to_owned())));
            } else if names::is_loaded_unasked(path.name()) {
                mentions.add_from(&code(path));
            }
        }
        // Only a script that may be run counts, and it may name another.
        files.retain(|path| path.name().ends_with(".sh"));
        let is_run = |path: &RelPath, mentions: &Self| {
            mentions.include(path.name()) || Reads::hidden_checks_may_read(lab, path)
        };
        while let Some(place) = files.iter().position(|path| is_run(path, &mentions)) {
            mentions.add_from(&code(&files.swap_remove(place)));
        }
        mentions
    }

    fn add_from(&mut self, text: &str) {
        let with_dot = regex!(r"[\w-]*(?:\.[\w-]+)+");
        // Any word could be the name of a file, so one without a dot counts only where it ends a path.
        let end_of_path = regex!(r#"(?m)(?:/|\bfile\w*\(\s*")([\w-]+)(?:["'\s]|/[$*]|$)"#);
        let ending = regex!(r#"(?m)[*}]([\w-]*(?:\.[\w-]+)+)(?:["'\s]|$)"#);
        self.names
            .extend(with_dot.find_iter(text).map(|it| it.as_str().to_owned()));
        self.names
            .extend(end_of_path.captures_iter(text).map(|it| it[1].to_owned()));
        self.endings
            .extend(ending.captures_iter(text).map(|it| it[1].to_owned()));
    }

    fn include(&self, name: &str) -> bool {
        self.names.contains(name) || self.endings.iter().any(|ending| name.ends_with(ending))
    }
}
