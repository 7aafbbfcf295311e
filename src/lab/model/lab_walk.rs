//! Works out from a lab alone what its checks read, by a dry run through its parts.

use std::collections::BTreeSet;

use super::action::{Action, Edit};
use super::at_start::START_FILE;
use super::lab::{Check, ForEach, Lab};
use super::reads::Reads;
use super::variant::VARIANT;
use crate::base::digest;
use crate::expr::{DryRun, Expression, LabContent, LabUse};
use crate::files::{LAB_PREFIX, RelPath};
use crate::lab::load::syntax::{EACH, PARAM};
use crate::value::Value;

impl Reads {
    pub fn of(lab: &Lab) -> &Self {
        lab.reads.get_or_init(|| Self::worked_out(lab))
    }

    fn worked_out(lab: &Lab) -> Self {
        let mut walk = LabWalk::new(lab);
        walk.run.read(lab.reads_history.then_some(".git"));
        walk.run
            .read((!lab.at_start.is_empty()).then_some(START_FILE));
        let variant = lab.variant.iter().flat_map(|it| &it.0);
        walk.eval(lab.unique.iter().chain(variant).map(|(_, value)| value));
        walk.texts();
        walk.reads(&lab.all_checks())
    }

    /// Whether some check looks at the permissions that a file was handed in with.
    pub fn needs_modes(lab: &Lab) -> bool {
        let checks = lab.checks_where(|check| !lab.runs_commands(check));
        lab.reads_modes || LabWalk::new(lab).reads(&checks).modes
    }

    /// Whether the work itself decides which of its files are read: by a command, or by naming one.
    pub fn depend_on_the_work(lab: &Lab) -> bool {
        let checks = lab.checks_where(|check| !lab.reads_a_revision(check));
        let reads = LabWalk::new(lab).reads(&checks);
        checks.iter().any(|check| lab.runs_commands(*check))
            || reads.paths.iter().any(|path| !reads.is_named(path))
    }

    /// What an edition may say of the files that hidden checks read. Their names can give an answer away.
    pub fn hidden_keys(lab: &Lab) -> BTreeSet<String> {
        let key = |pattern: &RelPath| match pattern.name().rsplit_once('.') {
            _ if pattern.before_glob() == *pattern => pattern.to_string(),
            Some((_, ending)) if !ending.contains(['*', '?', ']', '}']) => format!("*.{ending}"),
            _ => format!("{}/", pattern.before_glob()),
        };
        let reads = LabWalk::new(lab).reads(&lab.hidden_checks());
        reads.file_patterns().map(key).map(digest).collect()
    }

    /// For an edition, which knows its hidden checks only by their `hidden_keys`.
    pub fn hidden_checks_may_read(lab: &Lab, path: &RelPath) -> bool {
        Self::keys_of(path).any(|key| lab.reads_hidden.contains(&key))
    }

    /// Each of the `hidden_keys` that would mean this file.
    fn keys_of(file: &RelPath) -> impl Iterator<Item = String> {
        let mut keys = vec![file.to_string()];
        if let Some((_, ending)) = file.name().rsplit_once('.') {
            keys.push(format!("*.{ending}"));
        }
        let mut dir = file.clone();
        while !dir.is_root() {
            dir = dir.parent();
            keys.push(format!("{dir}/"));
        }
        keys.into_iter().map(digest)
    }
}

/// What a lab's texts, some of its checks, and actions that make work need of the lab itself.
pub fn use_of_lab<'a>(
    lab: &Lab,
    checks: &[usize],
    actions: impl IntoIterator<Item = &'a Action>,
    with_texts: bool,
) -> LabUse {
    let mut walk = LabWalk::new(lab);
    walk.run.lab = Some(LabContent {
        files: &*lab.dir.files,
        variant: lab.variant.as_ref().map(|it| (VARIANT, &it.0[..])),
    });
    if with_texts {
        walk.texts();
    }
    walk.actions(actions);
    walk.checks(checks);
    walk.run.lab_use
}

/// Takes a dry run through the parts of a lab.
struct LabWalk<'a> {
    lab: &'a Lab,
    run: DryRun<'a>,
    /// Of the commands so far.
    arguments: BTreeSet<RelPath>,
}

impl<'a> LabWalk<'a> {
    fn new(lab: &'a Lab) -> Self {
        Self {
            lab,
            run: DryRun::new(&lab.facts),
            arguments: BTreeSet::new(),
        }
    }

