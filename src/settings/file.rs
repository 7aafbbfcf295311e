//! `grader.toml`: the built-in defaults, with a user's file laid over them.

use std::collections::BTreeMap;
use std::fmt;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::time::Duration;

use age::pq::Recipient;
use clap::ValueEnum;
use regex::regex;
use serde::{Deserialize, Serialize};

use super::course_key::CourseKey;
use super::keys::{ENGINES, KEYS, LIMITS, MICROMAMBA};
use super::lab_choice::LabChoice;
use super::learner_id::LearnerId;
use super::modules::{ListedModule, listed_modules};
use super::ownership::Ownership;
use super::providers::read_provider;
use super::syllabus::Syllabus;
use super::trust::Trust;
use crate::base::i18n::Language;
use crate::base::{Limits, Size, UsageError, is_plain, read_given};
use crate::document::{Diagnostics, Item, Table};

pub const FILE_NAME: &str = "grader.toml";
const DEFAULTS: &[u8] = include_bytes!("../../grader.toml");

#[derive(Debug, Clone, Default)]
pub struct Settings {
    /// The folder of the settings file, whose `labs/` and `checks/` come before the built-in ones.
    pub course: Option<PathBuf>,
    pub file: Option<PathBuf>,
    pub syllabus: Syllabus,
    pub built_in_syllabus: Syllabus,
    pub trust: Trust,
    pub lab: LabChoice,
    pub learner: Option<LearnerId>,
    pub language: Option<Language>,
    pub key: CourseKey,
    pub engine: Option<String>,
    pub offline: bool,
    pub cache_dir: Option<PathBuf>,
    pub provider_mirror: Option<PathBuf>,
    pub sandbox: SandboxMode,
    pub ownership: Ownership,
    pub bubblewrap: String,
    pub micromamba: MicromambaSource,
    pub path: String,
    pub readable: Vec<PathBuf>,
    pub warm_providers: Vec<String>,
    /// Pinned versions, by name.
    pub engines: BTreeMap<String, String>,
    pub providers: BTreeMap<String, String>,
    /// The stand-in plays those that cannot be installed.
    pub optional_providers: BTreeMap<String, String>,
    pub modules: Vec<ListedModule>,
    /// The conda package, as `name=version`, for each program.
    pub tools: BTreeMap<String, String>,
    pub limits: Limits,
}

#[derive(Debug, Clone, Default)]
pub struct MicromambaSource {
    pub version: String,
    /// With `{version}` and `{platform}` still in it.
    pub url: String,
    /// By platform, in lower case.
    pub sha256: BTreeMap<String, String>,
    /// Set by `setup --offline`, which still installs with a client that is there.
    pub is_off_limits: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SandboxMode {
    #[default]
    Auto,
    Bubblewrap,
    Landlock,
    User,
    Off,
}

impl Settings {
    pub fn load(file: Option<&Path>) -> Result<Self, UsageError> {
        let diagnostics = Diagnostics::default();
        let mut settings = Self::default();
        let defaults = Item::parse(FILE_NAME, DEFAULTS, &diagnostics);
        settings.apply(&defaults, Path::new(""));
        settings.built_in_syllabus = std::mem::take(&mut settings.syllabus);

        if let Some(file) = file {
            let name = file.display();
            let bytes = read_given(file)?;
            let absolute = std::path::absolute(file).unwrap_or(file.to_owned());
            let folder = absolute.with_file_name("");
            settings.apply(&Item::parse(name, &bytes, &diagnostics), &folder);
            settings.file = Some(absolute);
            settings.course = Some(folder);
        }
        diagnostics.verdict(Some(settings))
    }

