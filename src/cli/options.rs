//! The flags and variables that all commands share.

use std::path::PathBuf;

use clap::Args;
use clap::builder::FalseyValueParser;

use crate::base::UsageError;
use crate::base::i18n::Language;
use crate::lab::{Catalog, Lab};
use crate::settings::{LearnerId, Overrides, SandboxMode, Settings};

#[derive(Args)]
#[command(next_help_heading = "Settings")]
pub struct SettingsArgs {
    /// The lab: an id, or a lab's folder [default: the work's own, or the settings']
    #[arg(long, env = "IAC_GRADER_LAB", value_name = "ID|DIR")]
    lab: Option<String>,
    /// In a lab with variants, whose variant it is [default: the one that the work was started for]
    #[arg(long, env = "IAC_GRADER_LEARNER", value_name = "ID", value_parser = learner)]
    learner: Option<LearnerArg>,
    /// tofu, terraform, a release such as tofu@1.9.1, or the path of a binary
    #[arg(long, env = "IAC_GRADER_ENGINE", value_name = "NAME|PATH")]
    engine: Option<String>,
    /// A settings file to use in place of grader.toml
    #[arg(long, env = "IAC_GRADER_CONFIG", value_name = "FILE")]
    config: Option<String>,
    /// The private half of the course's key, which opens sealed work [default: course.key beside the settings]
    #[arg(long, value_name = "FILE")]
    key: Option<PathBuf>,
    /// The language of messages: en, ja, fr, or another that the lab has [default: the locale's]
    #[arg(long, env = "IAC_GRADER_LANG", value_name = "LANG", value_parser = language)]
    lang: Option<Language>,
    /// How to confine the submission's code [default: auto]
    #[arg(long, env = "IAC_GRADER_SANDBOX", value_enum, value_name = "MODE")]
    sandbox: Option<SandboxMode>,
    /// Install nothing that is missing. `setup` still installs, but only with a conda client that is there
    #[arg(long, env = "IAC_GRADER_OFFLINE", value_parser = FalseyValueParser::new())]
    offline: bool,
}

/// `None` if it was given as an empty string.
#[derive(Clone)]
struct LearnerArg(Option<LearnerId>);

impl SettingsArgs {
    pub fn overrides(&self) -> Overrides {
        // Set to a false value, the variable still wins over the file.
        let is_offline_given = self.offline || variable("IAC_GRADER_OFFLINE").is_some();
        Overrides {
            lab: given(&self.lab),
            learner: self.learner.clone().and_then(|it| it.0),
            engine: given(&self.engine),
            config: given(&self.config).map(PathBuf::from),
            key_file: self.key.clone(),
            key_text: given(&std::env::var("IAC_GRADER_KEY").ok()),
            language: self.lang.clone(),
            sandbox: self.sandbox,
            offline: is_offline_given.then_some(self.offline),
            cache_dir: variable("IAC_GRADER_CACHE_DIR"),
            provider_mirror: variable("IAC_GRADER_PROVIDER_MIRROR"),
            micromamba_url: given(&std::env::var("IAC_GRADER_MICROMAMBA_URL").ok()),
            ..Overrides::default()
        }
    }

    /// The settings of the course that the author is in.
    pub fn of_author(&self) -> Result<Settings, UsageError> {
        self.overrides().settings_of_author(&here())
    }

    /// For the commands that CI runs on other people's work.
    pub fn overrides_for_grading(&self) -> Overrides {
        let mut overrides = self.overrides();
        overrides.exclusive = is_in_ci();
        overrides
    }
}

/// `name` is an id, or a lab's folder.
pub fn named_lab(overrides: &Overrides, name: &str) -> Result<(Settings, Lab), UsageError> {
    let settings = overrides.settings()?;
    let source = Catalog::new(&settings).lab(name)?;
    let lab = source.load_translated(&settings)?;
    Ok((settings, lab))
}

pub fn here() -> PathBuf {
    std::env::current_dir().unwrap_or_default()
}

pub fn is_in_ci() -> bool {
    let ci = std::env::var("CI").unwrap_or_default();
    ci == "1" || ci.eq_ignore_ascii_case("true")
}

/// CI templates often pass an unset input as an empty string.
fn given(option: &Option<String>) -> Option<String> {
    option.clone().filter(|text| !text.is_empty())
}

pub fn variable(name: &str) -> Option<PathBuf> {
    let value = std::env::var_os(name)?;
    (!value.is_empty()).then(|| value.into())
}

fn language(name: &str) -> Result<Language, &'static str> {
    match name {
        "" => Ok(Language::of_locale()),
        _ => Language::named(name).ok_or("give a language's code, such as en, ja or fr"),
    }
}

fn learner(id: &str) -> Result<LearnerArg, &'static str> {
    match id {
        "" => Ok(LearnerArg(None)),
        _ => Ok(LearnerArg(Some(id.parse()?))),
    }
}
