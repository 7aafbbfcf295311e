//! Works out which paths expressions read, before there is any submission.
//!
//! Whatever depends on a submission is unknown, and `*` in a path: `"out/${server.hex}.txt"` reads
//! `out/*.txt`. Where the submission picks among values, as with `?:`, a list stands for all of them.

use std::collections::{BTreeMap, BTreeSet};

use hcl_edit::expr::BinaryOperator as Op;

use super::eval::operate;
use super::expression::Expression;
use super::forms::{UNKNOWN, any_of, doubtful_if, has_unknown, is_certain, template};
use super::functions::builtin::{Implementation, Param};
use super::lab_use::{LabUse, in_lab};
use super::node::{Call, For, Function, Node};
use crate::files::{RelPath, Tree};
use crate::value::Value;

/// What is needed to tell exactly which of its own files a lab reads.
#[derive(Clone, Copy)]
pub struct LabContent<'a> {
    pub files: &'a dyn Tree,
    /// The name under which expressions have the variant's values, and those.
    pub variant: Option<(&'a str, &'a [(String, Expression)])>,
}

#[derive(Default)]
pub struct DryRun<'a> {
    facts: Option<&'a BTreeMap<String, Expression>>,
    known_facts: BTreeMap<String, Value>,
    known_variant: BTreeMap<String, Value>,
    /// By all that a call of a defined function depends on. Without it, nested calls would multiply.
    known_calls: BTreeMap<(String, Vec<Value>, Vec<RelPath>, bool), Value>,
    /// Without it, the lab's files and its variant are as unknown as the submission.
    pub lab: Option<LabContent<'a>>,
    pub lab_use: LabUse,
    /// Set in a branch that is never taken. Its facts must be there for it to load, but not its files.
    pub is_idle: bool,
    pub names: BTreeMap<String, Value>,
    /// The folders that paths may count from.
    pub bases: Vec<RelPath>,
    /// Counted from the top of the submission.
    pub paths: BTreeSet<RelPath>,
    /// Those of them whose `*` is a glob's, and not only a name that is unknown.
    pub globs: BTreeSet<RelPath>,
    /// The lab's own files that must be there.
    pub required_lab_paths: BTreeSet<String>,
    pub called: BTreeSet<&'static str>,
    /// Why each pattern that no submission can change is unfit.
    pub bad_patterns: BTreeSet<String>,
}

impl<'a> DryRun<'a> {
    pub fn new(facts: &'a BTreeMap<String, Expression>) -> Self {
        Self {
            facts: Some(facts),
            bases: vec![RelPath::default()],
            ..Self::default()
        }
    }

    /// Notes the paths that an expression reads, and returns what is known of its value.
    pub fn eval(&mut self, expression: &Expression) -> Value {
        self.visit(&expression.node)
    }

    /// The places in the submission that a path, or a list of them, may lead to.
    pub fn locate(&self, paths: &Value) -> Vec<RelPath> {
        let mut paths = paths.leaves();
        paths.retain(|path| !path.is_lab_path());
        let mut places = Vec::new();
        for text in paths.iter().flat_map(Value::text) {
            let text = text.replace(UNKNOWN, "*");
            places.extend(self.bases.iter().flat_map(|base| base.join(&text)));
        }
        places
    }

    /// Has paths count from the top of the submission.
    pub fn go_to_top(&mut self) {
        self.bases = vec![RelPath::default()];
    }

    /// Notes a path as read, or each of a list of them.
    pub fn read(&mut self, paths: impl Into<Value>) {
        self.paths.extend(self.locate(&paths.into()));
    }

    /// Notes a path that has to exist, if it is one of the lab's own.
    pub fn require(&mut self, path: &Value) {
        if path.is_lab_path() && !has_unknown(path) {
            self.required_lab_paths.extend(path.text());
        }
    }

    /// Notes that a reader or `copy` is given these paths, as far as they are the lab's own. Gives what
    /// is known of the result.
    pub fn take(&mut self, taker: &str, paths: &Value, glob: Option<&Value>) -> Option<Value> {
        let files = self.lab?.files;
        if self.is_idle {
            return None;
        }
        let globs = glob.map_or(vec!["*".into()], Value::leaves);
        let mut results = Vec::new();
        for path in paths.leaves() {
            let text = path.text().unwrap_or_default().replace(UNKNOWN, "*");
            for glob in &globs {
                let place = in_lab(&text).filter(|_| path.is_lab_path());
                let result = place.and_then(|place| match glob.str() {
                    Ok(pattern) if !has_unknown(&path) && !has_unknown(glob) => {
                        self.lab_use.read(files, taker, place, pattern)
                    }
                    _ => {
                        self.lab_use.computed.insert(place);
                        None
                    }
                });
                results.push(result);
            }
        }
        let mut results = Option::<Vec<_>>::from_iter(results)?;
        match results.len() {
            0 | 1 => results.pop(),
            _ => Some(any_of(results)),
        }
    }

