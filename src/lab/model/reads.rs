//! Which paths of a submission a lab's checks read, worked out from the lab alone.

use std::collections::BTreeSet;

use super::action::{Action, Edit};
use super::intro::Intro;
use super::lab::{Check, ForEach, Lab};
use super::variant::VARIANT;
use crate::base::digest;
use crate::expr::{DryRun, Expression, LabContent, LabUse};
use crate::files::{LAB_PREFIX, RelPath};
use crate::lab::load::syntax::{EACH, PARAM};
use crate::value::Value;

/// Paths count from the top of the submission. A part that depends on the submission is `*`.
pub struct Reads {
    pub paths: BTreeSet<RelPath>,
    /// Those of them that are globs.
    pub globs: BTreeSet<RelPath>,
    /// The arguments of commands. Only the program knows which of them are paths.
    pub arguments: BTreeSet<RelPath>,
    /// Whether a check asks for the permissions of a file.
    pub modes: bool,
    /// What is sure to go wrong in the lab itself, whatever is graded.
    pub slips: Vec<String>,
}

impl Reads {
    pub fn of(lab: &Lab) -> Self {
        let mut run = DryRun::new(&lab.facts);
        run.read(lab.reads_history.then_some(".git"));
        for (_, value) in lab
            .unique
            .iter()
            .chain(lab.variant.iter().flat_map(|it| &it.0))
        {
            run.eval(value);
        }
        follow_texts(&mut run, lab);
        Self::follow(run, lab, &lab.all_checks())
    }

    fn follow(mut run: DryRun<'_>, lab: &Lab, checks: &[usize]) -> Self {
        let arguments = follow_checks(&mut run, lab, checks);
        let in_lab = |path: &str| RelPath::new(path.trim_start_matches(LAB_PREFIX));
        let is_there = |path: &&String| {
            matches!(
                in_lab(path).and_then(|path| lab.dir.files.kind(&path)),
                Ok(Some(_))
            )
        };
        let missing = run.required_lab_paths.iter().filter(|path| !is_there(path));
        let missing = missing.map(|path| format!("`{path}` is not among the lab's files"));
        Self {
            slips: missing.chain(run.bad_patterns).collect(),
            paths: run.paths,
            globs: run.globs,
            modes: run.called.contains("filemode"),
            arguments,
        }
    }

    /// Whether some check looks at the permissions that a file was handed in with.
    pub fn needs_modes(lab: &Lab) -> bool {
        let mut checks = lab.all_checks();
        checks.retain(|check| !lab.runs_commands(*check));
        lab.reads_modes || Self::follow(DryRun::new(&lab.facts), lab, &checks).modes
    }

    /// Whether the work itself decides which of its files are read: by a command, or by naming one.
    pub fn depend_on_the_work(lab: &Lab) -> bool {
        let mut checks = lab.all_checks();
        checks.retain(|check| !lab.reads_a_revision(*check));
        let reads = Self::follow(DryRun::new(&lab.facts), lab, &checks);
        checks.iter().any(|check| lab.runs_commands(*check))
            || reads.paths.iter().any(|path| !reads.is_named(path))
    }

    fn is_named(&self, path: &RelPath) -> bool {
        path.name() != "*" || self.globs.contains(path)
    }

    /// For the files that are read by name. A name that is wholly unknown would match any file.
    pub fn file_patterns(&self) -> impl Iterator<Item = &RelPath> {
        self.paths
            .union(&self.arguments)
            .filter(|path| self.is_named(path))
    }

    /// What an edition may say of the files that hidden checks read. Their names can give an answer away.
    pub fn hidden_keys(lab: &Lab) -> BTreeSet<String> {
        let mut hidden = lab.all_checks();
        hidden.retain(|check| lab.checks[*check].is_hidden);
        let key = |pattern: &RelPath| match pattern.name().rsplit_once('.') {
            _ if pattern.before_glob() == *pattern => pattern.to_string(),
            Some((_, ending)) if !ending.contains(['*', '?', ']', '}']) => format!("*.{ending}"),
            _ => format!("{}/", pattern.before_glob()),
        };
        let reads = Self::follow(DryRun::new(&lab.facts), lab, &hidden);
        reads.file_patterns().map(key).map(digest).collect()
    }

    /// For an edition, which knows its hidden checks only by their `hidden_keys`.
    pub fn hidden_checks_may_read(lab: &Lab, path: &RelPath) -> bool {
        Self::keys_of(path).any(|key| lab.reads_hidden.contains(&key))
    }

    /// Each of the `hidden_keys` that would mean this file.
    fn keys_of(file: &RelPath) -> impl Iterator<Item = String> {
        let mut keys = vec![file.to_string()];
        keys.extend(
            file.name()
                .rsplit_once('.')
                .map(|(_, ending)| format!("*.{ending}")),
        );
        let mut dir = file.clone();
        while !dir.is_root() {
            dir = dir.parent();
            keys.push(format!("{dir}/"));
        }
        keys.into_iter().map(digest)
    }

    /// Whether a check names this very path, or one below it.
    pub fn include(&self, path: &RelPath) -> bool {
        self.paths.iter().any(|read| read.below(path).is_some())
    }

    pub fn include_history(&self) -> bool {
        self.paths.iter().any(|path| path.has_part(".git"))
    }
}

/// What a lab's texts, some of its checks, and actions that make work need of the lab itself.
pub fn use_of_lab<'a>(
    lab: &Lab,
    checks: &[usize],
    actions: impl IntoIterator<Item = &'a Action>,
    with_texts: bool,
) -> LabUse {
    let mut run = DryRun::new(&lab.facts);
    run.lab = Some(LabContent {
        files: &*lab.dir.files,
        variant: lab.variant.as_ref().map(|it| (VARIANT, &it.0[..])),
    });
    if with_texts {
        follow_texts(&mut run, lab);
    }
    for action in actions {
        follow_action(&mut run, action, &mut BTreeSet::new());
    }
    follow_checks(&mut run, lab, checks);
    run.lab_use
}

