//! A module from a registry or a repository, whichever way its source is spelled.

use std::fmt;

use regex::regex;

use super::block::Block;
use super::constraint::Constraint;
use crate::terraform::release::Flavour;

/// In place of a reference that a source does not give.
pub const DEFAULT_BRANCH: &str = "HEAD";

#[derive(Debug, Clone, PartialEq)]
pub struct RemoteModule {
    /// Without a protocol, a user or a public registry's host.
    pub package: String,
    pub is_in_registry: bool,
    /// A constraint for a registry, and else a reference.
    pub version: Option<String>,
    /// Its folder in the package.
    pub folder: String,
}

impl RemoteModule {
    /// `None` for a local one, and for a source that only the engine can work out.
    pub fn called_by(call: &Block) -> Option<Self> {
        let text = |key: &str| call.attr(key)?.text().ok();
        Self::new(&text("source")?, text("version"))
    }

    pub fn new(source: &str, version: Option<String>) -> Option<Self> {
        let parts = regex!(
            r"^(?:\w+::)?(?:\w+://)?(?:[^@/]+@)?([^?]+?)(?:\.git)?/?(?://([^?]*))?(?:\?(.*))?$"
        );
        if source.starts_with(['.', '/']) || source.contains("${") {
            return None;
        }
        let parts = parts.captures(source)?;
        let part = |number| parts.get(number).map_or("", |it| it.as_str());
        let mut package = part(1).to_lowercase();
        let is_in_registry = source.starts_with(part(1))
            && regex!(r"^([\w-]+\.[\w.:-]+/)?[\w-]+/[\w-]+/[0-9a-z]+$").is_match(&package);
        // Without a host, anything else is a local path that lacks its `./`.
        if !is_in_registry && !regex!(r"^[^/]*[.:]").is_match(source) {
            return None;
        }
        for flavour in Flavour::ALL {
            package = package
                .trim_start_matches(&format!("{}/", flavour.registry()))
                .to_owned();
        }
        let reference = part(3).split('&').find_map(|it| it.strip_prefix("ref="));
        Some(Self {
            package: package.replace(':', "/"),
            is_in_registry,
            version: reference.map(str::to_owned).or(version),
            folder: part(2).to_owned(),
        })
    }

    /// The names of its package's folder in a mirror, and of this very version's in that.
    pub fn mirror_names(&self) -> [String; 2] {
        let plain = |text: &str| regex!(r"^\.|[^\w.-]").replace_all(text, "+").into_owned();
        [
            plain(&self.package),
            plain(self.version.as_deref().unwrap_or(DEFAULT_BRANCH)),
        ]
    }

    /// `name` is that of a version's folder in a mirror.
    pub fn allows(&self, name: &str) -> bool {
        match &self.version {
            _ if !self.is_in_registry => self.mirror_names()[1] == name,
            Some(constraint) => Constraint::parse(constraint).is_some_and(|it| it.allows(name)),
            None => true,
        }
    }
}

impl fmt::Display for RemoteModule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.package)?;
        self.version
            .iter()
            .try_for_each(|version| write!(f, " {version}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_spelling_of_a_source_leads_to_one_place() {
        let place = |source: &str| {
            let module = RemoteModule::new(source, None)?;
            Some(format!(
                "{} {} {}",
                module.mirror_names().join("/"),
                module.is_in_registry,
                module.folder
            ))
        };
        let public = format!("{}/Acme/net/aws//parts/a", Flavour::Terraform.registry());
        for (source, wanted) in [
            ("acme/net/aws", "acme+net+aws/HEAD true "),
            (&public, "acme+net+aws/HEAD true parts/a"),
            (
                "git::https://git.example/acme/net.git?ref=v1",
                "git.example+acme+net/v1 false ",
            ),
            (
                "git@git.example:acme/net.git//a?depth=1&ref=v1",
                "git.example+acme+net/v1 false a",
            ),
            (
                "git::ssh://git@git.example/acme/net?ref=../x",
                "git.example+acme+net/+.+x false ",
            ),
            ("git.example/acme/net", "git.example+acme+net/HEAD false "),
        ] {
            assert_eq!(place(source).as_deref(), Some(wanted), "{source}");
        }
        for local in ["./a", "../a", "modules/a", "/a/b/c", "${var.source}"] {
            assert_eq!(place(local), None, "{local}");
        }
    }
}
