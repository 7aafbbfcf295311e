//! The small pieces that every definition is made of: expressions, templates, ids and names.

use regex::{Regex, regex};

use crate::base::join;
use crate::document::{Item, Toml};
use crate::expr::{Expression, Names, Shape, SyntaxError};
use crate::value::{Number, Type, Value};

// Names that the language binds itself.
pub const EACH: &str = "each";
pub const ENGINE: &str = "engine";
pub const NONCE: &str = "nonce";
pub const PARAM: &str = "param";

/// The names that every expression may use.
pub fn global_names() -> Names {
    let mut names = Names::default();
    names.bind(NONCE, Shape::Any);
    names.bind(ENGINE, Shape::record(["name", "version", "path"]));
    names
}

pub fn expression(item: &Item, names: &Names) -> Option<Expression> {
    let Toml::String(source) = &item.data else {
        return item.expected("an expression, in quotes");
    };
    report_errors(item, Expression::parse(source, names), "")
}

pub fn named_values(entries: &[(Item, Item)], names: &Names) -> Vec<(String, Expression)> {
    let named_value = |(name, value): &(Item, Item)| Some((id(name), expression(value, names)?));
    entries.iter().filter_map(named_value).collect()
}

/// An expression that must be true or false.
pub fn condition(item: &Item, names: &Names) -> Option<Expression> {
    typed(item, expression(item, names)?, Type::Bool)
}

/// Any TOML value, with its strings as templates.
pub fn template(item: &Item, names: &Names, kind: Type) -> Option<Expression> {
    let nested = |item: &Item| template(item, names, Type::Any);
    let value = match &item.data {
        Toml::String(source) => {
            // Tasks and lessons are full of code that has such holes of its own.
            let help = "\nTo show `${` as it is, write `$${`.";
            report_errors(item, Expression::template(source, names), help)?
        }
        Toml::Number(rounded) => {
            let exact = Number::parse(&item.written().replace('_', "")).map(Value::from);
            Expression::literal(exact.or(Value::finite(*rounded)))
        }
        Toml::Bool(truth) => Expression::literal(*truth),
        Toml::Array(items) => Expression::list(&all(items.iter().map(nested))?),
        Toml::Table(entries) => {
            let entries = entries
                .iter()
                .map(|(key, it)| Some((key.name(), nested(it)?)));
            Expression::map(&all(entries)?)
        }
        Toml::Invalid => return None,
    };
    typed(item, value, kind)
}

pub fn text(item: &Item, names: &Names) -> Option<Expression> {
    template(item, names, Type::String)
}

fn typed(item: &Item, value: Expression, wanted: Type) -> Option<Expression> {
    let found = value.kind();
    if found == wanted || found == Type::Any || wanted == Type::Any {
        return Some(value);
    }
    item.expected(format!("a {}, not a {}", wanted.name(), found.name()))
}

pub fn report_errors<T>(item: &Item, parsed: Result<T, Vec<SyntaxError>>, help: &str) -> Option<T> {
    for error in parsed.as_ref().err().into_iter().flatten() {
        let may_be_code = item.is_verbatim() || error.message.starts_with("unknown name");
        let help = if may_be_code { help } else { "" };
        item.reject_inside(&error.span, format!("{}{help}", error.message));
    }
    parsed.ok()
}

/// Like `collect`, but it goes on after a `None`, so that every mistake is reported.
pub fn all<T>(results: impl Iterator<Item = Option<T>>) -> Option<Vec<T>> {
    results.collect::<Vec<_>>().into_iter().collect()
}

/// A whole text, in which `*` stands for any other.
pub fn wildcard(item: &Item) -> Option<Regex> {
    let pattern = join(item.str()?.split('*').map(regex::escape), ".*");
    Regex::new(&format!("^{pattern}$"))
        .ok()
        .or_else(|| item.expected("a shorter pattern"))
}

/// The id of a step, check or mistake.
pub fn id(item: &Item) -> String {
    if !regex!("^[A-Za-z0-9_-]+$").is_match(item.name()) {
        item.reject("expected an id of letters, digits, `-` and `_`");
    }
    item.name().to_owned()
}

/// A name that an author gives to a fact, a result or a value.
pub fn new_name<'a>(item: &'a Item, names: &Names) -> Option<&'a str> {
    let name = item.str()?;
    if hcl_edit::Ident::try_new(name).is_err() || ["true", "false", "null"].contains(&name) {
        return item.expected(
            "a name that starts with a letter and has only letters, digits, `-` and `_`",
        );
    }
    if [EACH, ENGINE, NONCE, PARAM].contains(&name) {
        item.reject(format!("`{name}` is a name of the language; pick another"));
    } else if names.facts.contains_key(name) {
        item.reject(format!("`{name}` is already a fact; pick another name"));
    }
    Some(name)
}

/// The position in `ids` of the one that `item` names.
pub fn refer(item: &Item, what: &str, ids: &[impl AsRef<str>]) -> Option<usize> {
    let wanted = item.str()?;
    let position = ids.iter().position(|id| id.as_ref() == wanted);
    if position.is_none() {
        item.reject_unknown(what, ids);
    }
    position
}
