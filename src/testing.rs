//! Helpers for unit tests and the fuzzer.
#![expect(
    clippy::unwrap_used,
    clippy::panic,
    reason = "helpers may fail as the tests that call them do"
)]

use std::fs;
use std::io::Write;
use std::path::Path;
use std::sync::{LazyLock, OnceLock};

#[cfg(test)]
use proptest::test_runner::{Config, RngSeed};
use zip::write::SimpleFileOptions;

use crate::base::{Result, UsageError};
use crate::expr::{Builder, Expression, Names, Scope};
use crate::files::{Folder, ParsedFiles, ReadScope, RelPath, TempFolder};
use crate::handin::WorkPattern;
use crate::lab::{Catalog, Lab};
use crate::settings::Settings;
use crate::terraform::{Inventory, ModuleTree};
use crate::value::Value;

/// The same cases on every run.
#[cfg(test)]
pub fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

/// A temporary folder that stands for both a submission and a lab's files.
pub struct Fixture {
    temp: TempFolder,
    base: RelPath,
    parsed: ParsedFiles,
    /// Its state stands for the work's apply.
    inventory: OnceLock<Inventory>,
}

impl Fixture {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let fixture = Self {
            temp: TempFolder::new(default_settings().limits).unwrap(),
            base: RelPath::default(),
            parsed: ParsedFiles::default(),
            inventory: OnceLock::new(),
        };
        for (path, text) in files {
            fixture.write(path, text);
        }
        fixture
    }

    /// `paths` are separated by spaces. Each file holds its own path, so no two are alike.
    pub fn with_files(paths: &str) -> Self {
        Self::new(&Vec::from_iter(paths.split(' ').map(|path| (path, path))))
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        let path = self.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    pub fn path(&self) -> &Path {
        self.temp.folder.root()
    }

    pub fn folder(&self) -> Folder {
        Folder::open(self.path(), default_settings().limits).unwrap()
    }

    pub fn eval(&self, source: &str) -> Result<Value> {
        parse(source).eval(self)
    }

    /// The message for an expectation that does not hold.
    pub fn failure(&self, source: &str) -> String {
        parse(source).expect(self).unwrap_err().to_string()
    }
}

/// Nothing listens where these would download micromamba from.
pub fn default_settings() -> Settings {
    static DEFAULTS: LazyLock<Settings> = LazyLock::new(|| {
        let mut settings = Settings::load(None).unwrap();
        settings.micromamba.url = "http://127.0.0.1:1/micromamba".into();
        settings
    });
    DEFAULTS.clone()
}

/// A lab with the one step `s`, and these further keys.
pub fn lab_with(keys: &str) -> Lab {
    let text = format!("format = 1\ntitle = 'T'\nstep.s.title = 'S'\n{keys}");
    let fixture = Fixture::new(&[("trial/lab.toml", &text)]);
    load_lab(&fixture.path().join("trial")).unwrap()
}

pub fn load_lab(folder: &Path) -> Result<Lab, UsageError> {
    let settings = default_settings();
    let source = Catalog::new(&settings).lab(folder.to_str().unwrap())?;
    source.load(&settings, "en")
}

/// How to recognise the work of a lab that declares these files, separated by spaces.
pub fn pattern_of(files: &str) -> WorkPattern {
    let files = Vec::from_iter(files.split(' '));
    let check = "step.s.check.c = { title = 'C', expect = 'true' }";
    WorkPattern::of(&lab_with(&format!("files = {files:?}\n{check}")))
}

/// A zip file with these names and contents.
pub fn zip(files: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, text) in files {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn parse(source: &str) -> Expression {
    let names = Names {
        has_build: true,
        ..Names::default()
    };
    Expression::parse(source, &names).unwrap()
}

impl Scope for Fixture {
    fn fact(&self, name: &str) -> Result<Value> {
        panic!("a fixture has no fact {name}")
    }

    fn name(&self, name: &str, _: Option<&str>) -> Result<Value> {
        panic!("a fixture has no name {name}")
    }

    fn read_scope(&self) -> ReadScope<'_> {
        ReadScope {
            folder: &self.temp.folder,
            view: &self.temp.folder,
            base: &self.base,
            lab: &self.temp.folder,
            journal: None,
            parsed: &self.parsed,
        }
    }

    fn builder(&self) -> Option<&dyn Builder> {
        Some(self)
    }
}

impl Builder for Fixture {
    fn root_module(&self) -> RelPath {
        self.base.clone()
    }

    fn inventory(&self) -> Result<&Inventory> {
        let state = self.eval(r#"state("terraform.tfstate")"#)?;
        let tree = ModuleTree::of(&self.temp.folder, &self.base);
        let inventory = Inventory::of(&state, &tree, &["id".to_owned()].into())?;
        Ok(self.inventory.get_or_init(|| inventory))
    }
}

/// Compares a generated page with the one in the repository, or with `UPDATE_DOCS=1` rewrites it.
pub fn assert_generated(page: &str, text: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(page);
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&path, text).unwrap();
    }
    assert_eq!(
        fs::read_to_string(path).unwrap(),
        text,
        "refresh {page} with UPDATE_DOCS=1"
    );
}

/// The machine's own, or else the pinned one, in the cache that all tests share.
#[cfg(test)]
pub fn git_program() -> &'static Path {
    use crate::toolchain::{ToolRelease, Toolchain};

    static GIT: std::sync::LazyLock<std::path::PathBuf> = std::sync::LazyLock::new(|| {
        let this_test = std::env::current_exe().unwrap();
        let mut settings = Settings::load(None).unwrap();
        if let Ok(url) = std::env::var("IAC_GRADER_MICROMAMBA_URL") {
            settings.micromamba.url = url;
        }
        settings.cache_dir = this_test
            .ancestors()
            .nth(3)
            .map(|target| target.join("tmp/cache"));
        let toolchain = Toolchain::new(&settings, &crate::base::Silent, &[]);
        toolchain.tool("git", ToolRelease::Any).unwrap().path
    });
    &GIT
}
