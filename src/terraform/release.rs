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

    /// The engine that wrote a state. OpenTofu can use Terraform's registry too, or none, but it
    /// alone writes a state on one line.
    pub fn of_state(text: &str) -> Self {
        let is_one_line = text.starts_with(r#"{"version":4,"terraform_version""#);
        if is_one_line || Self::of_registry_in(text) == Some(Self::Tofu) {
            Self::Tofu
        } else {
            Self::Terraform
        }
    }

    /// The engine that files its providers under the registry which `text` quotes.
    pub fn of_registry_in(text: &str) -> Option<Self> {
        let is_quoted = |flavour: &Self| text.contains(&format!("\"{}/", flavour.registry()));
        Self::ALL.into_iter().find(is_quoted)
    }
}

impl Release {
    /// The version in a form that sorts.
    pub fn numbers(&self) -> Vec<u64> {
        let parts = self.version.split(['.', '-']);
        parts.map_while(|part| part.parse().ok()).collect()
    }
}

impl Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.flavour.name(), self.version)
    }
}
