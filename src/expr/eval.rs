//! Evaluates checked nodes, within a budget of steps.

use std::collections::BTreeMap;

use hcl_edit::expr::BinaryOperator as Op;

use super::functions::builtin::Implementation;
use super::memo::Memo;
use super::node::{Call, For, Function, If, Node};
use super::scope::Scope;
use crate::base::{Fault, Finding, Result};
use crate::git::History;
use crate::value::{Data, Type, Value, Withheld};

/// Far more than any check takes, and small enough that loops over a hostile state end within seconds.
const STEP_BUDGET: usize = 5_000_000;
/// Text costs a step for this many bytes, so that the budget bounds memory as well.
const BYTES_PER_STEP: usize = 64;

pub struct Evaluator<'a> {
    pub scope: &'a dyn Scope,
    locals: Vec<(&'a str, Value)>,
    steps: usize,
    memo: Memo<'a>,
    /// Whether templates spell a secret as its mask, as they should in a message.
    pub masking: bool,
}

impl<'a> Evaluator<'a> {
    pub fn new(scope: &'a dyn Scope) -> Self {
        Self {
            scope,
            locals: Vec::new(),
            steps: 0,
            memo: Memo::default(),
            masking: false,
        }
    }

    pub fn eval(&mut self, node: &'a Node) -> Result<Value> {
        self.spend(1)?;
        match node {
            Node::Literal(value) => Ok(value.clone()),
            Node::Template(parts) => self.each(parts).and_then(|parts| self.join(&parts)),
            Node::Join(list) => self.eval(list)?.items().and_then(|parts| self.join(&parts)),
            Node::List(items) => Ok(self.each(items)?.into_iter().collect()),
            Node::Map(entries) => {
                let mut map = Vec::new();
                for (key, value) in entries {
                    map.push((self.eval(key)?.text()?, self.eval(value)?));
                }
                Ok(Value::map(map))
            }
            Node::Fact(name) => self.scope.fact(name),
            Node::Name { name, field } => {
                let known = self.memo.names.entry((name, field.as_deref()));
                known
                    .or_insert_with(|| self.scope.name(name, field.as_deref()))
                    .clone()
            }
            Node::Local(name) => match self.locals.iter().rfind(|(local, _)| local == name) {
                Some((_, value)) => Ok(value.clone()),
                None => Err(Fault::grader(format!("`{name}` is unbound."))),
            },
            Node::Index(collection, key) => self.eval(collection)?.index(&self.eval(key)?),
            Node::AsList(value) => Ok(match self.eval(value)? {
                list if list.kind() == Type::List => list,
                null if null.is_null() => Value::from_iter(Vec::<Value>::new()),
                single => Value::from_iter([single]),
            }),
            Node::Call(call) => self.call(call),
            Node::Defined(function, args) => self.call_defined(function, args),
            Node::Not(operand) => Ok((!self.truth(operand)?).into()),
            Node::Binary(Op::And, a, b) => Ok((self.truth(a)? && self.truth(b)?).into()),
            Node::Binary(Op::Or, a, b) => Ok((self.truth(a)? || self.truth(b)?).into()),
            Node::Binary(operator, a, b) => operate(*operator, &self.eval(a)?, &self.eval(b)?),
            Node::If(choice) => self.choose(choice).and_then(|chosen| self.eval(chosen)),
            Node::For(comprehension) => self.comprehension(comprehension),
        }
    }

