//! Works out which paths expressions read, before there is any submission.
//!
//! Whatever depends on a submission is the text `*`, so `"out/${server.hex}.txt"` reads
//! `out/*.txt`. Where the submission picks among values, as with `?:`, a list stands for all of them.

use std::collections::{BTreeMap, BTreeSet};

use super::expression::Expression;
use super::functions::builtin::{Implementation, Param};
use super::node::{Call, For, Node};
use crate::files::RelPath;
use crate::value::Value;

const UNKNOWN: &str = "*";
/// Each choice in a text multiplies its forms.
const MOST_FORMS: usize = 256;

pub struct DryRun<'a> {
    facts: &'a BTreeMap<String, Expression>,
    known_facts: BTreeMap<String, Value>,
    pub names: BTreeMap<String, Value>,
    /// The folders that paths may count from.
    pub bases: Vec<RelPath>,
    /// Counted from the top of the submission.
    pub paths: BTreeSet<RelPath>,
    /// The lab's own files that must be there.
    pub required_lab_paths: BTreeSet<String>,
    /// Every path into the lab that has been made, whatever became of it.
    pub lab_mentions: BTreeSet<String>,
    /// The names that are used as a whole, and not by a field.
    pub whole_names: BTreeSet<String>,
    pub called: BTreeSet<&'static str>,
    /// Why each pattern that no submission can change is unfit.
    pub bad_patterns: BTreeSet<String>,
}

impl<'a> DryRun<'a> {
    pub fn new(facts: &'a BTreeMap<String, Expression>) -> Self {
        Self {
            facts,
            known_facts: BTreeMap::new(),
            names: BTreeMap::new(),
            bases: vec![RelPath::default()],
            paths: BTreeSet::new(),
            required_lab_paths: BTreeSet::new(),
            whole_names: BTreeSet::new(),
            called: BTreeSet::new(),
            lab_mentions: BTreeSet::new(),
            bad_patterns: BTreeSet::new(),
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

    fn check_patterns(&mut self, call: &Call, args: &[Value]) {
        for ((node, arg), param) in call.args.iter().zip(args).zip(call.function.each_param()) {
            if (self.is_constant(node) || !has_unknown(arg))
                && let Ok(text) = arg.str()
                && let Err(reason) = param.check_literal(text)
            {
                self.bad_patterns.insert(format!("`{text}`: {reason}"));
            }
        }
    }

    /// A pattern may well hold the character that stands for the unknown.
    fn is_constant(&self, node: &Node) -> bool {
        match node {
            Node::Literal(_) => true,
            Node::Template(parts) => parts.iter().all(|part| self.is_constant(part)),
            Node::Fact(name) => self
                .facts
                .get(name)
                .is_some_and(|it| self.is_constant(&it.node)),
            _ => false,
        }
    }

    fn visit(&mut self, node: &Node) -> Value {
        let value = self.known_value(node).unwrap_or(UNKNOWN.into());
        if matches!(node, Node::Literal(_) | Node::Template(_)) {
            let paths = value.leaves().into_iter().filter(Value::is_lab_path);
            self.lab_mentions.extend(paths.flat_map(|path| path.text()));
        }
        value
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
            Node::Name { name, field } => match field {
                Some(field) => self.names.get(name)?.find(field),
                None => {
                    self.whole_names.insert(name.clone());
                    self.names.get(name).cloned()
                }
            },
            Node::Local(name) => self.names.get(name).cloned(),
            Node::Index(whole, key) => self.visit(whole).index(&self.visit(key)).ok(),
            Node::AsList(list) => self.known_value(list),
            Node::Join(inner) | Node::Not(inner) => self.unknown_after([&**inner]),
            Node::Binary(_, left, right) => self.unknown_after([&**left, right]),

            Node::If(choice) => {
                self.visit(&choice.condition);
                let branches = self.visit_each([&choice.then, &choice.otherwise]);
                Some(any_of(branches))
            }
            Node::For(each) => Some(self.comprehension(each)),
            Node::Call(call) => self.call(call),
        }
    }

    fn visit_each<'n>(&mut self, nodes: impl IntoIterator<Item = &'n Node>) -> Vec<Value> {
        nodes.into_iter().map(|node| self.visit(node)).collect()
    }

