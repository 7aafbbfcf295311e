//! The functions that change a value's type, and the two that catch failures.

use base64::Engine as _;
use base64::engine::general_purpose::{GeneralPurpose, PAD, STANDARD, URL_SAFE_NO_PAD};
use dashu_int::IBig;
use sha2::{Digest, Sha256};

use super::builtin::Implementation::Pure;
use super::builtin::{
    ANY, Builtin, FailureText, Implementation, LastParam, NUMBER, Param, ROW, STRING,
};
use super::collections::alike;
use super::yaml;
use crate::base::join;
use crate::expr::shape::Shape;
use crate::terraform::test_run;
use crate::value::{Data, Number, Type, Value};

pub const ROWS: &[Builtin] = &[
    Builtin {
        name: "tonumber",
        params: &[ANY],
        doc: "The number that a text spells.",
        example: (r#"tonumber("12")"#, "12"),
        body: Pure(|args| match args[0].is_null() {
            true => Ok(Value::NULL),
            false => args[0]
                .converted(Type::Number)
                .map_err(|_| args[0].mismatch(tr!("a number")).into()),
        }),
        ..ROW
    },
    Builtin {
        name: "parseint",
        params: &[ANY, NUMBER],
        doc: "The whole number that a text spells in a base from 2 to 62. With `nonce`, it makes a random choice.",
        example: (r#"parseint("ff", 16)"#, "255"),
        body: Pure(|args| {
            let base @ 2..=62 = args[1].whole()? else {
                return Err(args[1].mismatch("a base from 2 to 62").into());
            };
            let number = parse_whole(args[0].str()?, base as usize);
            Ok(number
                .ok_or_else(|| args[0].mismatch(tr!("a whole number")))?
                .into())
        }),
        ..ROW
    },
    Builtin {
        name: "tostring",
        params: &[ANY],
        doc: "A number or bool as text.",
        example: ("tostring(12)", r#""12""#),
        body: Pure(|args| match args[0].data() {
            Data::Null => Ok(Value::NULL),
            _ => Ok(args[0].text()?.into()),
        }),
        ..ROW
    },
    Builtin {
        name: "tobool",
        params: &[ANY],
        doc: "The bool that a text spells.",
        example: (r#"tobool("true")"#, "true"),
        body: Pure(|args| match args[0].is_null() {
            true => Ok(Value::NULL),
            false => args[0].converted(Type::Bool),
        }),
        ..ROW
    },
    Builtin {
        name: "tolist",
        shape: |list| list,
        params: &[Param::OrNull(Type::List)],
        doc: "A set as a list, whose items have their indices as keys in a `for`.",
        example: ("tolist(toset([2, 1]))", "[1,2]"),
        body: Pure(|args| match args[0].is_null() {
            true => Ok(Value::NULL),
            false => Ok(Value::from_iter(alike(args[0].items()?))),
        }),
        ..ROW
    },
    Builtin {
        name: "jsondecode",
        params: &[STRING],
        doc: "The value that a JSON text spells.",
        example: (r#"jsondecode("[1, null]")"#, "[1,null]"),
        body: Pure(|args| {
            Value::from_json(args[0].str()?.as_bytes()).map_err(|cause| args[0].complain(cause))
        }),
        ..ROW
    },
    Builtin {
        name: "jsonencode",
        params: &[ANY],
        doc: "A value as compact JSON, with sorted keys.",
        example: ("jsonencode({ a = [1] })", r#""{\"a\":[1]}""#),
        body: Pure(|args| {
            args[0].require_whole()?;
            Ok(Value::from(args[0].to_json()).secret_if(args[0].holds_secret()))
        }),
        ..ROW
    },
    Builtin {
        name: "yamldecode",
        params: &[STRING],
        doc: "The value that a YAML document spells.",
        example: (r#"yamldecode("sizes: [1, 2]")"#, r#"{"sizes":[1,2]}"#),
        body: Pure(|args| {
            let complaint = |error| args[0].complain(tr!("is not valid YAML: {error}.", error));
            yaml::decode(args[0].str()?).map_err(complaint)
        }),
        ..ROW
    },
    Builtin {
        name: "testruns",
        is_strict: true,
        params: &[STRING],
        doc: "Each `run` in the output of `test -json`, in order: its `name`, its `status` (`pass`, `fail`, `error` or `skip`) and the `message` of its errors. With several test files, a name is `FILE/RUN`.",
        example: (
            r#"testruns(jsonencode({ test_abstract = { f = ["a"] } }))[*].name"#,
            r#"["a"]"#,
        ),
        shape: |_| Shape::record(test_run::FIELDS).many(),
        body: Pure(|args| Ok(Value::from_iter(test_run::all_in(args[0].str()?)))),
        ..ROW
    },
    Builtin {
        name: "base64decode",
        params: &[STRING],
        doc: "The UTF-8 text that a Base64 text encodes.",
        example: (r#"base64decode("aGk=")"#, r#""hi""#),
        body: Pure(|args| {
            let lenient = PAD.with_decode_allow_trailing_bits(true);
            let bytes = GeneralPurpose::new(&base64::alphabet::STANDARD, lenient)
                .decode(args[0].str()?.replace(['\r', '\n'], ""));
            let text = bytes.ok().and_then(|bytes| String::from_utf8(bytes).ok());
            Ok(text
                .ok_or_else(|| args[0].mismatch(tr!("text in Base64")))?
                .into())
        }),
        ..ROW
    },
    Builtin {
        name: "base64encode",
        params: &[STRING],
        doc: "A text in Base64.",
        example: (r#"base64encode("hi")"#, r#""aGk=""#),
        body: Pure(|args| Ok(STANDARD.encode(args[0].str()?).into())),
        ..ROW
    },
    Builtin {
        name: "sha256",
        params: &[STRING],
        doc: "The SHA-256 digest of a text, in hex.",
        example: (
            r#"sha256("")"#,
            r#""e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855""#,
        ),
        body: Pure(|args| Ok(format!("{:x}", Sha256::digest(args[0].str()?)).into())),
        ..ROW
    },
    Builtin {
        name: "base64tohex",
        is_strict: true,
        params: &[STRING],
        doc: "The bytes that a Base64 text encodes, in hex. Takes either alphabet, with or without padding.",
        example: (r#"base64tohex("wP_u")"#, r#""c0ffee""#),
        body: Pure(|args| {
            let unpadded = args[0].str()?.trim_end_matches('=');
            let bytes = URL_SAFE_NO_PAD.decode(unpadded.replace('+', "-").replace('/', "_"));
            let bytes = bytes.map_err(|_| args[0].mismatch("Base64"))?;
            Ok(join(bytes.iter().map(|byte| format!("{byte:02x}")), "").into())
        }),
        ..ROW
    },
    Builtin {
        name: "origin",
        params: &[ANY, STRING],
        doc: "The same value, which failures will say came from the given file. With `\"\"`, they name no source.",
        example: (r#"origin([1], "script.sh")"#, "[1]"),
        body: Implementation::Origin,
        ..ROW
    },
    Builtin {
        name: "coalesce",
        params: &[ANY],
        last: LastParam::Repeated,
        doc: "The first argument that is neither null nor an empty text. Fails if there is none.",
        example: (r#"coalesce(null, "", "a")"#, r#""a""#),
        body: Pure(|args| {
            let mut all = alike(args.to_vec()).into_iter();
            let given = all.find(|it| !it.is_null() && *it != "".into());
            given.ok_or_else(|| args[0].mismatch(tr!("a value")).into())
        }),
        ..ROW
    },
    Builtin {
        name: "try",
        params: &[ANY],
        last: LastParam::Repeated,
        doc: "The first argument that can be evaluated. An exceeded limit or a fault of the grader is not caught.",
        example: (r#"try(tonumber("x"), 0)"#, "0"),
        body: Implementation::Try,
        ..ROW
    },
    Builtin {
        name: "can",
        params: &[ANY],
        doc: "Whether the argument can be evaluated. It catches what `try` catches.",
        example: (r#"can(tonumber("x"))"#, "false"),
        body: Implementation::Can,
        failure: FailureText::Succeeds,
        ..ROW
    },
];

/// Above base 36, capitals are digits of their own.
fn parse_whole(text: &str, base: usize) -> Option<Number> {
    const DIGITS: &str = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    let digits = text.strip_prefix(['-', '+']).unwrap_or(text);
    // No number is in range that has more.
    if !(1..4000).contains(&digits.len()) {
        return None;
    }
    let mut whole = IBig::ZERO;
    for digit in digits.chars() {
        let digit = if base > 36 {
            digit
        } else {
            digit.to_ascii_lowercase()
        };
        whole = whole * base + DIGITS[..base].find(digit)?;
    }
    Number::from_whole(if text.starts_with('-') { -whole } else { whole })
}