    /// The branch that the condition picks.
    pub fn choose(&mut self, choice: &'a If) -> Result<&'a Node> {
        let holds = self.truth(&choice.condition)?;
        Ok(if holds {
            &choice.then
        } else {
            &choice.otherwise
        })
    }

    pub fn truth(&mut self, node: &'a Node) -> Result<bool> {
        self.eval(node)?.bool()
    }

    pub fn each(&mut self, nodes: &'a [Node]) -> Result<Vec<Value>> {
        nodes.iter().map(|node| self.eval(node)).collect()
    }

    fn spend(&mut self, steps: usize) -> Result<()> {
        self.steps += steps;
        if self.steps > STEP_BUDGET {
            let statement = tr!(
                "There is too much to go through: the limit is {limit} steps an expression.",
                limit = STEP_BUDGET
            );
            return Err(Fault::over_limit(Finding::stated(statement)));
        }
        Ok(())
    }

    fn join(&mut self, parts: &[Value]) -> Result<Value> {
        let mut text = String::new();
        for part in parts {
            let part = if self.masking {
                part.in_prose()?
            } else {
                part.text()?
            };
            self.spend(part.len() / BYTES_PER_STEP)?;
            text += &part;
        }
        let is_secret = !self.masking && parts.iter().any(Value::holds_secret);
        let text = Value::from(text).secret_if(is_secret);
        let Some(written) = parts.first().filter(|first| first.is_lab_path()) else {
            return Ok(text);
        };
        // What is inserted may be a learner's text, and must stay in the folder that the author named.
        let name_start = written.str()?.rfind(['/', ':']).map_or(0, |at| at + 1);
        let inserted = text.str()?.get(name_start..).unwrap_or_default();
        if inserted.split('/').any(|step| step == "..") {
            return Err(text.complain(tr!("leads out of its folder in the lab.")));
        }
        Ok(text.lab_path_if(true))
    }

    fn call(&mut self, call: &'a Call) -> Result<Value> {
        let scope = self.scope;
        match call.function.body {
            Implementation::Pure(run) => self.call_checked(call, |_, args| run(args)),
            Implementation::Reader(run) => {
                self.call_checked(call, |_, args| run(&scope.read_scope(), args))
            }
            Implementation::Repository(run) => self.call_checked(call, |memo, args| {
                let opened = memo
                    .history
                    .get_or_insert_with(|| History::open(&scope.read_scope()));
                run(opened.as_ref().map_err(Fault::clone)?, args)
            }),
            Implementation::Built(run) => {
                self.call_checked(call, |_, args| match scope.builder() {
                    Some(builder) => run(builder, args),
                    None => Err(Fault::grader(format!(
                        "Only a check can call `{}`.",
                        call.function.name
                    ))),
                })
            }
            Implementation::Try => self.first_that_works(&call.args),
            Implementation::Can => match self.first_that_works(&call.args) {
                Err(Fault::Wrong(_)) => Ok(false.into()),
                outcome => outcome.map(|_| true.into()),
            },
            Implementation::Origin => {
                let args = self.each(&call.args)?;
                Ok(args[0].clone().said_to_be_from(args[1].str()?))
            }
        }
    }

    /// A result that has no origin of its own is about the first argument.
    fn call_defined(&mut self, function: &'a Function, args: &'a [Node]) -> Result<Value> {
        let args = self.each(args)?;
        if let Some(outcome) = self.memo.recall(function, &args) {
            return outcome;
        }
        let outcome = self.inside(function, &args, |this| this.eval(&function.body));
        let outcome = outcome.map(|it| args.iter().take(1).fold(it, Value::derived_from));
        self.memo.keep(function, args, outcome.clone());
        outcome
    }

    /// Runs `visit` with a function's parameters bound.
    pub fn inside<T>(
        &mut self,
        function: &'a Function,
        args: &[Value],
        visit: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let params = function.params.iter().map(String::as_str);
        let outer = std::mem::replace(&mut self.locals, params.zip(args.iter().cloned()).collect());
        let outcome = visit(self);
        self.locals = outer;
        outcome
    }

    /// Gives `run` arguments of the declared number and types.
    fn call_checked(
        &mut self,
        call: &'a Call,
        run: impl Fn(&mut Memo<'a>, &[Value]) -> Result<Value>,
    ) -> Result<Value> {
        let args = call.checked(self.each(&call.args)?)?;
        if let Some(outcome) = self.memo.recall(call, &args) {
            return outcome;
        }
        let work = args.iter().map(weight).sum();
        self.spend(work)?;
        let outcome =
            run(&mut self.memo, &args).map(|it| args.iter().fold(it, Value::derived_from));
        self.spend(outcome.as_ref().map_or(0, weight))?;
        let takes_map = args.iter().any(|it| it.kind() == Type::Map);
        let is_cheap =
            matches!(call.function.body, Implementation::Pure(_)) && work == 0 && !takes_map;
        if !self.locals.is_empty() && !is_cheap {
            self.memo.keep(call, args, outcome.clone());
        }
        outcome
    }

    fn first_that_works(&mut self, attempts: &'a [Node]) -> Result<Value> {
        let mut outcome = Ok(Value::NULL);
        for attempt in attempts {
            outcome = self.eval(attempt);
            if !matches!(outcome, Err(Fault::Wrong(_))) {
                break;
            }
        }
        outcome
    }

    /// Runs `visit` with the loop's variables bound, for each item that passes its filter. Stops at the
    /// first item for which it returns something.
    pub fn iterate<T>(
        &mut self,
        each: &'a For,
        collection: &Value,
        mut visit: impl FnMut(&mut Self) -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        for (key, value) in collection.without_withheld().looped()? {
            let item = (key.derived_from(collection), value);
            if let Some(found) = self.visit_item(each, item, &mut visit)? {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    /// `None` if the filter leaves the item out.
    /// The item that the innermost loop is at.
    pub fn innermost_item(&self) -> Value {
        self.locals.last().map(|(_, item)| item.clone()).into()
    }

    fn visit_item<T>(
        &mut self,
        each: &'a For,
        (key, value): (Value, Value),
        visit: &mut impl FnMut(&mut Self) -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        let outer = self.locals.len();
        self.locals.extend(each.key_name.as_deref().zip(Some(key)));
        self.locals.push((&each.value_name, value));
        let is_wanted = each.filter.as_ref().map_or(Ok(true), |it| self.truth(it));
        let outcome = is_wanted.and_then(|it| if it { visit(self) } else { Ok(None) });
        // `try` may carry on after a failure, so the variables go either way.
        self.locals.truncate(outer);
        outcome
    }

    /// What a loop would make of the items that its collection withholds.
    fn withheld_from(&mut self, each: &'a For, collection: &Value) -> Result<Vec<Withheld>> {
        let mut made = Vec::new();
        for item in collection.withheld() {
            let mut make = |this: &mut Self| {
                let key = each.key.as_ref().map(|key| this.eval(key)?.text());
                Ok(Some(Withheld {
                    key: key.transpose()?.into(),
                    value: this.eval(&each.value)?,
                    reason: item.reason.clone(),
                }))
            };
            match self.visit_item(each, (item.key.clone(), item.value.clone()), &mut make) {
                Err(Fault::Wrong(_)) => return Err(item.reason.clone()),
                outcome => made.extend(outcome?),
            }
        }
        Ok(made)
    }

    fn comprehension(&mut self, each: &'a For) -> Result<Value> {
        let collection = self.eval(&each.collection)?;
        let mut items = Vec::new();
        let mut groups: BTreeMap<String, Vec<Value>> = BTreeMap::new();
        self.iterate(each, &collection, |this| {
            let Some(key) = &each.key else {
                items.push(this.eval(&each.value)?);
                return Ok(None::<()>);
            };
            let key = this.eval(key)?;
            let group = groups.entry(key.text()?).or_default();
            if !each.grouped && !group.is_empty() {
                return Err(key.complain("is the key of two items."));
            }
            group.push(this.eval(&each.value)?);
            Ok(None)
        })?;
        let groups = groups.into_iter();
        let result = match each.key {
            None => Value::from_iter(items),
            Some(_) if each.grouped => {
                Value::map(groups.map(|(key, all)| (key, Value::from_iter(all))))
            }
            Some(_) => Value::map(groups.map(|(key, mut one)| (key, one.remove(0)))),
        };
        let withheld = self.withheld_from(each, &collection)?;
        Ok(result.derived_from(&collection).withholding(withheld))
    }
}

/// Roughly the work of going through a value once.
fn weight(value: &Value) -> usize {
    match value.data() {
        Data::String(text) => text.len() / BYTES_PER_STEP,
        Data::List(items) => items.len() / 8,
        _ => 0,
    }
}

/// Any operator but `&&` and `||`, which do not always evaluate both sides.
pub fn operate(operator: Op, left: &Value, right: &Value) -> Result<Value> {
    left.require_whole()?;
    right.require_whole()?;
    let number = match operator {
        Op::Eq => return Ok((left == right).into()),
        Op::NotEq => return Ok((left != right).into()),
        Op::Less => return Ok((left.number()? < right.number()?).into()),
        Op::LessEq => return Ok((left.number()? <= right.number()?).into()),
        Op::Greater => return Ok((left.number()? > right.number()?).into()),
        Op::GreaterEq => return Ok((left.number()? >= right.number()?).into()),
        Op::Plus => left.number()?.plus(right.number()?),
        Op::Minus => left.number()?.minus(right.number()?),
        Op::Mul => left.number()?.times(right.number()?),
        Op::Div => left.number()?.over(right.number()?),
        Op::Mod => left.number()?.remainder(right.number()?),
        Op::And | Op::Or => None,
    };
    let Some(result) = number.map(Value::from) else {
        let sum = format!("{} {operator} {}", left.show(), right.show());
        return Err(Fault::wrong(format!("{sum} gives no number.")));
    };
    Ok(result.secret_if(left.holds_secret() || right.holds_secret()))
}
