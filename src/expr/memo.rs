//! What one evaluation has worked out already, so that a loop does not read or parse a file for each item.
//!
//! It ends with the evaluation, and no action runs during one. So it never outlasts a change that a
//! check has made.

use std::collections::{HashMap, VecDeque};

use crate::base::Result;
use crate::git::History;
use crate::value::Value;

/// For each call in the text. More would hold on to large results that are never used again.
const MOST_RESULTS: usize = 16;

type Outcomes = VecDeque<(Vec<Value>, Result<Value>)>;

#[derive(Default)]
pub struct Memo<'a> {
    /// By the address of a call of a built-in function, or of a defined function itself.
    calls: HashMap<*const (), Outcomes>,
    /// By name and field. A command's output is parsed each time that it is asked for.
    pub names: HashMap<(&'a str, Option<&'a str>), Result<Value>>,
    pub history: Option<Result<History>>,
}

impl Memo<'_> {
    pub fn recall<T>(&self, call: &T, args: &[Value]) -> Option<Result<Value>> {
        let are_same = |earlier: &[Value]| {
            earlier.len() == args.len() && earlier.iter().zip(args).all(|(a, b)| a.is_copy_of(b))
        };
        let mut outcomes = self.calls.get(&std::ptr::from_ref(call).cast())?.iter();
        Some(outcomes.find(|(earlier, _)| are_same(earlier))?.1.clone())
    }

    pub fn keep<T>(&mut self, call: &T, args: Vec<Value>, outcome: Result<Value>) {
        let outcomes = self
            .calls
            .entry(std::ptr::from_ref(call).cast())
            .or_default();
        outcomes.truncate(MOST_RESULTS - 1);
        outcomes.push_front((args, outcome));
    }
}
