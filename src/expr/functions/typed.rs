//! The functions on what people type, answers and paths, which has many spellings.

use std::collections::BTreeMap;

use super::builtin::Implementation::Pure;
use super::builtin::{Builtin, ROW, STRING};
use super::patterns::{MOST_PIECES, pieces};
use crate::base::{Result, narrow, shorten, strip_colour};
use crate::value::Value;

pub const ROWS: &[Builtin] = &[
    Builtin {
        name: "keyvalues",
        is_strict: true,
        params: &[STRING],
        doc: "Reads typed `key=value` lines into a map. Spaces, quotes, colours, full-width forms, `#` comments and other lines are passed over. Two values for one key fail.",
        example: (r#"keyvalues("a = '1'\n\nb=2")"#, r#"{"a":"1","b":"2"}"#),
        body: Pure(|args| keyvalues(&args[0])),
        ..ROW
    },
    Builtin {
        name: "rows",
        is_strict: true,
        params: &[STRING],
        doc: "Reads typed lines as lists of words. Blank lines, colours, full-width forms and `#` comments are passed over.",
        example: (r##"rows("# name size\nweb   2\n")"##, r#"[["web","2"]]"#),
        body: Pure(|args| {
            let text = plain(args[0].str()?);
            let words = |line: &str| pieces(&args[0], line.split_whitespace());
            let lines = without_comments(&text).take(MOST_PIECES + 1);
            let rows: Result<Vec<Value>> = lines.map(words).collect();
            pieces(&args[0], rows?.into_iter())
        }),
        ..ROW
    },
    Builtin {
        name: "cleanpath",
        is_strict: true,
        params: &[STRING],
        doc: "A path with forward slashes, and without `.`, doubled slashes, a final slash or a `..` that it can do without.",
        example: (r#"cleanpath("./app/../out//a.txt")"#, r#""out/a.txt""#),
        body: Pure(|args| Ok(clean_path(&args[0].str()?.replace('\\', "/")).into())),
        ..ROW
    },
    Builtin {
        name: "basename",
        params: &[STRING],
        doc: "The last part of a path.",
        example: (r#"basename("out/a.txt")"#, r#""a.txt""#),
        body: Pure(|args| {
            let path = args[0].str()?;
            let last = path.rsplit('/').find(|part| !part.is_empty());
            let otherwise = if path.is_empty() { "." } else { "/" };
            Ok(last.unwrap_or(otherwise).into())
        }),
        ..ROW
    },
    Builtin {
        name: "dirname",
        params: &[STRING],
        doc: "A path without its last part.",
        example: (r#"dirname("out/a.txt")"#, r#""out""#),
        body: Pure(|args| {
            let path = args[0].str()?;
            let folder = path.rfind('/').map_or("", |slash| &path[..=slash]);
            let mut clean = clean_path(folder);
            // Nothing lies above the root.
            while clean.starts_with("/../") || clean == "/.." {
                clean.replace_range(1..clean.len().min(4), "");
            }
            Ok(clean.into())
        }),
        ..ROW
    },
];

/// Without colours, and with the ASCII characters that full-width input stands for.
fn plain(typed: &str) -> String {
    let mut text = String::with_capacity(typed.len());
    for c in strip_colour(typed).chars() {
        // In Japanese input the hyphen key gives this mark, which belongs only after kana.
        let is_hyphen = c == 'ー' && text.ends_with(|before: char| before.is_ascii_alphanumeric());
        text.push(if is_hyphen { '-' } else { narrow(c) });
    }
    text
}

fn without_comments(text: &str) -> impl Iterator<Item = &str> {
    let lines = text.lines().filter_map(|line| line.split(" # ").next());
    let lines = lines.map(str::trim);
    lines.filter(|line| !line.is_empty() && !line.starts_with('#'))
}

fn keyvalues(typed: &Value) -> Result<Value> {
    let text = plain(typed.str()?);
    let is_padding = |c: char| c.is_whitespace() || "\"'“”‘’«»「」".contains(c);
    let mut map = BTreeMap::new();
    for (key, value) in without_comments(&text).filter_map(|line| line.split_once('=')) {
        let key = key.trim_matches(is_padding);
        let value = Value::from(value.trim_matches(is_padding));
        if *map.entry(key).or_insert(value.clone()) != value {
            let key = shorten(key, 80);
            return Err(typed.complain(tr!("gives `{key}` two different values. Keep one.", key)));
        }
    }
    if map.is_empty() && !text.trim().is_empty() {
        return Err(typed.mismatch(tr!("lines of the form key=value")).into());
    }
    Ok(Value::map(map))
}

fn clean_path(path: &str) -> String {
    let mut parts: Vec<&str> = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." if parts.pop_if(|last| *last != "..").is_some() => {}
            _ => parts.push(part),
        }
    }
    match (path.starts_with('/'), parts.join("/")) {
        (true, path) => format!("/{path}"),
        (false, path) if path.is_empty() => ".".to_owned(),
        (false, path) => path,
    }
}