    fn reads(mut self, checks: &[usize]) -> Reads {
        self.checks(checks);
        let Self {
            lab,
            run,
            arguments,
        } = self;
        let in_lab = |path: &str| RelPath::new(path.trim_start_matches(LAB_PREFIX));
        let kind = |path: &str| {
            in_lab(path)
                .and_then(|path| lab.dir.files.kind(&path))
                .ok()?
        };
        let missing = run
            .required_lab_paths
            .iter()
            .filter(|path| kind(path).is_none());
        Reads {
            missing: missing.cloned().collect(),
            slips: run.bad_patterns.into_iter().collect(),
            paths: run.paths,
            globs: run.globs,
            modes: run.called.contains("filemode"),
            arguments,
        }
    }

    fn texts(&mut self) {
        let Lab {
            intro,
            title,
            steps,
            ..
        } = self.lab;
        self.eval(intro.goal.iter().chain(&intro.why).chain(&intro.assumes));
        self.run.eval(title);
        self.eval(
            self.lab
                .build
                .iter()
                .flat_map(|it| &it.given)
                .map(|(_, value)| value),
        );
        for step in steps {
            let texts = [&step.started, &step.lesson, &step.task, &step.takeaway];
            self.eval(texts.into_iter().flatten().chain(&step.hints));
            self.run.eval(&step.title);
        }
    }

    fn checks(&mut self, checks: &[usize]) {
        for check in checks {
            self.run.names.clear();
            self.run.is_idle = false;
            self.run.go_to_top();
            self.check(&self.lab.checks[*check]);
        }
    }

    fn check(&mut self, check: &Check) {
        if let Some(from) = check.from {
            self.check(&self.lab.checks[from]);
        }
        if check.revision.is_some() {
            self.run.read(".git");
        }
        self.eval(check.engine.iter().chain(&check.revision));
        let start = self.run.bases.clone();
        let items = self.items(check);
        let items = self.or_unknown(items);
        let is_idle = self.run.is_idle;
        for each in items {
            self.run.bases.clone_from(&start);
            self.run.is_idle = is_idle;
            self.run.names.insert(EACH.to_owned(), each);
            self.enter(check);
            let (once, for_each_row) = check.split_actions();
            self.actions(once);
            let Some(report_each) = &check.report_each else {
                self.words(check);
                continue;
            };
            let rows = ForEach::items(&self.run.eval(&report_each.collection));
            for each in self.or_unknown(rows.ok()) {
                self.run.names.insert(EACH.to_owned(), each);
                self.actions(for_each_row);
                self.words(check);
            }
        }
    }

    /// A check that is repeated for nothing reads no file, but must load all the same.
    fn or_unknown(&mut self, items: Option<Vec<Value>>) -> Vec<Value> {
        self.run.is_idle = items.as_ref().is_some_and(Vec::is_empty);
        items
            .filter(|it| !it.is_empty())
            .unwrap_or(vec![Value::NULL])
    }

    fn words(&mut self, check: &Check) {
        self.eval(check.explain.iter().flat_map(|it| [&it.when, &it.say]));
        self.run.eval(&check.title);
        self.eval(&check.hint);
    }

    /// What `each` is in turn. `None` if the check has no `for_each`, or its items are unknown.
    fn items(&mut self, check: &Check) -> Option<Vec<Value>> {
        let for_each = check.for_each.as_ref()?;
        let start = self.run.bases.clone();
        // The lab's own collection needs no argument, and each is read again once its item is known.
        self.run.is_idle = !for_each.is_of_library;
        self.enter(check);
        self.run.is_idle = false;
        // A `dir` that depends on the item is unknown here, and the collection does not count from it.
        if self.run.bases.iter().any(|it| *it != it.before_glob()) {
            self.run.bases = start;
        }
        ForEach::items(&self.run.eval(&for_each.collection)).ok()
    }

    /// Binds the check's arguments, and makes its `dir` the base.
    fn enter(&mut self, check: &Check) {
        let run = &mut self.run;
        let arguments = check.arguments.iter();
        let params = Value::map(arguments.map(|it| (&it.name, run.eval(&it.value))));
        run.names.insert(PARAM.to_owned(), params);
        if let Some(dir) = &check.dir {
            let dir = run.eval(dir);
            run.go_to_top();
            run.bases = run.locate(&dir);
            run.read(".");
        }
    }

