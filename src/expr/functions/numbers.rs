//! The functions on numbers.

use super::builtin::Implementation::Pure;
use super::builtin::{Builtin, LIST, LastParam, NUMBER, ROW};
use super::collections::each_as;
use crate::base::{Fault, Result};
use crate::value::{Number, Type, Value};

pub const ROWS: &[Builtin] = &[
    Builtin {
        name: "range",
        params: &[NUMBER, NUMBER, NUMBER],
        last: LastParam::TwoOptional,
        doc: "The numbers from 0 up to a limit, or from a start up to a limit in steps of 1 or of a third argument, without the limit itself.",
        example: ("range(3)", "[0,1,2]"),
        body: Pure(range),
        ..ROW
    },
    Builtin {
        name: "min",
        params: &[NUMBER],
        last: LastParam::Repeated,
        doc: "The smallest number.",
        example: ("min([3, 1, 2]...)", "1"),
        body: Pure(|args| Ok(args.iter().min().cloned().into())),
        ..ROW
    },
    Builtin {
        name: "max",
        params: &[NUMBER],
        last: LastParam::Repeated,
        doc: "The largest number.",
        example: ("max(3, 1, 2)", "3"),
        body: Pure(|args| Ok(args.iter().max().cloned().into())),
        ..ROW
    },
    Builtin {
        name: "sum",
        params: &[LIST],
        doc: "The total of a list of numbers. Fails if it is empty.",
        example: ("sum([1, 2])", "3"),
        body: Pure(|args| {
            let items = each_as(Type::Number, &args[0])?;
            let add = |total: Number, item: &Value| total.plus(item.number().ok()?);
            match items.iter().try_fold(0.into(), add).map(Value::from) {
                Some(total) if !items.is_empty() => Ok(total.secret_if(args[0].holds_secret())),
                _ => Err(args[0].mismatch(tr!("numbers to add up")).into()),
            }
        }),
        ..ROW
    },
    Builtin {
        name: "abs",
        params: &[NUMBER],
        doc: "A number without its sign.",
        example: ("abs(-2)", "2"),
        body: Pure(|args| Ok(args[0].number()?.size().into())),
        ..ROW
    },
    Builtin {
        name: "signum",
        params: &[NUMBER],
        doc: "-1, 0 or 1, by the sign of a whole number.",
        example: ("signum(-7)", "-1"),
        body: Pure(|args| Ok(Number::from(args[0].whole()?.signum()).into())),
        ..ROW
    },
    Builtin {
        name: "floor",
        params: &[NUMBER],
        doc: "The nearest whole number that is not larger.",
        example: ("floor(-2.5)", "-3"),
        body: Pure(|args| rounded(&args[0], -1)),
        ..ROW
    },
    Builtin {
        name: "ceil",
        params: &[NUMBER],
        doc: "The nearest whole number that is not smaller.",
        example: ("ceil(2.5)", "3"),
        body: Pure(|args| rounded(&args[0], 1)),
        ..ROW
    },
];

fn range(args: &[Value]) -> Result<Value> {
    let zero = Number::from(0);
    let (start, limit) = match args {
        [start, limit, ..] => (start.number()?, limit.number()?),
        _ => (&zero, args[0].number()?),
    };
    let usual = Number::from(if limit < start { -1 } else { 1 });
    let step = args.get(2).map_or(Ok(&usual), Value::number)?;
    if limit != start && step.is_negative() != (limit < start) {
        return Err(Fault::wrong("A range's step leads away from its limit."));
    }
    let numbers = std::iter::successors(Some(start.clone()), |it| it.plus(step));
    let is_short_of_limit = |it: &Number| {
        if limit < start {
            it > limit
        } else {
            it < limit
        }
    };
    // The engines stop at the same length.
    match Vec::from_iter(numbers.take_while(is_short_of_limit).take(1025)) {
        numbers if numbers.len() > 1024 => Err(Fault::wrong("A range has at most 1024 numbers.")),
        numbers => Ok(Value::from_iter(numbers)),
    }
}

/// `direction` is 1 for up, and -1 for down.
fn rounded(value: &Value, direction: i64) -> Result<Value> {
    let number = value.number()?;
    let cut = number.without_fraction();
    let is_wrong_way = cut != *number && number.is_negative() == (direction < 0);
    Ok(cut
        .plus(&Number::from(if is_wrong_way { direction } else { 0 }))
        .into())
}