fn follow_texts(run: &mut DryRun<'_>, lab: &Lab) {
    let Intro {
        goal, why, assumes, ..
    } = &lab.intro;
    eval_all(run, [goal, why, assumes]);
    run.eval(&lab.title);
    for step in &lab.steps {
        eval_all(
            run,
            [&step.started, &step.lesson, &step.task, &step.takeaway],
        );
        for text in step.hints.iter().chain([&step.title]) {
            run.eval(text);
        }
    }
}

/// Gives the arguments of their commands.
fn follow_checks(run: &mut DryRun<'_>, lab: &Lab, checks: &[usize]) -> BTreeSet<RelPath> {
    let mut arguments = BTreeSet::new();
    for check in checks {
        run.names.clear();
        run.is_idle = false;
        run.go_to_top();
        follow_check(run, lab, &lab.checks[*check], &mut arguments);
    }
    arguments
}

fn follow_check(run: &mut DryRun<'_>, lab: &Lab, check: &Check, arguments: &mut BTreeSet<RelPath>) {
    if let Some(from) = check.from {
        follow_check(run, lab, &lab.checks[from], arguments);
    }
    if check.revision.is_some() {
        run.read(".git");
    }
    eval_all(run, [&check.engine, &check.revision]);
    let start = run.bases.clone();
    let items = items(run, check);
    let items = or_unknown(run, items);
    let is_idle = run.is_idle;
    for each in items {
        run.bases.clone_from(&start);
        run.is_idle = is_idle;
        run.names.insert(EACH.to_owned(), each);
        enter(run, check);
        let (once, for_each_row) = check.split_actions();
        for action in once {
            follow_action(run, action, arguments);
        }
        let Some(report_each) = &check.report_each else {
            follow_words(run, check);
            continue;
        };
        let rows = ForEach::items(&run.eval(&report_each.collection));
        for each in or_unknown(run, rows.ok()) {
            run.names.insert(EACH.to_owned(), each);
            for action in for_each_row {
                follow_action(run, action, arguments);
            }
            follow_words(run, check);
        }
    }
}

/// A check that is repeated for nothing reads no file, but must load all the same.
fn or_unknown(run: &mut DryRun<'_>, items: Option<Vec<Value>>) -> Vec<Value> {
    run.is_idle = items.as_ref().is_some_and(Vec::is_empty);
    items
        .filter(|it| !it.is_empty())
        .unwrap_or(vec![Value::NULL])
}

fn follow_words(run: &mut DryRun<'_>, check: &Check) {
    for explanation in &check.explain {
        run.eval(&explanation.when);
        run.eval(&explanation.say);
    }
    run.eval(&check.title);
    eval_all(run, [&check.hint]);
}

/// What `each` is in turn. `None` if the check has no `for_each`, or its items are unknown.
fn items(run: &mut DryRun<'_>, check: &Check) -> Option<Vec<Value>> {
    let for_each = check.for_each.as_ref()?;
    let start = run.bases.clone();
    // The lab's own collection needs no argument, and each is read again once its item is known.
    run.is_idle = !for_each.is_of_library;
    enter(run, check);
    run.is_idle = false;
    // A `dir` that depends on the item is unknown here, and the collection does not count from it.
    if run.bases.iter().any(|base| *base != base.before_glob()) {
        run.bases = start;
    }
    ForEach::items(&run.eval(&for_each.collection)).ok()
}

/// Binds the check's arguments, and makes its `dir` the base.
fn enter(run: &mut DryRun<'_>, check: &Check) {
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

fn follow_action(run: &mut DryRun<'_>, action: &Action, arguments: &mut BTreeSet<RelPath>) {
    match action {
        Action::Command(command) => {
            eval_all(run, [&command.env, &command.stdin, &command.until]);
            let args = run.eval(&command.args);
            in_dir(run, &command.dir, |run| arguments.extend(run.locate(&args)));
        }
        Action::Edit(edit, dir) => {
            for expression in edit.expressions() {
                run.eval(expression);
            }
            match edit {
                Edit::Copy { from: path, .. } | Edit::Replace { path, .. } => {
                    let path = run.eval(path);
                    run.require(&path);
                    run.take("copy", &path, None);
                    in_dir(run, dir, |run| run.read(path));
                }
                Edit::Drop { .. } => in_dir(run, dir, |_| {}),
                Edit::Write { .. } | Edit::Remove { .. } => eval_all(run, [dir]),
            }
        }
        Action::Let(name, value) => {
            let value = run.eval(value);
            run.names.insert(name.clone(), value);
        }
        Action::Expect(expectation) => {
            run.eval(&expectation.that);
            eval_all(run, [&expectation.otherwise]);
        }
        Action::Wait(wait) => eval_all(run, [&wait.until]),
        Action::Kill(_) | Action::Release(_) => {}
    }
}

/// Notes an action's own folder as read, and has `then` count paths from there.
fn in_dir(run: &mut DryRun<'_>, dir: &Option<Expression>, then: impl FnOnce(&mut DryRun<'_>)) {
    let outer = run.bases.clone();
    if let Some(dir) = dir {
        let dir = run.eval(dir);
        run.bases = run.locate(&dir);
    }
    run.read(".");
    then(run);
    run.bases = outer;
}

fn eval_all<const N: usize>(run: &mut DryRun<'_>, expressions: [&Option<Expression>; N]) {
    for expression in expressions.into_iter().flatten() {
        run.eval(expression);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::text::join;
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
            let mut found = Reads::of(&lab).paths;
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
