//! Says why an expectation is false, by walking down to the comparison that decided it.

use hcl_edit::expr::BinaryOperator as Op;

use super::eval::Evaluator;
use super::functions::builtin::FailureText;
use super::functions::is_true;
use super::node::{Call, Node};
use crate::base::i18n::fill;
use crate::base::{Finding, Problem, Result};
use crate::value::{Data, Type, Value};

const LESS: &str = translatable!("less than {value}");
const AT_MOST: &str = translatable!("at most {value}");
const MORE: &str = translatable!("more than {value}");
const AT_LEAST: &str = translatable!("at least {value}");
const OTHER: &str = translatable!("something other than {value}");

impl<'a> Evaluator<'a> {
    /// Why `node` is not `wanted`.
    pub fn explain(&mut self, node: &'a Node, wanted: bool) -> Result<Finding> {
        match node {
            Node::Not(operand) => self.explain(operand, !wanted),
            Node::Binary(operator @ (Op::And | Op::Or), left, right) => {
                let one_side_would_do = (*operator == Op::Or) == wanted;
                if one_side_would_do {
                    let left = self.explain(left, wanted)?;
                    return Ok(either(left, self.explain(right, wanted)?));
                }
                let is_left_fine = self.truth(left)? == wanted;
                self.explain(if is_left_fine { right } else { left }, wanted)
            }
            Node::Binary(operator, left, right) => {
                let left = self.eval(left)?;
                let right = self.eval(right)?;
                // The side that came from the submission is the one that was "found".
                if left.origin().is_none() && right.origin().is_some() {
                    return Ok(comparison(mirrored(*operator), wanted, right, left));
                }
                Ok(comparison(*operator, wanted, left, right))
            }
            Node::If(choice) => self.choose(choice).and_then(|it| self.explain(it, wanted)),
            Node::Defined(function, args) => {
                let args = self.each(args)?;
                self.inside(function, &args, |this| this.explain(&function.body, wanted))
            }
            Node::Call(call) if let Some(finding) = self.explain_call(call, wanted)? => Ok(finding),
            _ => Ok(self.eval(node)?.mismatch(wanted.to_string())),
        }
    }

    /// `None` if the function has no words of its own for this.
    fn explain_call(&mut self, call: &'a Call, wanted: bool) -> Result<Option<Finding>> {
        Ok(match (&call.function.failure, &call.args[..]) {
            _ if call.spread => None,
            (FailureText::Relation { yes, no }, [subject, other]) => {
                let (subject, other) = share_secrecy(self.eval(subject)?, self.eval(other)?);
                let relation = if wanted { yes } else { no };
                Some(subject.mismatch_with(&other, fill(relation, &[("value", &other.show())])))
            }
            (FailureText::OfPath { yes, no }, [path]) => {
                let file = self.scope.read_scope().locate(&self.eval(path)?)?;
                let what_is_so = if wanted { no } else { yes };
                Some(Finding::about(file.path, fill(what_is_so, &[])))
            }
            (FailureText::Exists, [path]) => {
                let file = self.scope.read_scope().locate(&self.eval(path)?)?;
                if wanted {
                    // This fails, and names the file that may have been meant.
                    file.read()?;
                }
                Some(Finding::about(file.path, tr!("exists, and should not.")))
            }
            (FailureText::Succeeds, [attempt]) if wanted => self.eval(attempt).map(|_| None)?,
            (FailureText::Succeeds, [attempt]) => {
                Some(self.eval(attempt)?.mismatch(tr!("nothing")))
            }
            (FailureText::Quantifier, [items]) => self.first_item_that_is_not(wanted, items)?,
            _ => None,
        })
    }

    fn first_item_that_is_not(&mut self, wanted: bool, list: &'a Node) -> Result<Option<Finding>> {
        let inspect = |this: &mut Self, item: &'a Node| {
            if is_true(&this.eval(item)?)? == wanted {
                return Ok(None);
            }
            this.explain(item, wanted).map(Some)
        };
        match list {
            Node::List(items) => {
                let first = items.iter().find_map(|it| inspect(self, it).transpose());
                first.transpose()
            }
            Node::For(each) => {
                let collection = self.eval(&each.collection)?;
                let first = self.iterate(each, &collection, |this| {
                    Ok(inspect(this, &each.value)?
                        .map(|it| naming_the_item(it, this.innermost_item())))
                })?;
                let none_fits = || collection.mismatch(tr!("at least one that fits"));
                Ok(Some(first.unwrap_or_else(none_fits)))
            }
            _ => Ok(None),
        }
    }
}

