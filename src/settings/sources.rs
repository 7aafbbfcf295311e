//! Puts the settings together: flags and variables, over what a lab was started with, over a file.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::course_key::KEY_FILE;
use super::file::{FILE_NAME, SandboxMode, Settings};
use super::learner_id::LearnerId;
use super::ownership::Ownership;
use super::trust::Trust;
use crate::base::i18n::Language;
use crate::base::user_dirs::user_config_dir;
use crate::base::{UsageError, i18n};

/// What the command line and the environment say.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Overrides {
    pub lab: Option<String>,
    pub engine: Option<String>,
    pub learner: Option<LearnerId>,
    pub config: Option<PathBuf>,
    pub key_file: Option<PathBuf>,
    /// What such a file holds, as CI passes a secret.
    pub key_text: Option<String>,
    pub language: Option<Language>,
    pub sandbox: Option<SandboxMode>,
    pub offline: Option<bool>,
    pub cache_dir: Option<PathBuf>,
    pub provider_mirror: Option<PathBuf>,
    pub micromamba_url: Option<String>,
    /// Go by these alone, and look for no settings, progress or marker. That is for CI, where the
    /// current folder may be the learner's.
    pub exclusive: bool,
    pub ownership: Ownership,
}

/// What a lab was started with, which later commands in its folder go by.
#[derive(Clone, Serialize, Deserialize)]
pub struct StartedWith {
    /// An id, or the path of a lab's folder.
    pub lab: String,
    pub settings: Option<PathBuf>,
    pub engine: Option<String>,
    pub language: Option<Language>,
}

impl Overrides {
    /// The settings for a command that has no submission.
    pub fn settings(&self) -> Result<Settings, UsageError> {
        self.settings_for(Trust::default(), None)
    }

    /// Reads no file that `trust` refuses. Also puts the language in force.
    pub fn settings_for(
        &self,
        trust: Trust,
        started: Option<&StartedWith>,
    ) -> Result<Settings, UsageError> {
        let at_start = started.and_then(|it| it.language.clone());
        let chosen = self.language.clone().or(at_start);
        i18n::set_language(chosen.clone().unwrap_or_else(Language::of_locale));
        if let Some(file) = self.config.as_ref().filter(|file| !trust.allows(file)) {
            let file = file.display();
            let message = format!("{file} is inside the submission, so it is not trusted");
            return Err(UsageError::new(message));
        }
        let recorded = started.and_then(|started| started.settings.clone());
        let file = self.find_file(vec![recorded, Some(FILE_NAME.into())], &trust);
        let mut settings = self.over_file(file)?;
        settings.trust = trust;
        if let Some(started) = started {
            settings.lab.started = Some(started.lab.clone());
            let engine = self.engine.clone().or(started.engine.clone());
            settings.engine = engine.or(settings.engine);
        }
        if let Some(language) = chosen.or(settings.language.clone()) {
            i18n::set_language(language);
        }
        Ok(settings)
    }

    /// An author's course is this folder if it has definitions, or else the nearest above it that
    /// has a settings file.
    pub fn settings_of_author(&self, here: &Path) -> Result<Settings, UsageError> {
        let has = |name: &str| here.join(name).is_dir();
        let is_course = (has("labs") || has("checks")) && !here.join("lab.toml").exists();
        let course = match self.config {
            Some(_) => None,
            None if is_course => Some(here),
            None => here.ancestors().find(|it| it.join(FILE_NAME).is_file()),
        };
        let of_course = course.map(|course| course.join(FILE_NAME));
        let mut settings = self.over_file(self.find_file(vec![of_course], &Trust::default()))?;
        settings.course = course.map(Path::to_owned).or(settings.course);
        Ok(settings)
    }

    /// The file that a flag names, or the first of `nearby` that exists, or else the user's own.
    fn find_file(&self, nearby: Vec<Option<PathBuf>>, trust: &Trust) -> Option<PathBuf> {
        if self.config.is_some() || self.exclusive {
            return self.config.clone();
        }
        let own = user_config_dir().map(|dir| dir.join(FILE_NAME));
        let mut files = nearby.into_iter().chain([own]).flatten();
        files.find(|file| file.is_file() && trust.allows(file))
    }

    fn over_file(&self, file: Option<PathBuf>) -> Result<Settings, UsageError> {
        let mut settings = Settings::load(file.as_deref())?;
        let beside = file
            .map(|file| file.with_file_name(KEY_FILE))
            .filter(|it| it.is_file());
        match (&self.key_file, &self.key_text, &beside) {
            (Some(file), ..) | (None, None, Some(file)) => settings.key.read_private(file)?,
            (None, Some(text), _) => settings.key.take_private(text, "IAC_GRADER_KEY")?,
            (None, None, None) => {}
        }
        settings.lab.asked.clone_from(&self.lab);
        settings.lab.is_course_named = self.config.is_some();
        settings.learner.clone_from(&self.learner);
        settings.engine = self.engine.clone().or(settings.engine);
        if let Some(url) = &self.micromamba_url {
            settings.micromamba.url.clone_from(url);
        }
        settings.sandbox = self.sandbox.unwrap_or(settings.sandbox);
        settings.offline = self.offline.unwrap_or(settings.offline);
        settings.cache_dir = self.cache_dir.clone().or(settings.cache_dir);
        settings.provider_mirror = self.provider_mirror.clone().or(settings.provider_mirror);
        settings.ownership = match self.exclusive {
            true => Ownership::Foreign,
            false => self.ownership,
        };
        Ok(settings)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Fixture;

    #[test]
    fn a_flag_beats_what_a_lab_was_started_with_which_beats_its_file() {
        let course = Fixture::new(&[(FILE_NAME, "engine = 'file'\noffline = true")]);
        let mut flags = Overrides::default();
        let mut started = StartedWith {
            lab: "lab".into(),
            settings: Some(course.path().join(FILE_NAME)),
            engine: None,
            language: None,
        };
        let engine = |flags: &Overrides, started: &StartedWith| {
            let settings = flags.settings_for(Trust::default(), Some(started));
            settings.unwrap().engine.unwrap_or_default()
        };
        assert_eq!(engine(&flags, &started), "file");
        flags.exclusive = true;
        assert_eq!(engine(&flags, &started), "");
        started.engine = Some("started".into());
        assert_eq!(engine(&flags, &started), "started");
        flags.engine = Some("flag".into());
        assert_eq!(engine(&flags, &started), "flag");
    }

    #[test]
    fn a_file_in_the_submission_or_behind_its_link_is_refused() {
        let root = Fixture::new(&[("work/grader.toml", ""), ("course/grader.toml", "")]);
        std::os::unix::fs::symlink("../course", root.path().join("work/link")).unwrap();
        let mut flags = Overrides::default();
        for (folder, is_read) in [("course", true), ("work", false), ("work/link", false)] {
            flags.config = Some(root.path().join(folder).join(FILE_NAME));
            let trust = Trust::all_but([root.path().join("work")]);
            assert_eq!(flags.settings_for(trust, None).is_ok(), is_read);
        }
    }

    #[test]
    fn an_author_s_course_is_found_from_inside_a_lab() {
        let root = Fixture::new(&[(FILE_NAME, ""), ("a/lab.toml", ""), ("a/checks/c.toml", "")]);
        let settings = Overrides::default().settings_of_author(&root.path().join("a"));
        assert_eq!(settings.unwrap().course.unwrap(), root.path());
    }
}