    fn actions<'b>(&mut self, actions: impl IntoIterator<Item = &'b Action>) {
        for action in actions {
            match action {
                Action::Command(it) => {
                    self.eval(
                        [&it.env, &it.stdin, &it.until, &it.engine]
                            .into_iter()
                            .flatten(),
                    );
                    let args = self.run.eval(&it.args);
                    let paths = self.locate_in(&it.dir, &args);
                    self.arguments.extend(paths);
                }
                Action::Edit(edit, dir) => self.edit(edit, dir),
                Action::Let(name, value) => {
                    let value = self.run.eval(value);
                    self.run.names.insert(name.clone(), value);
                }
                Action::Expect(it) => self.eval([&it.that].into_iter().chain(&it.otherwise)),
                Action::NoteStart(values) => self.eval([values]),
                Action::Wait(wait) => self.eval(&wait.until),
                Action::Kill(_) | Action::Release(_) => {}
            }
        }
    }

    fn edit(&mut self, edit: &Edit, dir: &Option<Expression>) {
        self.eval(edit.expressions());
        match edit {
            Edit::Copy { from: path, .. } | Edit::Replace { path, .. } => {
                let path = self.run.eval(path);
                self.run.require(&path);
                self.run.take("copy", &path, None);
                let paths = self.locate_in(dir, &path);
                self.run.paths.extend(paths);
            }
            Edit::Drop { .. } => _ = self.locate_in(dir, &Value::NULL),
            Edit::Write { .. } | Edit::Remove { .. } => self.eval(dir),
        }
    }

    /// Notes an action's own folder as read, and counts `paths` from there.
    fn locate_in(&mut self, dir: &Option<Expression>, paths: &Value) -> Vec<RelPath> {
        let run = &mut self.run;
        let outer = run.bases.clone();
        if let Some(dir) = dir {
            let dir = run.eval(dir);
            run.bases = run.locate(&dir);
        }
        run.read(".");
        let places = run.locate(paths);
        run.bases = outer;
        places
    }

    fn eval<'e>(&mut self, expressions: impl IntoIterator<Item = &'e Expression>) {
        for expression in expressions {
            self.run.eval(expression);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::join;
    use crate::testing::lab_with;

    #[test]
    fn only_what_a_reader_or_an_action_is_given_counts_as_a_path() {
        let lab = lab_with(
            r#"facts = { name = '"notes"', notes = 'file("${name}.txt")' }
        step.s.check.a = { title = "word", dir = "app", expect = 'notes == "terraform"' }
        step.s.check.b = { title = "B", from = "s.a", do = { exec = ["./run.sh"], dir = "bin" } }
        step.s.check.c = { use = "has-line", with = { file = "out/${nonce}", line = "other" } }
        step.s.check.d = { title = "D", for_each = '["x", "y"]', expect = 'config(each.key) == []' }
        step.s.check.e = { title = "E", expect = '[for n in ["z"] : fileset(n, "*.tf")] == []' }
        step.s.check.f = { title = "F", expect = 'gitignored("a") || file("lab:b") == gitrefs()' }"#,
        );
        let reads = Reads::of(&lab);
        let paths = ".git .gitignore app app/bin notes.txt out/* x y z z/*.tf";
        assert_eq!(join(&reads.paths, " "), paths);
        assert_eq!(join(&reads.arguments, " "), "app/bin/run.sh");
        assert!(reads.include_history());
    }

    #[test]
    fn a_path_is_followed_through_functions_and_choices() {
        for (check, paths) in [
            (
                r#"for_each = 'sort(concat(["b"], ["a"]))', dir = "${each.key}""#,
                "a a/m b b/m",
            ),
            (r#"dir = '${nonce == "" ? "a" : "b"}'"#, "a a/m b b/m"),
            (
                r#"dir = '${try(file("f"), "a")}/x'"#,
                "*/x */x/m a/x a/x/m f",
            ),
            (
                r#"for_each = 'nonce == "" ? ["a"] : ["b"]', dir = "${each.key}""#,
                "a a/m b b/m",
            ),
            (r#"dir = '${join("/", [upper("a"), nonce])}'"#, "A/* A/*/m"),
            (r#"for_each = 'regexall("x", nonce)'"#, "m"),
            (
                r#"for_each = 'dirs("e")', dir = "e/${each.key}""#,
                "e e/* e/*/m",
            ),
        ] {
            let lab = lab_with(&format!(
                r#"step.s.check.c = {{ title = "C", {check}, expect = 'fileexists("m")' }}"#
            ));
            let mut found = Reads::of(&lab).paths.clone();
            // Before the first item is bound, `each` is unknown.
            found.remove(&RelPath::new("*").unwrap());
            assert_eq!(join(found, " "), paths, "{check}");
        }
    }

    #[test]
    fn history_counts_even_if_only_started_reads_it() {
        let lab = lab_with(
            r#"step.s.started = 'gitrefs() != []'
step.s.check.c = { title = "C", expect = 'fileexists("m")' }"#,
        );
        assert!(Reads::of(&lab).include_history());
    }
}