/// "Found true, expected false" says nothing unless it says of what.
fn naming_the_item(finding: Finding, item: Value) -> Finding {
    match &finding.problem {
        Problem::Mismatch(it) if it.subject.is_none() && it.found.parse::<bool>().is_ok() => {
            item.mismatch(tr!("one that fits"))
        }
        _ => finding,
    }
}

fn comparison(operator: Op, wanted: bool, found: Value, other: Value) -> Finding {
    let should_be_equal = matches!((operator, wanted), (Op::Eq, true) | (Op::NotEq, false));
    if should_be_equal && let Some(difference) = first_difference(&found, &other) {
        return difference;
    }
    if should_be_equal && other.is_empty_collection() && found.kind() == other.kind() {
        return found.mismatch(tr!("none of these"));
    }
    let (found, other) = share_secrecy(found, other);
    let (if_true, if_false) = match operator {
        Op::Less => (LESS, AT_LEAST),
        Op::LessEq => (AT_MOST, MORE),
        Op::Greater => (MORE, AT_MOST),
        Op::GreaterEq => (AT_LEAST, LESS),
        Op::NotEq => (OTHER, "{value}"),
        _ => ("{value}", OTHER),
    };
    let mut value = other.show();
    // "1" and 1 look alike, and are never equal.
    let look_alike = matches!((found.text(), other.text()), (Ok(a), Ok(b)) if a == b);
    if look_alike && found.kind() != other.kind() {
        value = tr!("the {kind} {value}", kind = other.kind().name(), value);
    }
    let relation = if wanted { if_true } else { if_false };
    let expected = fill(relation, &[("value", &value)]);
    match other.origin() {
        Some(origin) => found.mismatch_with(&other, format!("{expected} ({origin})")),
        None => found.mismatch_with(&other, expected),
    }
}

/// Where two maps, or two lists of lists or maps, first differ. Shown whole, they would be cut off.
fn first_difference(found: &Value, wanted: &Value) -> Option<Finding> {
    let keys: Vec<Value> = match (found.data(), wanted.data()) {
        (Data::Map(a), Data::Map(b)) if !b.is_empty() => {
            let entries = b.iter().chain(a.iter());
            entries.map(|(key, _)| key.as_str().into()).collect()
        }
        (Data::List(a), Data::List(b)) if a.len() == b.len() && b.first()?.text().is_err() => {
            (0..a.len()).map(Value::from).collect()
        }
        _ => return None,
    };
    let difference_at = |key: &Value| match (found.index(key), wanted.index(key)) {
        (Ok(found), Ok(wanted)) => {
            (found != wanted).then(|| comparison(Op::Eq, true, found, wanted))
        }
        (Ok(extra), Err(_)) => Some(extra.mismatch(tr!("nothing"))),
        (Err(missing), _) => Some(missing.finding().clone()),
    };
    keys.iter().find_map(difference_at)
}

fn mirrored(operator: Op) -> Op {
    match operator {
        Op::Less => Op::Greater,
        Op::LessEq => Op::GreaterEq,
        Op::Greater => Op::Less,
        Op::GreaterEq => Op::LessEq,
        symmetric => symmetric,
    }
}

/// Text that is compared with a secret is likely to hold it, give or take a slip.
fn share_secrecy(a: Value, b: Value) -> (Value, Value) {
    let is_secret_text = |value: &Value| value.kind() == Type::String && value.holds_secret();
    let secret = is_secret_text(&a) || is_secret_text(&b);
    (a.secret_if(secret), b.secret_if(secret))
}

/// Either would have done. Where both are about one value, this says so in one sentence.
fn either(mut first: Finding, second: Finding) -> Finding {
    if let Problem::Mismatch(one) = &mut first.problem
        && let Problem::Mismatch(other) = second.problem
        && (&one.subject, &one.found) == (&other.subject, &other.found)
        && one.expected != other.expected
    {
        let alternative = other.expected;
        let expected = &one.expected;
        one.expected = tr!("{expected} or {alternative}", expected, alternative);
    }
    first
}
