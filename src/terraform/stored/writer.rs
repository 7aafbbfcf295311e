//! Which engine made a piece of work, as far as its states and lock files say.
//!
//! A state has the version and not the name of its engine. Its layout proves nothing, since both engines
//! indent it in some releases.

use std::fmt::{self, Display};

use regex::regex;

use crate::terraform::release::{Flavour, Release};

/// OpenTofu began with this version.
const FIRST_TOFU: [u64; 2] = [1, 6];

/// What is not known is `None`.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Writer {
    pub flavour: Option<Flavour>,
    pub version: Option<String>,
}

impl Writer {
    /// Searches the text, since parsing every state would cost more than most checks do. Either engine
    /// takes a provider from a registry that the code spells out, so those `named_in_code` are no sign.
    pub fn of_state(state: &str, named_in_code: &[Flavour]) -> Self {
        let version = regex!(r#""terraform_version":\s*"([^"]{1,32})""#).captures(state);
        let version = version.map(|found| found[1].to_owned());
        let is_early = |version: &String| Flavour::Tofu.at(version).numbers()[..] < FIRST_TOFU[..];
        let flavour = match &version {
            None => state
                .contains(r#""encrypted_data""#)
                .then_some(Flavour::Tofu),
            Some(version) if is_early(version) => Some(Flavour::Terraform),
            Some(_) => Flavour::ALL
                .into_iter()
                .find(|it| it.is_quoted_in(state) && !named_in_code.contains(it)),
        };
        Self { flavour, version }
    }

    /// The flavour of the first state that tells one, or else `of_lock_file`, in the latest version that
    /// may be of that flavour. A starter's states may be from an engine that the learner has since left.
    pub fn of_all(states: &[Self], of_lock_file: Option<Flavour>) -> Self {
        let flavour = states.iter().find_map(|it| it.flavour).or(of_lock_file);
        let own = states
            .iter()
            .filter(|it| it.flavour.is_none() || it.flavour == flavour);
        let versions = own.filter_map(|it| it.version.clone());
        let version = versions.max_by_key(|it| Flavour::Tofu.at(it).numbers());
        Self { flavour, version }
    }

    /// Each release that it may have been.
    pub fn releases(&self) -> Vec<Release> {
        let flavours = Flavour::ALL.into_iter().filter(|it| self.may_be(*it));
        flavours
            .filter_map(|it| Some(it.at(self.version.as_ref()?)))
            .collect()
    }

    pub fn may_be(&self, flavour: Flavour) -> bool {
        self.flavour.is_none_or(|own| own == flavour)
    }

    pub fn is_later_than(&self, engine: &Release) -> bool {
        let version = self.version.as_ref();
        version.is_some_and(|it| engine.flavour.at(it).numbers() > engine.numbers())
    }

    /// Without a flavour, only the very same version is taken for the same engine.
    pub fn may_be_other_flavour_than(&self, engine: &Release) -> bool {
        match self.flavour {
            Some(flavour) => flavour != engine.flavour,
            None => self
                .version
                .as_ref()
                .is_some_and(|it| *it != engine.version),
        }
    }
}

impl Display for Writer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.flavour.map_or("tofu/terraform", Flavour::name))?;
        self.version.iter().try_for_each(|it| write!(f, " {it}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn state(version: &str, registry: &str) -> serde_json::Value {
        let provider = format!(r#"provider["{registry}/a/b"]"#);
        serde_json::json!({ "terraform_version": version, "provider": provider })
    }

    #[test]
    fn the_registry_tells_the_flavour_and_the_layout_does_not() {
        let [tofu, terraform] = Flavour::ALL.map(Flavour::registry);
        for (version, registry, named_in_code, writer) in [
            ("1.12.0", tofu, &[][..], "tofu 1.12.0"),
            ("1.12.0", terraform, &[], "terraform 1.12.0"),
            (
                "1.12.0",
                terraform,
                &[Flavour::Terraform],
                "tofu/terraform 1.12.0",
            ),
            ("1.12.0", "terraform.io", &[], "tofu/terraform 1.12.0"),
            ("1.5.7", "terraform.io", &[], "terraform 1.5.7"),
        ] {
            let state = state(version, registry);
            for text in [format!("{state}"), format!("{state:#}")] {
                assert_eq!(Writer::of_state(&text, named_in_code).to_string(), writer);
            }
        }
    }

    #[test]
    fn a_lock_file_tells_only_what_no_state_does() {
        let with_tofu_s_lock = |registry: &str| {
            let of_state = Writer::of_state(&state("1.9.1", registry).to_string(), &[]);
            Writer::of_all(&[of_state], Some(Flavour::Tofu)).to_string()
        };
        assert_eq!(with_tofu_s_lock("terraform.io"), "tofu 1.9.1");
        assert_eq!(
            with_tofu_s_lock(Flavour::Terraform.registry()),
            "terraform 1.9.1"
        );
        assert_eq!(Writer::of_all(&[], Some(Flavour::Tofu)).to_string(), "tofu");
    }
}
