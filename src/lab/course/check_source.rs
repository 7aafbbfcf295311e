//! A library check as an author's subject. Its example makes a small lab that can be verified.

use include_dir::{Dir, include_dir};

use crate::base::UsageError;
use crate::document::{Diagnostics, Item, Table};
use crate::lab::dir::DefinitionDir;
use crate::lab::load::library::Library;
use crate::lab::load::{keys, lab};
use crate::lab::model::lab::Lab;
use crate::lab::model::solution::Solution;
use crate::lab::texts::locale;
use crate::settings::Settings;

static CHECKS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/checks");

/// The id of the step in the lab that an example makes.
const EXAMPLE: &str = "example";

/// A library check, before it is read.
#[derive(Clone)]
pub struct CheckSource {
    pub name: String,
    pub dir: DefinitionDir,
}

pub fn built_in_checks() -> DefinitionDir {
    DefinitionDir::built_in(&CHECKS, "checks".to_owned())
}

pub fn checks_in(dir: &DefinitionDir) -> Vec<CheckSource> {
    let check = |name: String| CheckSource {
        name,
        dir: dir.clone(),
    };
    dir.stems(".").into_iter().map(check).collect()
}

impl CheckSource {
    /// A lab that makes the example's call, and its solution. `None` if the check has no example.
    pub fn example(&self, settings: &Settings) -> Result<Option<(Lab, Solution)>, UsageError> {
        let diagnostics = Diagnostics::default();
        let example = self.read(settings, locale::ORIGINAL, &diagnostics)?;
        diagnostics.verdict(Some(example))
    }

    pub fn file(&self, diagnostics: &Diagnostics) -> Result<Item, UsageError> {
        self.dir.parse(&format!("{}.toml", self.name), diagnostics)
    }

    pub fn read(
        &self,
        settings: &Settings,
        language: &str,
        diagnostics: &Diagnostics,
    ) -> Result<Option<(Lab, Solution)>, UsageError> {
        let file = self.file(diagnostics)?;
        let example = file.peek("example").and_then(|it| it.record(keys::EXAMPLE));
        let dirs = [self.dir.clone(), built_in_checks()];
        let library = Library::new(&dirs, language, diagnostics);
        let outline = self.lab_that_calls(&file, example);
        let lab = lab::load(&outline, &self.name, &self.dir, &library, settings);
        Ok(lab.zip(example.and_then(Solution::of_example)))
    }

    /// What `lab.toml` would hold for a lab with one call of this check.
    fn lab_that_calls(&self, file: &Item, example: Option<Table<'_>>) -> Item {
        let name = file.made_up_string(&self.name);
        let mut call = vec![("use", name.clone())];
        if file.peek("title").is_none() {
            call.push(("title", name.clone()));
        }
        if let Some(example) = example {
            let given = |key: &'static str| Some((key, example.get(key)?.clone()));
            call.extend(["with", "expect"].into_iter().filter_map(given));
        } else {
            // A call with arguments of unknown type still shows the file's own mistakes.
            let params = file.peek("params").map_or(&[][..], Item::entries).iter();
            let unknown = params.map(|(key, _)| (key.name(), key.made_up_string("${null}")));
            call.push(("with", file.made_up_table(unknown)));
        }
        let checks = file.made_up_table([(self.name.as_str(), file.made_up_table(call))]);
        let step = file.made_up_table([("title", name.clone()), ("check", checks)]);
        let steps = file.made_up_table([(EXAMPLE, step)]);
        file.made_up_table([
            ("title", name),
            ("step", steps),
            ("build", file.made_up_table([])),
        ])
    }
}
