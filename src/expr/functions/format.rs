//! The verbs of `format`, as the engines have them.

use regex::{Captures, regex};

use super::patterns::characters;
use crate::base::{Fault, Result, shorten};
use crate::value::{Number, Type, Value, with_point};

pub fn fill(pattern: &str, args: &[Value]) -> Result<Value> {
    // No sensible width has more than three digits, and a submission may be the source of the pattern.
    let verb = regex!(
        r"(?x) % (?<flags> [-+\ 0\#]*) (?<width> [0-9]{1,3})? (?: \. (?<precision> [0-9]{0,3}) )?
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
        arg.require_whole()?;
        let spelled =
            spell(&verb, arg)?.ok_or_else(|| unfit("has a verb that is not supported"))?;
        text += &spelled;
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
    Some(verb.name(part)?.as_str().parse().unwrap_or(0))
}

/// `None` for an unknown verb.
fn spell(verb: &Captures<'_>, arg: &Value) -> Result<Option<String>> {
    let is_plain = !verb["flags"].contains('#');
    let cut = || -> Result<String> {
        let most = number(verb, "precision").filter(|it| *it > 0);
        Ok(characters(&arg.text()?)
            .take(most.unwrap_or(usize::MAX))
            .collect())
    };
    let text = match (&verb["letter"], arg.kind()) {
        ("v", Type::String) if is_plain => arg.text()?,
        ("v", Type::Number) if is_plain => {
            let sign = if arg.number()?.is_negative() { "-" } else { "" };
            sign.to_owned() + &general(arg.number()?, None)
        }
        ("v", _) => arg.to_json(),
        ("s", _) => cut()?,
        ("q", _) => Value::from(cut()?).to_json(),
        ("t", _) => return Ok(Some(arg.converted(Type::Bool)?.text()?)),
        ("d" | "x" | "X" | "o" | "b", _) => {
            return whole(verb, &arg.converted(Type::Number)?).map(Some);
        }
        ("e" | "E" | "f" | "g" | "G", _) => {
            return Ok(Some(fraction(verb, arg.converted(Type::Number)?.number()?)));
        }
        _ => return Ok(None),
    };
    let has_zeros = verb["flags"].contains('0') && !verb["flags"].contains('-');
    Ok(Some(padded(verb, "", &text, has_zeros)))
}

fn whole(verb: &Captures<'_>, arg: &Value) -> Result<String> {
    let size = arg.number()?.size().whole();
    let size = size.ok_or_else(|| arg.mismatch(tr!("a whole number")))?;
    let (prefix, digits) = match &verb["letter"] {
        "x" => ("0x", format!("{size:x}")),
        "X" => ("0X", format!("{size:X}")),
        "o" => ("0", format!("{size:o}")),
        "b" => ("0b", format!("{size:b}")),
        _ => ("", size.to_string()),
    };
    let flags = &verb["flags"];
    let precision = number(verb, "precision");
    if precision == Some(0) && size.is_zero() {
        return Ok(String::new());
    }
    let lead = sign(verb, arg.number()?).to_owned() + if flags.contains('#') { prefix } else { "" };
    let digits = format!("{digits:0>0$}", precision.unwrap_or(0));
    let has_zeros = flags.contains('0') && !flags.contains('-') && precision.is_none();
    Ok(padded(verb, &lead, &digits, has_zeros))
}

fn fraction(verb: &Captures<'_>, value: &Number) -> String {
    let precision = number(verb, "precision");
    let places = precision.unwrap_or(6);
    let mut digits = match &verb["letter"] {
        "f" => {
            let units = value.in_units(-(places as isize)).to_string();
            with_point(&units, units.len() as isize - 1 - places as isize)
        }
        "e" | "E" => with_exponent(value.leading_digits(places + 1)),
        _ => general(value, precision),
    };
    if matches!(&verb["letter"], "E" | "G") {
        digits.make_ascii_uppercase();
    }
    padded(
        verb,
        sign(verb, value),
        &digits,
        verb["flags"].contains('0'),
    )
}

/// `%g`, without the sign.
fn general(value: &Number, precision: Option<usize>) -> String {
    let precision = precision.map(|it| it.max(1));
    let (mut digits, power) = match precision {
        Some(count) => value.leading_digits(count),
        None => value.shortest_digits(),
    };
    digits.truncate(digits.trim_end_matches('0').len().max(1));
    match (-4..precision.unwrap_or(6) as isize).contains(&power) {
        true => with_point(&digits, power),
        false => with_exponent((digits, power)),
    }
}

fn with_exponent((digits, power): (String, isize)) -> String {
    format!("{}e{power:+03}", with_point(&digits, 0))
}

fn sign(verb: &Captures<'_>, value: &Number) -> &'static str {
    match &verb["flags"] {
        _ if value.is_negative() => "-",
        flags if flags.contains('+') => "+",
        flags if flags.contains(' ') => " ",
        _ => "",
    }
}

/// Zeros go after the `lead`.
fn padded(verb: &Captures<'_>, lead: &str, text: &str, has_zeros: bool) -> String {
    let width = number(verb, "width").unwrap_or(0);
    let missing = width.saturating_sub(lead.len() + characters(text).count());
    match (has_zeros, verb["flags"].contains('-')) {
        (true, _) => format!("{lead}{}{text}", "0".repeat(missing)),
        (false, true) => format!("{lead}{text}{}", " ".repeat(missing)),
        (false, false) => format!("{}{lead}{text}", " ".repeat(missing)),
    }
}
