//! The functions that pick from lists, and regroup their items.

use std::collections::BTreeMap;

use super::builtin::Implementation::Pure;
use super::builtin::{Builtin, LIST, LastParam, MAP, NUMBER, ROW};
use super::collections::{alike, each_as};
use crate::base::{Fault, Finding, Result};
use crate::value::{Type, Value};

/// A product grows faster than the steps of an expression are counted.
const LARGEST_PRODUCT: usize = 100_000;

pub const ROWS: &[Builtin] = &[
    Builtin {
        name: "element",
        shape: |list| list.item(),
        params: &[LIST, NUMBER],
        doc: "The item at an index, which goes round at either end.",
        example: (r#"element(["a", "b"], 3)"#, r#""b""#),
        body: Pure(|args| {
            let mut items = args[0].items()?;
            match args[1].whole()?.checked_rem_euclid(items.len() as i64) {
                Some(index) => Ok(items.swap_remove(index as usize)),
                None => Err(args[0].mismatch(tr!("at least one")).into()),
            }
        }),
        ..ROW
    },
    Builtin {
        name: "compact",
        params: &[LIST],
        doc: "A list of texts without those that are empty or null.",
        example: (r#"compact(["a", "", null])"#, r#"["a"]"#),
        body: Pure(|args| {
            let given = args[0]
                .items()?
                .into_iter()
                .filter(|it| !it.is_null() && *it != "".into());
            given.map(|it| it.converted(Type::String)).collect()
        }),
        ..ROW
    },
    Builtin {
        name: "coalescelist",
        shape: |list| list,
        params: &[LIST],
        last: LastParam::Repeated,
        doc: "The first list that is not empty. Fails if there is none.",
        example: ("coalescelist([], [1])", "[1]"),
        body: Pure(|args| {
            for list in args {
                if !list.items()?.is_empty() {
                    return Ok(list.clone());
                }
            }
            Err(args[0].mismatch(tr!("at least one")).into())
        }),
        ..ROW
    },
    Builtin {
        name: "chunklist",
        params: &[LIST, NUMBER],
        doc: "A list cut into lists of so many items. With 0, it stays whole.",
        example: ("chunklist([1, 2, 3], 2)", "[[1,2],[3]]"),
        body: Pure(|args| {
            let size = match usize::try_from(args[1].whole()?) {
                Ok(0) => usize::MAX,
                Ok(size) => size,
                Err(_) => return Err(args[1].mismatch(tr!("at least {value}", value = 0)).into()),
            };
            let items = alike(args[0].items()?);
            Ok(items
                .chunks(size)
                .map(|it| Value::from_iter(it.to_vec()))
                .collect())
        }),
        ..ROW
    },
    Builtin {
        name: "setproduct",
        params: &[LIST, LIST],
        last: LastParam::Repeated,
        doc: "Every way to take one item from each list.",
        example: (r#"setproduct([1, 2], ["a"])"#, r#"[[1,"a"],[2,"a"]]"#),
        body: Pure(product),
        ..ROW
    },
    Builtin {
        name: "matchkeys",
        params: &[LIST, LIST, LIST],
        doc: "The items of the first list whose counterparts in the second are in the third.",
        example: (r#"matchkeys([1, 2], ["a", "b"], ["b"])"#, "[2]"),
        body: Pure(|args| {
            let (items, keys, wanted) = (args[0].items()?, args[1].items()?, args[2].items()?);
            if items.len() != keys.len() {
                return Err(Fault::wrong(
                    "The first two lists of `matchkeys` differ in length.",
                ));
            }
            let matches = items
                .into_iter()
                .zip(keys)
                .filter(|(_, key)| wanted.contains(key));
            Ok(matches.map(|(item, _)| item).collect())
        }),
        ..ROW
    },
    Builtin {
        name: "transpose",
        params: &[MAP],
        doc: "From a map of lists of texts, a map from each text to the keys that have it.",
        example: (
            r#"transpose({ a = ["x"], b = ["x"] })"#,
            r#"{"x":["a","b"]}"#,
        ),
        body: Pure(|args| {
            let mut keys_by_text = BTreeMap::<_, Vec<_>>::new();
            for (key, list) in args[0].entries()? {
                for text in each_as(Type::String, &list)? {
                    keys_by_text
                        .entry(text.text()?)
                        .or_default()
                        .push(key.clone());
                }
            }
            let entries = keys_by_text
                .into_iter()
                .map(|(text, keys)| (text, Value::from_iter(keys)));
            Ok(Value::map(entries).secret_if(args[0].holds_secret()))
        }),
        ..ROW
    },
];

fn product(lists: &[Value]) -> Result<Value> {
    let mut ways = vec![Vec::new()];
    for list in lists {
        let items = alike(list.items()?);
        if ways.len().saturating_mul(items.len()) > LARGEST_PRODUCT {
            let statement = format!("A product has at most {LARGEST_PRODUCT} items.");
            return Err(Fault::over_limit(Finding::stated(statement)));
        }
        let longer = |way: &Vec<Value>| {
            Vec::from_iter(
                items
                    .iter()
                    .map(|it| [&way[..], std::slice::from_ref(it)].concat()),
            )
        };
        ways = ways.iter().flat_map(longer).collect();
    }
    Ok(ways.into_iter().map(Value::from_iter).collect())
}