    fn unknown_after<'n>(&mut self, operands: impl IntoIterator<Item = &'n Node>) -> Option<Value> {
        self.visit_each(operands);
        None
    }

    /// A fact reads from the top of the submission, wherever it is used.
    fn fact(&mut self, name: &str) -> Option<Value> {
        if !self.known_facts.contains_key(name) {
            let fact = self.facts.get(name)?;
            let bases = self.bases.clone();
            self.go_to_top();
            let value = self.eval(fact);
            self.bases = bases;
            self.known_facts.insert(name.to_owned(), value);
        }
        self.known_facts.get(name).cloned()
    }

    fn comprehension(&mut self, each: &For) -> Value {
        let outer_names = self.names.clone();
        let pairs = self.visit(&each.collection).pairs();
        let mut items = Vec::new();
        for (key, value) in pairs.unwrap_or(vec![(UNKNOWN.into(), UNKNOWN.into())]) {
            self.names.extend(each.key_name.clone().zip(Some(key)));
            self.names.insert(each.value_name.clone(), value);
            self.visit_each(each.filter.iter().chain(&each.key));
            items.push(self.visit(&each.value));
        }
        self.names = outer_names;
        Value::from_iter(items)
    }

    fn call(&mut self, call: &Call) -> Option<Value> {
        let args = self.visit_each(&call.args);
        self.check_patterns(call, &args);
        self.called.insert(call.function.name);
        match call.function.body {
            Implementation::Pure(run) => {
                let result = run(&call.checked(args.clone()).ok()?).ok()?;
                // Such as the matches in an unknown text, which are not known to be none.
                let is_made_up = args.iter().any(has_unknown) && !has_unknown(&result);
                (!is_made_up).then_some(result)
            }
            Implementation::Reader(_) => {
                self.note_reads(call, &args);
                None
            }
            Implementation::Try => Some(any_of(args)),
            Implementation::Origin => args.into_iter().next(),
            Implementation::Can => None,
        }
    }

    fn note_reads(&mut self, call: &Call, args: &[Value]) {
        self.read(call.function.always_reads);
        let may_be_absent = matches!(call.function.name, "fileexists" | "fileset" | "dirs");
        if let Some(path) = args.first().filter(|_| !may_be_absent) {
            self.require(path);
        }
        for (arg, param) in args.iter().zip(call.function.each_param()) {
            match (param, arg.str()) {
                (Param::Path, _) => self.read(arg.clone()),
                // A glob counts from the folder that is the first argument.
                (Param::Glob, Ok(glob)) => {
                    let folders = self.locate(&args[0]);
                    self.paths
                        .extend(folders.iter().flat_map(|it| it.join(glob)));
                }
                _ => {}
            }
        }
    }
}

fn has_unknown(value: &Value) -> bool {
    value.to_json().contains(UNKNOWN)
}

/// Stands for any one of these values. Lists become one, so that a loop goes through all their items.
fn any_of(values: Vec<Value>) -> Value {
    values.into_iter().flat_map(Value::one_or_many).collect()
}

/// Every text that the parts can make.
fn template(parts: &[Value]) -> Value {
    let mut texts = vec![String::new()];
    for part in parts {
        let mut longer = Vec::new();
        for form in part.leaves() {
            let ending = form.text().unwrap_or(UNKNOWN.into());
            longer.extend(texts.iter().map(|start| format!("{start}{ending}")));
            longer.truncate(MOST_FORMS);
        }
        texts = longer;
    }
    let is_lab_path = parts.first().is_some_and(Value::is_lab_path);
    let as_value = |text: &String| Value::from(text.as_str()).lab_path_if(is_lab_path);
    match &texts[..] {
        [only] => as_value(only),
        several => several.iter().map(as_value).collect(),
    }
}