    fn check_patterns(&mut self, call: &Call, args: &[Value]) {
        for (arg, param) in args.iter().zip(call.function.each_param()) {
            if let Ok(text) = arg.str()
                && !has_unknown(arg)
                && let Err(reason) = param.check_literal(text)
            {
                self.bad_patterns.insert(format!("`{text}`: {reason}"));
            }
        }
    }

    fn visit(&mut self, node: &Node) -> Value {
        if let Node::Literal(text) = node
            && text.is_lab_path()
            && !self.is_idle
        {
            self.lab_use.written.extend(node.text().and_then(in_lab));
        }
        self.known_value(node).unwrap_or(UNKNOWN.into())
    }

    fn known_value(&mut self, node: &Node) -> Option<Value> {
        match node {
            Node::Literal(value) => Some(value.clone()),
            Node::Template(parts) => {
                // The start of a path is no path yet.
                let part = |node: &Node| match node {
                    Node::Literal(text) => text.clone(),
                    _ => self.visit(node),
                };
                Some(template(&Vec::from_iter(parts.iter().map(part))))
            }
            Node::List(items) => Some(Value::from_iter(self.visit_each(items))),
            Node::Map(entries) => {
                let mut map = Vec::new();
                for (key, value) in entries {
                    let key = self.visit(key).text().unwrap_or_default();
                    map.push((key, self.visit(value)));
                }
                Some(Value::map(map))
            }
            Node::Fact(name) => self.fact(name),
            Node::Name { name, field } => match (self.lab.and_then(|it| it.variant), field) {
                (Some((variant, values)), _) if name == variant => {
                    self.variant(values, field.as_deref())
                }
                (_, Some(field)) => self.names.get(name)?.find(field),
                (_, None) => self.names.get(name).cloned(),
            },
            Node::Local(name) => self.names.get(name).cloned(),
            Node::Index(whole, key) => {
                let (whole, key) = (self.visit(whole), self.visit(key));
                let part = whole
                    .index(&key)
                    .map(|it| doubtful_if(!is_certain(&key), it));
                part.ok().or_else(|| self.any_part(&whole))
            }
            Node::AsList(list) => self.known_value(list),
            Node::Join(inner) => {
                self.visit(inner);
                None
            }
            Node::Not(inner) => self.truth(inner).map(|truth| (!truth).into()),
            Node::Binary(operator @ (Op::And | Op::Or), left, right) => {
                let decisive = *operator == Op::Or;
                match [self.truth(left), self.truth(right)] {
                    sides if sides.contains(&Some(decisive)) => Some(decisive.into()),
                    [left, right] => left.and(right).map(Value::from),
                }
            }
            Node::Binary(operator, left, right) => {
                let sides = self.visit_each([&**left, right]);
                self.lab?;
                let is_sure = sides.iter().all(is_certain);
                is_sure.then(|| operate(*operator, &sides[0], &sides[1]).ok())?
            }
            Node::If(choice) => {
                let truth = self.truth(&choice.condition);
                let then = self.visit_unless(truth == Some(false), &choice.then);
                let otherwise = self.visit_unless(truth == Some(true), &choice.otherwise);
                match truth {
                    Some(_) => then.or(otherwise),
                    None => Some(any_of(then.into_iter().chain(otherwise).collect())),
                }
            }
            Node::For(each) => Some(self.comprehension(each)),
            Node::Call(call) => self.call(call),
            Node::Defined(function, args) => Some(self.call_defined(function, args)),
        }
    }

