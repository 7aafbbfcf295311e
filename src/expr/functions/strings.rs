//! The functions on text.

use super::builtin::Implementation::Pure;
use super::builtin::{ANY, Builtin, FailureText, LIST, LastParam, NUMBER, Param, ROW, STRING};
use super::patterns::{Pattern, between_slashes, characters, compile_or_fail, pieces};
use super::{collections, format};
use crate::base::Result;
use crate::value::Value;

pub const ROWS: &[Builtin] = &[
    Builtin {
        name: "strcontains",
        params: &[STRING, STRING],
        doc: "Whether text contains other text.",
        example: (r#"strcontains("state lock", "lock")"#, "true"),
        body: Pure(|args| Ok(args[0].str()?.contains(args[1].str()?).into())),
        failure: FailureText::Relation {
            yes: translatable!("text with {value}"),
            no: translatable!("text without {value}"),
        },
        ..ROW
    },
    Builtin {
        name: "says",
        is_strict: true,
        params: &[STRING, Param::TextOrRegex],
        doc: "Whether text contains a phrase or `/regex/`, with all white space left out of both. Use it on saved output, which may be wrapped anywhere.",
        example: (
            r#"says("Plan: 2 to a\ndd", "/Plan: [0-9]+ to add/")"#,
            "true",
        ),
        body: Pure(|args| {
            let squeeze = |text: &str| text.split_whitespace().collect::<String>();
            let text = squeeze(args[0].str()?);
            let phrase = squeeze(args[1].str()?);
            Ok(Value::from(match between_slashes(&phrase) {
                Some(pattern) => compile_or_fail(pattern, &args[1])?.regex.is_match(&text),
                None => text.contains(&phrase),
            }))
        }),
        failure: FailureText::Relation {
            yes: translatable!("text that says {value}"),
            no: translatable!("text that does not say {value}"),
        },
        ..ROW
    },
    Builtin {
        name: "matches",
        is_strict: true,
        params: &[STRING, Param::Regex],
        doc: "Whether a regular expression matches anywhere in text.",
        example: (r#"matches("vpc-3a", "^vpc-[0-9a-f]+$")"#, "true"),
        body: Pure(|args| {
            let pattern = compile_or_fail(args[1].str()?, &args[1])?;
            Ok(pattern.regex.is_match(args[0].str()?).into())
        }),
        failure: FailureText::Relation {
            yes: translatable!("text that matches {value}"),
            no: translatable!("text that does not match {value}"),
        },
        ..ROW
    },
    Builtin {
        name: "startswith",
        params: &[STRING, STRING],
        doc: "Whether text starts with a prefix.",
        example: (r#"startswith("vpc-3a", "vpc-")"#, "true"),
        body: Pure(|args| Ok(args[0].str()?.starts_with(args[1].str()?).into())),
        failure: FailureText::Relation {
            yes: translatable!("text that starts with {value}"),
            no: translatable!("text that does not start with {value}"),
        },
        ..ROW
    },
    Builtin {
        name: "endswith",
        params: &[STRING, STRING],
        doc: "Whether text ends with a suffix.",
        example: (r#"endswith("main.tf", ".tf")"#, "true"),
        body: Pure(|args| Ok(args[0].str()?.ends_with(args[1].str()?).into())),
        failure: FailureText::Relation {
            yes: translatable!("text that ends with {value}"),
            no: translatable!("text that does not end with {value}"),
        },
        ..ROW
    },
    Builtin {
        name: "lower",
        params: &[STRING],
        doc: "Text in lower case.",
        example: (r#"lower("VPC")"#, r#""vpc""#),
        body: Pure(|args| Ok(String::from_iter(args[0].str()?.chars().map(lower)).into())),
        ..ROW
    },
    Builtin {
        name: "upper",
        params: &[STRING],
        doc: "Text in upper case.",
        example: (r#"upper("vpc")"#, r#""VPC""#),
        body: Pure(|args| Ok(String::from_iter(args[0].str()?.chars().map(upper)).into())),
        ..ROW
    },
    Builtin {
        name: "trimspace",
        params: &[STRING],
        doc: "Text without the white space at its ends.",
        example: (r#"trimspace(" a\n")"#, r#""a""#),
        body: Pure(|args| Ok(args[0].str()?.trim().into())),
        ..ROW
    },
    Builtin {
        name: "trim",
        params: &[STRING, STRING],
        doc: "Text without any of these characters at its ends.",
        example: (r#"trim("/a/b/", "/")"#, r#""a/b""#),
        body: Pure(|args| {
            let unwanted = args[1].str()?;
            Ok(args[0]
                .str()?
                .trim_matches(|it| unwanted.contains(it))
                .into())
        }),
        ..ROW
    },
    Builtin {
        name: "chomp",
        params: &[STRING],
        doc: "Text without the line ends at its end.",
        example: (r#"chomp("a \n")"#, r#""a ""#),
        body: Pure(|args| Ok(args[0].str()?.trim_end_matches(['\r', '\n']).into())),
        ..ROW
    },
    Builtin {
        name: "strrev",
        params: &[STRING],
        doc: "Text with its characters in reverse order.",
        example: (r#"strrev("abc")"#, r#""cba""#),
        body: Pure(|args| {
            let characters = Vec::from_iter(characters(args[0].str()?));
            Ok(String::from_iter(characters.into_iter().rev()).into())
        }),
        ..ROW
    },
    Builtin {
        name: "trimprefix",
        params: &[STRING, STRING],
        doc: "Text without a prefix, if it has it.",
        example: (r#"trimprefix("vpc-3a", "vpc-")"#, r#""3a""#),
        body: Pure(|args| {
            let text = args[0].str()?;
            Ok(text.strip_prefix(args[1].str()?).unwrap_or(text).into())
        }),
        ..ROW
    },
    Builtin {
        name: "trimsuffix",
        params: &[STRING, STRING],
        doc: "Text without a suffix, if it has it.",
        example: (r#"trimsuffix("main.tf", ".tf")"#, r#""main""#),
        body: Pure(|args| {
            let text = args[0].str()?;
            Ok(text.strip_suffix(args[1].str()?).unwrap_or(text).into())
        }),
        ..ROW
    },
    Builtin {
        name: "substr",
        params: &[STRING, NUMBER, NUMBER],
        doc: "Part of a text, by offset and length. A negative offset counts from the end, and a negative length takes the rest.",
        example: (r#"substr("c0ffee42", 0, 6)"#, r#""c0ffee""#),
        body: Pure(|args| {
            let characters = characters(args[0].str()?);
            let mut start = args[1].whole()?;
            let mut length = args[2].whole()?;
            if start < 0 {
                // With such an offset, the engines take the rest for a length of 0 too.
                length = if length == 0 { -1 } else { length };
                start = (start + characters.clone().count() as i64).max(0);
            }
            let length = usize::try_from(length).unwrap_or(usize::MAX);
            let part: String = characters.skip(start as usize).take(length).collect();
            Ok(part.into())
        }),
        ..ROW
    },
    Builtin {
        name: "split",
        params: &[STRING, STRING],
        doc: "Splits the second text at each occurrence of the first.",
        example: (r#"split(",", "a,b")"#, r#"["a","b"]"#),
        body: Pure(|args| {
            let separator = args[0].str()?;
            // Split at "", Rust gives an empty part at each end, and the engines do not.
            let is_kept = |part: &&str| !part.is_empty() || !separator.is_empty();
            pieces(&args[1], args[1].str()?.split(separator).filter(is_kept))
        }),
        ..ROW
    },
    Builtin {
        name: "join",
        params: &[STRING, LIST],
        last: LastParam::Repeated,
        doc: "Joins lists of strings with a separator.",
        example: (r#"join(", ", ["a", "b"])"#, r#""a, b""#),
        body: Pure(|args| {
            let parts = collections::concat(&args[1..])?;
            let texts = parts.iter().map(Value::text).collect::<Result<Vec<_>>>()?;
            let joined = Value::from(texts.join(args[0].str()?));
            Ok(joined.secret_if(parts.iter().any(Value::holds_secret)))
        }),
        ..ROW
    },
    Builtin {
        name: "format",
        params: &[ANY],
        last: LastParam::Repeated,
        doc: "Fills the first text with the other arguments. It has the verbs `%s`, `%q`, `%v`, `%t`, `%d`, `%e`, `%E`, `%f`, `%g`, `%G`, `%x`, `%X`, `%o` and `%b`, with flags, width, precision and `[n]`.",
        example: (r#"format("web-%02d", 7)"#, r#""web-07""#),
        body: Pure(|args| format::fill(&args[0].text()?, &args[1..])),
        ..ROW
    },
    Builtin {
        name: "replace",
        params: &[STRING, Param::TextOrRegex, STRING],
        doc: "Replaces each occurrence of a text or `/regex/`. After a regex, `$1` in the replacement is its first group.",
        example: (r#"replace("a-1", "/([a-z])-/", "$1=")"#, r#""a=1""#),
        body: Pure(|args| {
            let text = args[0].str()?;
            let old = args[1].str()?;
            let new = args[2].str()?;
            Ok(Value::from(match between_slashes(old) {
                Some(pattern) => compile_or_fail(pattern, &args[1])?.replace(text, new),
                None => text.replace(old, new),
            }))
        }),
        ..ROW
    },
    Builtin {
        name: "regex",
        params: &[Param::Regex, STRING],
        doc: "The first match: its text, or a list of its groups, or a map of its named groups. Fails if there is none.",
        example: (r#"regex("id=([0-9]+)", "id=7")"#, r#"["7"]"#),
        body: Pure(|args| {
            let pattern = Pattern::with_groups(&args[0])?;
            let Some(found) = pattern.regex.captures(args[1].str()?) else {
                let wanted = tr!("text that matches {value}", value = args[0].show());
                return Err(args[1].mismatch(wanted).into());
            };
            Ok(pattern.groups(&found))
        }),
        ..ROW
    },
    Builtin {
        name: "regexall",
        params: &[Param::Regex, STRING],
        doc: "Every match, each as `regex` gives it.",
        example: (r#"regexall("[0-9]+", "1 and 22")"#, r#"["1","22"]"#),
        body: Pure(|args| {
            let pattern = Pattern::with_groups(&args[0])?;
            let matches = pattern.regex.captures_iter(args[1].str()?);
            pieces(&args[1], matches.map(|found| pattern.groups(&found)))
        }),
        ..ROW
    },
    Builtin {
        name: "lines",
        is_strict: true,
        params: &[STRING],
        doc: "The lines of a text. A final line break starts no further line.",
        example: (r#"lines("a\nb\n")"#, r#"["a","b"]"#),
        body: Pure(|args| {
            let numbered = |(line, number): (&str, usize)| match args[0].origin() {
                Some(whole) => Value::from(line).at(whole.line(number)),
                None => line.into(),
            };
            pieces(&args[0], args[0].str()?.lines().zip(1..).map(numbered))
        }),
        ..ROW
    },
];

/// The engines map one character to one, so "ß" has no upper case.
fn upper(c: char) -> char {
    let shifted = |by: u32| char::from_u32(u32::from(c) + by).unwrap_or(c);
    match (c, &Vec::from_iter(c.to_uppercase())[..]) {
        (_, [one]) => *one,
        ('ᾀ'..='ᾇ' | 'ᾐ'..='ᾗ' | 'ᾠ'..='ᾧ', _) => shifted(8),
        ('ᾳ' | 'ῃ' | 'ῳ', _) => shifted(9),
        _ => c,
    }
}

fn lower(c: char) -> char {
    c.to_lowercase().next().unwrap_or(c)
}
