//! The two engines, and their releases.

use std::fmt;
use std::fmt::Display;

use serde::{Deserialize, Serialize};

use crate::settings::namespace_and_name;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Flavour {
    Tofu,
    Terraform,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Release {
    #[serde(rename = "name")]
    pub flavour: Flavour,
    pub version: String,
}

impl Flavour {
    pub const ALL: [Self; 2] = [Self::Tofu, Self::Terraform];

    /// The name of its binary.
    pub fn name(self) -> &'static str {
        match self {
            Self::Tofu => "tofu",
            Self::Terraform => "terraform",
        }
    }

    /// A provider's full name, which is also its path in a mirror. `key` is its name in the settings.
    pub fn provider_address(self, key: &str) -> String {
        let (namespace, name) = namespace_and_name(key);
        format!("{}/{namespace}/{name}", self.registry())
    }

    /// The host that it files providers under. It is only ever a folder's name here.
    pub fn registry(self) -> &'static str {
        match self {
            Self::Tofu => "registry.opentofu.org",
            Self::Terraform => "registry.terraform.io",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|flavour| flavour.name() == name)
    }

    pub fn at(self, version: &str) -> Release {
        Release {
            flavour: self,
            version: version.to_owned(),
        }
    }

    /// The engine whose `init` wrote a lock file, as its first line says.
    pub fn of_lock_file(text: &str) -> Option<Self> {
        let heading = regex::regex!(r#"^# This file is maintained automatically by "(\w+) init""#);
        Self::named(&heading.captures(text)?[1])
    }

    /// Whether `text` quotes a provider from its registry.
    pub fn is_quoted_in(self, text: &str) -> bool {
        text.contains(&format!("\"{}/", self.registry()))
    }
}

impl Release {
    pub fn numbers(&self) -> Vec<u64> {
        version_numbers(&self.version)
    }
}

/// A version in a form that sorts.
pub fn version_numbers(version: &str) -> Vec<u64> {
    version
        .split(['.', '-'])
        .map_while(|part| part.parse().ok())
        .collect()
}

impl Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.flavour.name(), self.version)
    }
}
