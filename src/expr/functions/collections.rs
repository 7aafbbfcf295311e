//! The functions on lists and maps.

use std::collections::BTreeSet;

use super::builtin::Implementation::Pure;
use super::builtin::{ANY, Builtin, FailureText, LIST, LastParam, MAP, NUMBER, Param, ROW, STRING};
use super::patterns::characters;
use crate::base::Result;
use crate::expr::shape::Shape;
use crate::value::{Data, Type, Value, Withheld};

pub const ROWS: &[Builtin] = &[
    Builtin {
        name: "length",
        params: &[ANY],
        doc: "The number of items in a list or map, or of characters in text.",
        example: (r#"length(["a", "b"])"#, "2"),
        body: Pure(|args| {
            args[0].require_whole()?;
            let length = Value::from(match args[0].data() {
                Data::String(text) => characters(text).count(),
                Data::List(items) => items.len(),
                Data::Map(map) => map.len(),
                _ => return Err(args[0].mismatch(tr!("a list, a map or text")).into()),
            });
            Ok(match args[0].origin() {
                Some(origin) => length.at(origin.counted(args[0].str().is_ok())),
                None => length,
            })
        }),
        ..ROW
    },
    Builtin {
        name: "contains",
        params: &[LIST, ANY],
        doc: "Whether a list has an item.",
        example: (r#"contains(["a", "b"], "b")"#, "true"),
        body: Pure(|args| {
            let sought = &args[1];
            let has_it = matches!(args[0].data(), Data::List(items) if items.contains(sought));
            args[0].require_none_withheld(|it| !has_it && it.value == *sought)?;
            Ok(has_it.into())
        }),
        failure: FailureText::Relation {
            yes: translatable!("{value} among them"),
            no: translatable!("no {value} among them"),
        },
        ..ROW
    },
    Builtin {
        name: "keys",
        params: &[MAP],
        doc: "A map's keys, sorted.",
        example: ("keys({ b = 1, a = 2 })", r#"["a","b"]"#),
        body: Pure(|args| one_side(&args[0], |key, _| key)),
        ..ROW
    },
    Builtin {
        name: "values",
        shape: |map| map.item().many(),
        params: &[MAP],
        doc: "A map's values, in the order of its keys.",
        example: ("values({ b = 1, a = 2 })", "[2,1]"),
        body: Pure(|args| one_side(&args[0], |_, value| value)),
        ..ROW
    },
    Builtin {
        name: "lookup",
        params: &[MAP, STRING, ANY],
        last: LastParam::Optional,
        doc: "A map's value for a key, or else the default.",
        example: (r#"lookup({ a = 1 }, "b", 0)"#, "0"),
        body: Pure(|args| match args.get(2) {
            Some(default) => {
                args[0].require_none_withheld(|it| it.key == args[1])?;
                Ok(args[0].find(args[1].str()?).unwrap_or(default.clone()))
            }
            None => args[0].get(args[1].str()?),
        }),
        ..ROW
    },
    Builtin {
        name: "merge",
        params: &[Param::OrNull(Type::Map)],
        last: LastParam::AnyNumber,
        doc: "One map from several. Later keys win, and nulls are passed over.",
        example: ("merge({ a = 1, b = 1 }, { b = 2 })", r#"{"a":1,"b":2}"#),
        body: Pure(|args| {
            let maps = args.iter().filter(|it| !it.is_null());
            let maps: Result<Vec<_>> = maps.map(Value::entries).collect();
            Ok(Value::map(maps?.concat()))
        }),
        ..ROW
    },
    Builtin {
        name: "one",
        shape: |list| list.item(),
        params: &[LIST],
        doc: "The only item of a list, or null if it has none. Fails if it has more.",
        example: (r#"one(["a"])"#, r#""a""#),
        body: Pure(|args| match &args[0].items()?[..] {
            few @ ([] | [_]) => Ok(few.first().cloned().into()),
            _ => Err(args[0].mismatch(tr!("only one")).into()),
        }),
        ..ROW
    },
    Builtin {
        name: "concat",
        shape: |list| list,
        params: &[LIST],
        last: LastParam::Repeated,
        doc: "One list from several.",
        example: ("concat([1], [2, 3])", "[1,2,3]"),
        body: Pure(|args| Ok(concat(args)?.into_iter().collect())),
        ..ROW
    },
    Builtin {
        name: "flatten",
        shape: flattened,
        params: &[LIST],
        doc: "A list with the lists inside it spliced in.",
        example: ("flatten([[1], [[2], 3]])", "[1,2,3]"),
        body: Pure(|args| Ok(Value::from_iter(spliced(&args[0])?))),
        ..ROW
    },
    Builtin {
        name: "distinct",
        shape: |list| list,
        params: &[LIST],
        doc: "A list without its repeats.",
        example: ("distinct([2, 1, 2])", "[2,1]"),
        body: Pure(|args| {
            let mut seen = BTreeSet::new();
            let mut items = alike(args[0].items()?);
            items.retain(|item| seen.insert(item.clone()));
            Ok(Value::from_iter(items))
        }),
        ..ROW
    },
    Builtin {
        name: "sort",
        params: &[LIST],
        doc: "A list of strings, sorted.",
        example: (r#"sort(["b", "a"])"#, r#"["a","b"]"#),
        body: Pure(|args| {
            let mut items = each_as(Type::String, &args[0])?;
            items.sort();
            Ok(items.into_iter().collect())
        }),
        ..ROW
    },
    Builtin {
        name: "reverse",
        shape: |list| list,
        params: &[LIST],
        doc: "A list from its last item to its first.",
        example: ("reverse([1, 2])", "[2,1]"),
        body: Pure(|args| Ok(args[0].items()?.into_iter().rev().collect())),
        ..ROW
    },
    Builtin {
        name: "slice",
        params: &[LIST, NUMBER, NUMBER],
        doc: "The items from one index up to another, without the latter. Fails if the list is too short.",
        example: ("slice([1, 2, 3], 1, 3)", "[2,3]"),
        body: Pure(|args| {
            let (start, end) = (args[1].whole()?, args[2].whole()?);
            let bounds = usize::try_from(start).ok().zip(usize::try_from(end).ok());
            let items = args[0].items()?;
            let part = bounds.and_then(|(start, end)| items.get(start..end));
            let wanted = || {
                tr!(
                    "a list with items from index {start} up to {end}",
                    start,
                    end
                )
            };
            let part = part.ok_or_else(|| args[0].mismatch(wanted()))?;
            Ok(part.iter().cloned().collect())
        }),
        ..ROW
    },
    Builtin {
        name: "index",
        params: &[LIST, ANY],
        doc: "The index of an item's first place in a list. Fails if it is not there.",
        example: (r#"index(["a", "b"], "b")"#, "1"),
        body: Pure(|args| {
            let place = args[0].items()?.iter().position(|item| *item == args[1]);
            let wanted = || tr!("{value} among them", value = args[1].show());
            Ok(place.ok_or_else(|| args[0].mismatch(wanted()))?.into())
        }),
        ..ROW
    },
    Builtin {
        name: "zipmap",
        params: &[LIST, LIST],
        doc: "A map from a list of keys and a list of as many values.",
        example: (r#"zipmap(["a", "b"], [1, 2])"#, r#"{"a":1,"b":2}"#),
        body: Pure(|args| {
            let (keys, values) = (each_as(Type::String, &args[0])?, args[1].items()?);
            if keys.len() != values.len() {
                let wanted = tr!("a list of length {length}", length = keys.len());
                return Err(args[1].mismatch(wanted).into());
            }
            let names = keys.iter().map(Value::str).collect::<Result<Vec<_>>>()?;
            let map = Value::map(names.into_iter().zip(values));
            Ok(map.secret_if(args[0].holds_secret()))
        }),
        ..ROW
    },
    Builtin {
        name: "alltrue",
        params: &[LIST],
        doc: "Whether every item is true, as it is in an empty list.",
        example: ("alltrue([for n in [1, 2] : n > 0])", "true"),
        body: Pure(|args| Ok((!truths(&args[0])?.contains(&false)).into())),
        failure: FailureText::Quantifier,
        ..ROW
    },
    Builtin {
        name: "anytrue",
        params: &[LIST],
        doc: "Whether some item is true.",
        example: ("anytrue([for n in [1, 2] : n > 2])", "false"),
        body: Pure(|args| Ok(truths(&args[0])?.contains(&true).into())),
        failure: FailureText::Quantifier,
        ..ROW
    },
    Builtin {
        name: "toset",
        shape: |list| list,
        params: &[Param::OrNull(Type::List)],
        doc: "A list sorted and without repeats, so that two can be compared whatever their order. In a `for`, each item is its own key.",
        example: ("toset([2, 1, 2])", "[1,2]"),
        body: Pure(|args| match args[0].is_null() {
            true => Ok(Value::NULL),
            false => combine(args, |a, b| a | b),
        }),
        ..ROW
    },
    Builtin {
        name: "setunion",
        params: &[LIST],
        last: LastParam::Repeated,
        doc: "The items that are in any of the lists.",
        example: ("setunion([2, 1], [3, 2])", "[1,2,3]"),
        body: Pure(|args| combine(args, |a, b| a | b)),
        ..ROW
    },
    Builtin {
        name: "setintersection",
        params: &[LIST],
        last: LastParam::Repeated,
        doc: "The items that are in all of the lists.",
        example: ("setintersection([2, 1], [3, 2])", "[2]"),
        body: Pure(|args| combine(args, |a, b| a & b)),
        ..ROW
    },
    Builtin {
        name: "setsubtract",
        params: &[LIST, LIST],
        doc: "The items of the first list that are not in the second.",
        example: ("setsubtract([2, 1], [3, 2])", "[1]"),
        body: Pure(|args| combine(args, |a, b| a - b)),
        ..ROW
    },
];

type Set = BTreeSet<Value>;

pub fn concat(lists: &[Value]) -> Result<Vec<Value>> {
    let lists: Result<Vec<_>> = lists.iter().map(Value::items).collect();
    Ok(lists?.concat())
}

/// A list of lists of records becomes a list of them.
fn flattened(list: Shape) -> Shape {
    match list.item() {
        inner @ Shape::Many(_) if matches!(inner.item(), Shape::Record(_) | Shape::Block) => inner,
        _ => Shape::Any,
    }
}

/// The keys or the values of a map.
fn one_side(map: &Value, pick: fn(Value, Value) -> Value) -> Result<Value> {
    let picked = |it: &Withheld| Withheld {
        value: pick(it.key.clone(), it.value.clone()),
        ..it.clone()
    };
    let pairs = map.without_withheld().pairs()?.into_iter();
    let list = Value::from_iter(pairs.map(|(key, value)| pick(key, value)));
    Ok(list.withholding(map.withheld().iter().map(picked).collect()))
}

fn spliced(value: &Value) -> Result<Vec<Value>> {
    if value.kind() != Type::List {
        return Ok(vec![value.clone()]);
    }
    let parts: Result<Vec<_>> = value.items()?.iter().map(spliced).collect();
    Ok(parts?.concat())
}

pub fn each_as(wanted: Type, list: &Value) -> Result<Vec<Value>> {
    list.items()?
        .iter()
        .map(|it| it.converted(wanted))
        .collect()
}

/// The engines give these one type. Among texts, a number or a bool becomes a text too.
pub fn alike(values: Vec<Value>) -> Vec<Value> {
    if values.iter().all(|it| it.kind() != Type::String) {
        return values;
    }
    let as_text = |it: Value| it.converted(Type::String).unwrap_or(it);
    values.into_iter().map(as_text).collect()
}

/// How `alltrue` and `anytrue` take an item.
pub fn is_true(item: &Value) -> Result<bool> {
    Ok(!item.is_null() && item.converted(Type::Bool)?.bool()?)
}

fn truths(list: &Value) -> Result<Vec<bool>> {
    list.items()?.iter().map(is_true).collect()
}

fn combine(lists: &[Value], operation: fn(&Set, &Set) -> Set) -> Result<Value> {
    let mut all = alike(concat(lists)?).into_iter();
    let mut sets = Vec::new();
    for list in lists {
        sets.push(Set::from_iter(all.by_ref().take(list.items()?.len())));
    }
    let combined = sets.into_iter().reduce(|a, b| operation(&a, &b));
    Ok(Value::set(combined.unwrap_or_default()))
}
