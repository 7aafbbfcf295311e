//! The verbs of `format`, as the engines have them.

use regex::{Captures, regex};
use unicode_segmentation::UnicodeSegmentation;

use crate::base::text::shorten;
use crate::base::{Fault, Result};
use crate::value::{Type, Value};

pub fn fill(pattern: &str, args: &[Value]) -> Result<Value> {
    // No sensible width has more than three digits, and a submission may be the source of the pattern.
    let verb = regex!(
        r"(?x) % (?<flags> [-+\ 0\#]*) (?<width> [0-9]{1,3})? (?: \. (?<precision> [0-9]{1,3}) )?
          (?: \[ (?<place> [1-9][0-9]?) \] )? (?<letter> .?)"
    );
    let unfit = |why: &str| Fault::wrong(format!("The format `{}` {why}.", shorten(pattern, 80)));
    let mut text = String::new();
    let (mut done, mut next, mut used) = (0, 0, 0);
    for verb in verb.captures_iter(pattern) {
        text += &pattern[done..verb.get_match().start()];
        done = verb.get_match().end();
        if &verb[0] == "%%" {
            text.push('%');
            continue;
        }
        let place = number(&verb, "place").map_or(next, |place| place - 1);
        let arg = args.get(place).ok_or_else(|| unfit("needs more values"))?;
        let spelled =
            spell(&verb, arg)?.ok_or_else(|| unfit("has a verb that is not supported"))?;
        text += &padded(&verb, spelled);
        next = place + 1;
        used = used.max(next);
    }
    if used < args.len() {
        return Err(unfit("does not use all of its values"));
    }
    let is_secret = args.iter().any(Value::holds_secret);
    Ok(Value::from(text + &pattern[done..]).secret_if(is_secret))
}

fn number(verb: &Captures<'_>, part: &str) -> Option<usize> {
    verb.name(part)?.as_str().parse().ok()
}

/// `None` for an unknown verb.
fn spell(verb: &Captures<'_>, arg: &Value) -> Result<Option<String>> {
    let flags = &verb["flags"];
    let precision = number(verb, "precision");
    let cut = || -> Result<String> {
        let most = precision.filter(|it| *it > 0).unwrap_or(usize::MAX);
        Ok(arg.text()?.graphemes(true).take(most).collect())
    };
    let signed = |digits: String| -> Result<String> {
        let sign = match arg.number()? {
            ..0.0 => "-",
            _ if flags.contains('+') => "+",
            _ if flags.contains(' ') => " ",
            _ => "",
        };
        Ok(format!("{sign}{digits}"))
    };
    let whole = |digits: fn(u64) -> String| {
        let digits = digits(arg.whole()?.unsigned_abs());
        signed(format!("{digits:0>0$}", precision.unwrap_or(0)))
    };
    Ok(Some(match &verb["letter"] {
        "v" if arg.kind() == Type::String && !flags.contains('#') => arg.text()?,
        "v" => arg.to_json(),
        _ if flags.contains('#') => return Ok(None),
        "s" => cut()?,
        "q" => Value::from(cut()?).to_json(),
        "t" => arg.bool()?.to_string(),
        "d" => whole(|it| it.to_string())?,
        "x" => whole(|it| format!("{it:x}"))?,
        "X" => whole(|it| format!("{it:X}"))?,
        "o" => whole(|it| format!("{it:o}"))?,
        "b" => whole(|it| format!("{it:b}"))?,
        "f" => signed(format!(
            "{:.*}",
            precision.unwrap_or(6),
            arg.number()?.abs()
        ))?,
        _ => return Ok(None),
    }))
}

fn padded(verb: &Captures<'_>, text: String) -> String {
    let flags = &verb["flags"];
    let width = number(verb, "width").unwrap_or(0);
    let missing = width.saturating_sub(text.graphemes(true).count());
    if flags.contains('-') {
        return text + &" ".repeat(missing);
    }
    if !flags.contains('0') {
        return " ".repeat(missing) + &text;
    }
    let has_sign = "dxXobf".contains(&verb["letter"]) && text.starts_with(['-', '+', ' ']);
    let (sign, digits) = text.split_at(usize::from(has_sign));
    format!("{sign}{}{digits}", "0".repeat(missing))
}