    /// Relative paths in the file start at `folder`.
    fn apply(&mut self, file: &Item, folder: &Path) -> Option<()> {
        let file = file.record(KEYS)?;
        file.check_format()?;
        let path = |item: &Item| Some(folder.join(item.str()?));
        let paths = |list: &Item| Option::<Vec<_>>::from_iter(list.one_or_many().iter().map(path));
        let name_or_path = |item: &Item| match item.str()? {
            path if path.contains('/') => Some(folder.join(path).display().to_string()),
            name => Some(name.to_owned()),
        };
        self.syllabus = Syllabus::read(file);
        set(&mut self.lab.configured, file, "lab", name_or_path);
        set(&mut self.lab.default, file, "default_lab", name_or_path);
        set(&mut self.engine, file, "engine", name_or_path);
        set(&mut self.language, file, "lang", language);
        set(&mut self.key.public, file, "public_key", public_key);
        set(&mut self.offline, file, "offline", Item::bool);
        set(&mut self.cache_dir, file, "cache_dir", path);
        set(&mut self.provider_mirror, file, "provider_mirror", path);
        set(&mut self.sandbox, file, "sandbox", sandbox_mode);
        set(&mut self.bubblewrap, file, "bubblewrap", version);
        set(&mut self.readable, file, "readable", paths);
        let names =
            |list: &Item| Option::<Vec<_>>::from_iter(list.one_or_many().iter().map(Item::string));
        set(&mut self.warm_providers, file, "warm_providers", names);
        set(&mut self.path, file, "path", Item::string);
        if let Some(table) = file.get("micromamba").and_then(|it| it.record(MICROMAMBA)) {
            let source = &mut self.micromamba;
            set(&mut source.version, table, "version", version);
            set(&mut source.url, table, "url", Item::string);
            source
                .sha256
                .extend(table.entries("sha256").iter().filter_map(sha256));
        }

        if let Some(engines) = file.get("engines").and_then(|it| it.record(ENGINES)) {
            self.engines
                .extend(engines.item.entries().iter().filter_map(pin));
        }
        self.providers
            .extend(file.entries("providers").iter().filter_map(provider));
        self.optional_providers.extend(
            file.entries("optional_providers")
                .iter()
                .filter_map(provider),
        );
        self.modules.extend(listed_modules(file));
        self.tools
            .extend(file.entries("tools").iter().filter_map(package));
        apply_limits(&mut self.limits, file.get("limits")?)
    }
}

pub fn seconds(item: &Item) -> Option<Duration> {
    Some(Duration::from_secs(item.whole(1..=86_400)?.into()))
}

fn apply_limits(limits: &mut Limits, table: &Item) -> Option<()> {
    let table = table.record(LIMITS)?;
    let count = |item: &Item| Some(item.whole(1..=100_000_000)? as usize);
    // The HCL parser stops at 64 by itself.
    let depth = |item: &Item| Some(item.whole(1..=60)? as usize);
    set(&mut limits.file_size, table, "file_size", size);
    set(&mut limits.config_size, table, "config_size", size);
    set(&mut limits.total_size, table, "total_size", size);
    set(&mut limits.file_count, table, "file_count", count);
    set(&mut limits.depth, table, "depth", depth);
    set(&mut limits.output, table, "output", size);
    set(&mut limits.memory, table, "memory", size);
    set(&mut limits.processes, table, "processes", count);
    set(&mut limits.time, table, "seconds", seconds);
    set(&mut limits.lab_memory, table, "lab_memory", size);
    set(&mut limits.lab_time, table, "lab_seconds", seconds);
    set(&mut limits.worker_memory, table, "worker_memory", size);
    set(&mut limits.worker_time, table, "worker_seconds", seconds);
    Some(())
}

pub fn size(item: &Item) -> Option<Size> {
    let wanted = "a size such as \"16 MiB\", in B, KiB, MiB or GiB";
    Size::parse(item.name()).or_else(|| item.expected(wanted))
}

/// Leaves the setting as it is unless the table has the key.
fn set<S: From<T>, T>(
    setting: &mut S,
    table: Table<'_>,
    key: &str,
    read: impl Fn(&Item) -> Option<T>,
) {
    if let Some(value) = table.get(key).and_then(read) {
        *setting = value.into();
    }
}

fn sha256((platform, hash): &(Item, Item)) -> Option<(String, String)> {
    let digits = hash.str()?.trim().to_lowercase();
    if !regex!("^[0-9a-f]{64}$").is_match(&digits) {
        return hash.expected("64 hex digits");
    }
    Some((platform.name().to_lowercase(), digits))
}

fn language(item: &Item) -> Option<Language> {
    Language::named(item.name())
        .or_else(|| item.expected(r#"a language's code, such as "en", "ja" or "fr""#))
}

fn public_key(item: &Item) -> Option<Recipient> {
    let key = item.str()?.trim().parse().ok();
    key.or_else(|| item.expected("a public key that starts with `age1pq`, as `new key` writes it"))
}

fn sandbox_mode(item: &Item) -> Option<SandboxMode> {
    let mode = SandboxMode::from_str(item.name(), true).ok();
    mode.or_else(|| item.expected(r#""auto", "bubblewrap", "landlock", "user" or "off""#))
}

fn version(item: &Item) -> Option<String> {
    item.plain("an exact version, such as \"1.2.3\"")
}

fn pin((name, pinned): &(Item, Item)) -> Option<(String, String)> {
    Some((name.name().to_owned(), version(pinned)?))
}

fn provider((name, pinned): &(Item, Item)) -> Option<(String, String)> {
    read_provider(name).zip(version(pinned))
}

fn package((program, package): &(Item, Item)) -> Option<(String, String)> {
    match package.str()?.split_once('=') {
        Some((name, version)) if is_plain(name) && is_plain(version) => {
            Some((program.name().to_owned(), package.name().to_owned()))
        }
        _ => package.expected("a package and its exact version, such as \"nodejs=22.22.3\""),
    }
}

impl Display for SandboxMode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let value = self.to_possible_value().ok_or(fmt::Error)?;
        f.write_str(value.get_name())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::printable;
    use crate::testing::Fixture;

    fn load(text: &str) -> (Fixture, Result<Settings, UsageError>) {
        let fixture = Fixture::new(&[(FILE_NAME, text)]);
        let settings = Settings::load(Some(&fixture.path().join(FILE_NAME)));
        (fixture, settings)
    }

    #[test]
    fn a_file_changes_only_the_keys_it_has() {
        let (fixture, settings) =
            load("engine = 'bin/tofu'\nproviders.local = '2.5.3'\nlimits.output = '2kib'");
        let settings = settings.unwrap();
        let defaults = Settings::load(None).unwrap();
        assert_eq!(settings.engine.unwrap(), fixture.path().join("bin/tofu"));
        assert_eq!(settings.providers["local"], "2.5.3");
        assert_eq!(settings.providers["random"], defaults.providers["random"]);
        assert_eq!(settings.limits.output.to_string(), "2 KiB");
        assert_eq!(settings.limits.file_size, defaults.limits.file_size);
    }

    #[test]
    fn a_format_in_quotes_is_not_taken_for_a_later_one() {
        for (format, help) in [("'1'", "without quotes"), ("2", "a later iac-grader")] {
            let message = load(&format!("format = {format}")).1.unwrap_err();
            assert!(message.to_string().contains(help), "{message}");
        }
    }

    #[test]
    fn every_mistake_is_reported_with_its_place() {
        let (_, settings) = load("ofline = true\n[limits]\noutput = 5\nseconds = 0");
        let message = printable(&settings.unwrap_err().to_string());
        for part in [
            "did you mean `offline`?",
            "grader.toml:1:1",
            "grader.toml:3:10",
            "grader.toml:4:11",
        ] {
            assert!(message.contains(part), "{message}");
        }
    }
}
