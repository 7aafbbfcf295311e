//! Rewrites a regular expression of the engines, in Go's syntax, for the `regex` crate.
//!
//! Both match alike, but read much text differently: `{`, `[` in a class, `\Q`, `\101`, and whether `\w`
//! and `\b` know more than ASCII. So each part is read here, and written in a form with one meaning.

use regex::{Regex, regex};

type Rewritten<T> = Result<T, &'static str>;

/// Also for repeats inside each other, multiplied.
const MOST_REPEATS: u32 = 1000;
const NO_CHARACTER: &str = r"[^\x00-\x{10ffff}]";

#[derive(Default)]
pub struct Rewriting<'p> {
    rest: &'p str,
    pub pattern: String,
    /// Of each group that captures. The crate takes fewer names than Go does, and none twice.
    pub names: Vec<Option<String>>,
    level: GroupLevel,
    outer: Vec<GroupLevel>,
    /// How often the last part repeats anything inside it. `None` where nothing can be repeated.
    last: Option<u32>,
}

#[derive(Default)]
struct GroupLevel {
    /// The letters of those in force.
    flags: String,
    repeats: u32,
}

impl<'p> Rewriting<'p> {
    pub fn of(pattern: &'p str) -> Rewritten<Self> {
        let mut this = Self {
            rest: pattern,
            ..Self::default()
        };
        let mut follows_repeat = false;
        while !this.rest.is_empty() {
            let is_repeat = this.repeat()?;
            if is_repeat && follows_repeat {
                return Err("invalid nested repetition operator");
            } else if !is_repeat {
                this.part()?;
            }
            follows_repeat = is_repeat;
        }
        match this.outer[..] {
            [] => Ok(this),
            _ => Err("unclosed group"),
        }
    }

