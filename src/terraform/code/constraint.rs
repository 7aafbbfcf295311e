//! Version constraints, such as `>= 1.6, < 2`.

use regex::regex;

/// Major, minor and patch.
type Numbers = [u64; 3];

pub struct Constraint(Vec<Bound>);

struct Bound {
    operator: String,
    numbers: Numbers,
    /// How many of the numbers were written, which is what `~>` goes by.
    written: usize,
    /// Such as `-beta1`.
    suffix: String,
}

impl Constraint {
    /// `None` for a text that the engines refuse.
    pub fn parse(text: &str) -> Option<Self> {
        let bounds: Option<Vec<Bound>> = text.split(',').map(Bound::parse).collect();
        bounds.map(Self)
    }

    pub fn allows(&self, version: &str) -> bool {
        Bound::parse(version).is_some_and(|version| self.0.iter().all(|it| it.allows(&version)))
    }

    /// The versions at and just above each bound. If several constraints have a version in common,
    /// then one of theirs is among these.
    pub fn edges(&self) -> Vec<String> {
        let mut edges = vec!["0.0.1".to_owned()];
        for bound in &self.0 {
            let [major, minor, patch] = bound.numbers;
            edges.push(format!("{major}.{minor}.{patch}{}", bound.suffix));
            edges.push(format!("{major}.{minor}.{}", patch.saturating_add(1)));
        }
        edges.retain(|version| self.allows(version));
        edges
    }

    /// Whether it can be met, but only by versions after this one.
    pub fn needs_later_than(&self, version: &str) -> bool {
        let is_later = Self::parse(&format!("> {version}"));
        let all_are_later = |later: Self| self.edges().iter().all(|edge| later.allows(edge));
        self.can_be_met() && is_later.is_some_and(all_are_later)
    }

    /// Whether it allows a later release of the same major version.
    pub fn allows_later_than(&self, version: &str) -> bool {
        let [major, minor, patch] = Bound::parse(version).map_or([0; 3], |it| it.numbers);
        let later = [
            (minor, patch.saturating_add(1)),
            (minor.saturating_add(1), 0),
        ];
        later
            .iter()
            .any(|(minor, patch)| self.allows(&format!("{major}.{minor}.{patch}")))
    }

    /// Whether they are all constraints, and no version meets them all.
    pub fn exclude_each_other(pins: &[String]) -> bool {
        Self::parse(&pins.join(",")).is_some_and(|all| !all.can_be_met())
    }

    pub fn can_be_met(&self) -> bool {
        !self.edges().is_empty()
    }
}

impl Bound {
    fn parse(text: &str) -> Option<Self> {
        let pattern = regex!(
            r"^\s*(=|!=|>=|<=|>|<|~>|)\s*v?([0-9]+(?:\.[0-9]+){0,2})((?:-[0-9A-Za-z.-]{1,32})?)\s*$"
        );
        let (_, [operator, dotted, suffix]) = pattern.captures(text)?.extract();
        let mut numbers = [0; 3];
        for (number, digits) in numbers.iter_mut().zip(dotted.split('.')) {
            *number = digits.parse().ok()?;
        }
        Some(Self {
            operator: operator.to_owned(),
            numbers,
            written: dotted.split('.').count(),
            suffix: suffix.to_owned(),
        })
    }

    fn allows(&self, version: &Self) -> bool {
        let is_same = version.numbers == self.numbers && version.suffix == self.suffix;
        match self.operator.as_str() {
            "!=" => !is_same,
            ">" => version.numbers > self.numbers,
            ">=" => version.numbers >= self.numbers,
            "<" => version.numbers < self.numbers,
            "<=" => version.numbers <= self.numbers,
            "~>" => {
                let fixed = (self.written - 1).max(1);
                version.numbers >= self.numbers && version.numbers[..fixed] == self.numbers[..fixed]
            }
            _ => is_same,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_operator_means_what_it_does_to_the_engines() {
        for (text, allowed, refused) in [
            ("1.9.1", "1.9.1", "1.9.2"),
            ("= 1.9", "1.9.0", "1.9.1"),
            (">=1.6,<1.10", "1.9.1", "1.11.5"),
            ("> 1.9.1, != 1.11.5", "1.9.2", "1.11.5"),
            ("~> 1.9", "1.15.5", "2.0.0"),
            ("~> 1.9.0", "1.9.1", "1.11.5"),
            ("<= 2", "2.0.0", "2.0.1"),
            ("3.0.0-rc1", "3.0.0-rc1", "3.0.0"),
        ] {
            let constraint = Constraint::parse(text).unwrap();
            assert!(constraint.allows(allowed), "{text}");
            assert!(!constraint.allows(refused), "{text}");
            assert!(constraint.can_be_met(), "{text}");
        }
    }

    #[test]
    fn nonsense_is_no_constraint_and_a_contradiction_cannot_be_met() {
        for text in ["???", "", "latest", "=> 1.0", "1.0,", "^1.2", "1.x"] {
            assert!(Constraint::parse(text).is_none(), "{text}");
        }
        assert!(!Constraint::parse(">= 3, < 2").unwrap().can_be_met());
    }
}