    fn visit_each<'n>(&mut self, nodes: impl IntoIterator<Item = &'n Node>) -> Vec<Value> {
        nodes.into_iter().map(|node| self.visit(node)).collect()
    }

    /// `None` if it depends on the submission.
    fn truth(&mut self, node: &Node) -> Option<bool> {
        let value = self.visit(node);
        self.lab?;
        is_certain(&value).then(|| value.bool().ok())?
    }

    fn visit_unless(&mut self, is_idle: bool, node: &Node) -> Option<Value> {
        let outer = self.is_idle;
        self.is_idle |= is_idle;
        let value = self.visit(node);
        self.is_idle = outer;
        (!is_idle).then_some(value)
    }

    /// For what is worked out once, wherever it is used.
    fn eval_from_top(&mut self, expression: &Expression) -> Value {
        let outer = (self.bases.clone(), self.is_idle);
        self.go_to_top();
        self.is_idle = false;
        let value = self.eval(expression);
        (self.bases, self.is_idle) = outer;
        value
    }

    /// A fact reads from the top of the submission, wherever it is used.
    fn fact(&mut self, name: &str) -> Option<Value> {
        if !self.known_facts.contains_key(name) {
            let fact = self.facts?.get(name)?;
            self.lab_use.facts.insert(name.to_owned());
            let value = self.eval_from_top(fact);
            self.known_facts.insert(name.to_owned(), value);
        }
        self.known_facts.get(name).cloned()
    }

    fn variant(&mut self, values: &[(String, Expression)], field: Option<&str>) -> Option<Value> {
        let Some(field) = field else {
            self.lab_use.has_whole_variant = true;
            let known = |(name, _): &(String, _)| Some((name.clone(), self.drawn(values, name)?));
            return Some(Value::map(values.iter().filter_map(known)));
        };
        self.lab_use.variant_values.insert(field.to_owned());
        self.drawn(values, field)
    }

    fn drawn(&mut self, values: &[(String, Expression)], name: &str) -> Option<Value> {
        if !self.known_variant.contains_key(name) {
            // A value may use the whole variant, which here includes that value.
            self.known_variant.insert(name.to_owned(), UNKNOWN.into());
            let (_, expression) = values.iter().find(|(other, _)| other == name)?;
            let value = self.eval_from_top(expression);
            self.known_variant.insert(name.to_owned(), value);
        }
        self.known_variant.get(name).cloned()
    }

    /// What an unknown key may pick. The search for the work takes each path as one that should be
    /// there, so it is not told of these.
    fn any_part(&self, whole: &Value) -> Option<Value> {
        self.lab?;
        let parts = whole.pairs().ok()?.into_iter().map(|(_, part)| part);
        Some(any_of(parts.collect()))
    }

    fn comprehension(&mut self, each: &For) -> Value {
        let outer_names = self.names.clone();
        let pairs = self.visit(&each.collection).looped().ok();
        // A body that never runs must load all the same.
        let is_empty = pairs.as_ref().is_some_and(Vec::is_empty);
        let pairs = pairs.filter(|pairs| !pairs.is_empty());
        let mut items = Vec::new();
        let mut is_sure = each.key.is_none();
        for (key, value) in pairs.unwrap_or(vec![(UNKNOWN.into(), UNKNOWN.into())]) {
            self.names.extend(each.key_name.clone().zip(Some(key)));
            self.names.insert(each.value_name.clone(), value);
            let is_wanted = each.filter.as_ref().map_or(Some(true), |it| self.truth(it));
            is_sure &= is_wanted.is_some();
            let is_idle = is_empty || is_wanted == Some(false);
            if let Some(key) = &each.key {
                self.visit_unless(is_idle, key);
            }
            items.extend(self.visit_unless(is_idle, &each.value));
        }
        self.names = outer_names;
        doubtful_if(!is_sure, Value::from_iter(items))
    }

    fn call(&mut self, call: &Call) -> Option<Value> {
        let args = self.visit_each(&call.args);
        self.check_patterns(call, &args);
        self.called.insert(call.function.name);
        match call.function.body {
            Implementation::Pure(_)
                if call.function.name == "lookup" && has_unknown(args.get(1)?) =>
            {
                let parts = self.any_part(&args[0])?;
                Some(any_of(args.into_iter().skip(2).chain([parts]).collect()))
            }
            Implementation::Pure(run) => {
                let result = run(&call.checked(args.clone()).ok()?).ok()?;
                // Such as the matches in an unknown text, which are not known to be none.
                let is_made_up = args.iter().any(has_unknown) && !has_unknown(&result);
                (!is_made_up).then(|| doubtful_if(!args.iter().all(is_certain), result))
            }
            Implementation::Reader(_) | Implementation::Repository(_) => {
                self.note_reads(call, &args);
                self.take(call.function.name, args.first()?, args.get(1))
            }
            Implementation::Try => Some(any_of(args)),
            Implementation::Origin => args.into_iter().next(),
            Implementation::Can | Implementation::Built(_) => None,
        }
    }

    fn call_defined(&mut self, function: &Function, args: &[Node]) -> Value {
        let args = self.visit_each(args);
        let call = (
            function.name.clone(),
            args.clone(),
            self.bases.clone(),
            self.is_idle,
        );
        if let Some(known) = self.known_calls.get(&call) {
            return doubtful_if(!args.iter().all(is_certain), known.clone());
        }
        self.lab_use.functions.insert(function.name.clone());
        let params = function.params.iter().cloned();
        let outer = std::mem::replace(&mut self.names, params.zip(args).collect());
        let value = self.visit(&function.body);
        self.names = outer;
        self.known_calls.insert(call, value.clone());
        value
    }

    fn note_reads(&mut self, call: &Call, args: &[Value]) {
        self.read(call.function.always_reads);
        let may_be_absent = matches!(call.function.name, "fileexists" | "fileset" | "dirs");
        if !may_be_absent && let Some(path) = args.first() {
            self.require(path);
        }
        for (arg, param) in args.iter().zip(call.function.each_param()) {
            match (param, arg.str()) {
                // A file of a commit says nothing about those of the work, unless its name is known.
                (Param::Path, _) if call.function.always_reads.is_some() && has_unknown(arg) => {}
                (Param::Path, _) => self.read(arg.clone()),
                // A glob counts from the folder that is the first argument.
                (Param::Glob, Ok(glob)) => {
                    let folders = self.locate(&args[0]);
                    let glob = &glob.replace(UNKNOWN, "*");
                    let globs = folders.iter().flat_map(|it| it.join(glob));
                    self.globs.extend(globs.clone());
                    self.paths.extend(globs);
                }
                _ => {}
            }
        }
    }
}