    fn eat(&mut self, start: &str) -> bool {
        let rest = self.rest.strip_prefix(start);
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    /// The groups of `form`, if the rest starts with it.
    fn take<const N: usize>(&mut self, form: &Regex) -> Option<[&'p str; N]> {
        let found = form.captures(self.rest)?;
        self.rest = &self.rest[found.get_match().end()..];
        Some(std::array::from_fn(|at| {
            found.get(at + 1).map_or("", |it| it.as_str())
        }))
    }

    fn next_character(&mut self) -> Option<char> {
        let mut characters = self.rest.chars();
        let next = characters.next();
        self.rest = characters.as_str();
        next
    }

    /// Each part carries its own flags, and can be repeated as it is.
    fn add(&mut self, part: &str) {
        let flags = self.level.flags.replace('U', "");
        self.pattern += &format!("(?{flags}:{part})");
        self.last = Some(1);
    }

    /// Whether there was one.
    fn repeat(&mut self) -> Rewritten<bool> {
        let form = regex!(r"^([*+?]|\{(0|[1-9][0-9]*)(?:,(0|[1-9][0-9]*)?)?\})(\??)");
        let Some([operator, least, most, lazy]) = self.take(form) else {
            return Ok(false);
        };
        let inner = self.last.ok_or("missing argument to repetition operator")?;
        let count = |digits: &str| (!digits.is_empty()).then(|| digits.parse().unwrap_or(u32::MAX));
        let (least, most) = (count(least).unwrap_or(1), count(most));
        let repeats = inner.saturating_mul(most.unwrap_or(least));
        if repeats > MOST_REPEATS || most.is_some_and(|most| most < least) {
            return Err("invalid repeat count");
        }
        self.last = Some(repeats.max(1));
        self.level.repeats = self.level.repeats.max(repeats);
        // After `(?i)`, a repeat may follow another, and a `?` must not be read as part of that one.
        self.pattern += if operator == "?" { "{0,1}" } else { operator };
        if lazy.is_empty() == self.level.flags.contains('U') {
            self.pattern.push('?');
        }
        Ok(true)
    }

    fn part(&mut self) -> Rewritten<()> {
        if let Some([quoted]) = self.take(regex!(r"(?s)^\\Q(.*?)(?:\\E|$)")) {
            quoted
                .chars()
                .for_each(|it| self.add(&between(it.into(), it.into())));
        } else if let Some([anchor]) = self.take(regex!(r"^([.^$]|\\[Az])")) {
            self.add(anchor);
        } else if let Some([boundary]) = self.take(regex!(r"^(\\[bB])")) {
            self.add(&format!("(?-u:{boundary})"));
        } else if self.eat("|") {
            self.pattern.push('|');
            self.last = None;
        } else if self.eat("(") {
            self.open()?;
        } else if self.eat(")") {
            let outer = self.outer.pop().ok_or("unopened group")?;
            let repeats = std::mem::replace(&mut self.level, outer).repeats;
            self.level.repeats = self.level.repeats.max(repeats);
            self.pattern.push(')');
            self.last = Some(repeats.max(1));
        } else {
            let class = match self.named_class()? {
                Some(class) => class,
                None if self.eat("[") => self.class()?,
                None => self.character().map(|it| between(it, it))?,
            };
            self.add(&class);
        }
        Ok(())
    }

    fn open(&mut self) -> Rewritten<()> {
        let mut flags = self.level.flags.clone();
        if let Some([set, cleared, end]) = self.take(regex!(r"^\?([imsU]*)(?:-([imsU]+))?([:)])")) {
            let is_on =
                |it: &char| (flags.contains(*it) || set.contains(*it)) && !cleared.contains(*it);
            flags = "imsU".chars().filter(is_on).collect();
            if end == ")" {
                self.level.flags = flags;
                return Ok(());
            }
            self.pattern += "(?:";
        } else {
            let name = self.take(regex!(r"^\?P?<([0-9A-Za-z_]+)>"));
            if name.is_none() && self.rest.starts_with('?') {
                return Err(
                    "unsupported syntax after `(?`, such as look-around or an unknown flag",
                );
            }
            self.names.push(name.map(|[name]| name.to_owned()));
            self.pattern.push('(');
        }
        let inner = GroupLevel { flags, repeats: 1 };
        self.outer.push(std::mem::replace(&mut self.level, inner));
        self.last = None;
        Ok(())
    }

    /// What follows a `[`.
    fn class(&mut self) -> Rewritten<String> {
        let negation = if self.eat("^") { "^" } else { "" };
        let mut items = String::new();
        while items.is_empty() || !self.eat("]") {
            if let Some([whole, name]) = self.take(regex!(r"(?s)^(\[:\^?(.*?):\])")) {
                let known = "alnum alpha ascii blank cntrl digit graph lower print punct space upper word xdigit";
                if !known.split(' ').any(|it| it == name) {
                    return Err("unknown character class");
                }
                items += &format!("[{whole}]");
            } else if let Some(class) = self.named_class()? {
                items += &class;
            } else {
                let first = self.character()?;
                let is_range = !self.rest.starts_with("-]") && self.eat("-");
                let last = if is_range { self.character()? } else { first };
                if last < first {
                    return Err("invalid character class range");
                }
                items += &between(first, last);
            }
        }
        Ok(format!("[{negation}{items}]"))
    }

    /// Such as `\d` or `\p{Greek}`.
    fn named_class(&mut self) -> Rewritten<Option<String>> {
        if let Some([letter]) = self.take(regex!(r"^\\([dswDSW])")) {
            let members = match letter {
                "d" | "D" => "0-9",
                "s" | "S" => r"\t\n\f\r ",
                _ => "0-9A-Za-z_",
            };
            let negation = if "DSW".contains(letter) { "^" } else { "" };
            return Ok(Some(format!("[{negation}{members}]")));
        }
        let form = regex!(r"^\\([pP])(?:\{(\^?)([A-Za-z_ -]+)\}|([A-Za-z]))");
        let Some([letter, caret, long, short]) = self.take(form) else {
            return Ok(None);
        };
        let negation = if (letter == "P") == caret.is_empty() {
            "^"
        } else {
            ""
        };
        let classes = ["gc", "sc"].map(|kind| format!(r"[{negation}\p{{{kind}={long}{short}}}]"));
        let class = classes.into_iter().find(|it| Regex::new(it).is_ok());
        class.map(Some).ok_or("unknown Unicode class")
    }

    /// The code of one character, plain or escaped.
    fn character(&mut self) -> Rewritten<u32> {
        let invalid = "invalid escape sequence";
        if let Some([octal]) = self.take(regex!(r"^\\(0[0-7]{0,2}|[1-7][0-7]{1,2})")) {
            return u32::from_str_radix(octal, 8).map_err(|_| invalid);
        }
        if let Some(hex) = self.take::<2>(regex!(r"^\\x(?:\{([0-9A-Fa-f]+)\}|([0-9A-Fa-f]{2}))")) {
            let code = u32::from_str_radix(&hex.concat(), 16).ok();
            return code.filter(|it| *it <= char::MAX.into()).ok_or(invalid);
        }
        if !self.eat("\\") {
            return Ok(self
                .next_character()
                .ok_or("unclosed character class")?
                .into());
        }
        Ok(u32::from(match self.next_character().ok_or(invalid)? {
            'a' => '\x07',
            'f' => '\x0c',
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            'v' => '\x0b',
            other if other.is_ascii() && !other.is_ascii_alphanumeric() => other,
            _ => return Err(invalid),
        }))
    }
}

/// The class of the characters from one code to another. Surrogates are none.
fn between(first: u32, last: u32) -> String {
    let first = u32::from(char::from_u32(first).unwrap_or('\u{e000}'));
    let last = u32::from(char::from_u32(last).unwrap_or('\u{d7ff}'));
    match first <= last {
        true => format!(r"[\x{{{first:x}}}-\x{{{last:x}}}]"),
        false => NO_CHARACTER.to_owned(),
    }
}
