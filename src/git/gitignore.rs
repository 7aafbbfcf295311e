//! Git's verdict on a path under one `.gitignore`, through libgit2.
//!
//! Asked plainly, libgit2 1.9 disagrees with Git on about one file in twelve, and `!//` crashes it.
//! Each correction below names the difference that it removes.

use git2::{Config, Odb, Repository};
use regex::regex;

use crate::base::{Fault, Finding, OrGraderFault, Result, is_marked_utf16};
use crate::files::{FileUse, Folder, ReadScope, RelPath, Tree};

/// Finding the deciding rule takes a pass for each rule, so it is not tried on huge files.
const MAX_TRACED_RULES: usize = 400;

/// Matching takes time as the square of a rule's length.
const LONGEST_RULE: usize = 1024;

pub struct Gitignore {
    rules: Vec<Rule>,
}

#[derive(Clone)]
pub struct Rule {
    /// Counted from 1.
    pub line: usize,
    pub text: String,
}

impl Gitignore {
    /// Reads the `.gitignore` in the base directory.
    pub fn read(scope: &ReadScope<'_>) -> Result<Self> {
        let path = scope.base.join(".gitignore")?;
        if scope.folder.link_target(&path).is_ok() {
            let cause = tr!("is a link, which Git does not follow. Make it a plain file.");
            return Err(Fault::bad_file(path, cause));
        }
        let bytes = scope.at(path.clone()).read_as(FileUse::IgnoreRules)?;
        scope.folder.limits().check_config_size(&path, &bytes)?;
        if is_marked_utf16(&bytes) {
            let cause = tr!("is encoded as UTF-16, which Git cannot read. Save it as UTF-8.");
            return Err(Fault::bad_file(path, cause));
        }
        Self::parse(&bytes).within_limits(&path)
    }

    /// For the grader's own questions, which no journal records.
    pub(super) fn in_folder(folder: &Folder, dir: &RelPath) -> Result<Self> {
        let path = dir.join(".gitignore")?;
        let bytes = folder.read(&path)?;
        folder.limits().check_config_size(&path, &bytes)?;
        Self::parse(&bytes).within_limits(&path)
    }

    /// Whether it ignores a path or lets it back in. `None` if no rule matches it.
    pub(super) fn ruling(&self, path: &str) -> Result<Option<bool>> {
        if self.ignores(path)? {
            return Ok(Some(true));
        }
        let unnegated = |rule: &Rule| {
            let text = as_git_reads(rule.text.strip_prefix('!')?)?;
            Some(Rule { text, ..*rule })
        };
        let negations = Vec::from_iter(self.rules.iter().filter_map(unnegated));

        Ok(verdict(&negations, path)?.then_some(false))
    }

    pub(super) fn parse(bytes: &[u8]) -> Self {
        let text = String::from_utf8_lossy(bytes);
        let text = text.strip_prefix('\u{feff}').unwrap_or(&text);
        let mut rules = Vec::new();
        for (written, line) in text.split('\n').zip(1..) {
            rules.extend(as_git_reads(written).map(|text| Rule { line, text }));
        }
        Self { rules }
    }

    fn within_limits(self, path: &RelPath) -> Result<Self> {
        let Some(rule) = self.rules.iter().find(|it| it.text.len() > LONGEST_RULE) else {
            return Ok(self);
        };
        let cause = tr!(
            "has a rule of more than {limit} bytes, on line {line}.",
            limit = LONGEST_RULE,
            line = rule.line
        );
        Err(Fault::over_limit(Finding::about(path, cause)))
    }

    pub fn ignores(&self, path: &str) -> Result<bool> {
        verdict(&self.rules, path)
    }

    /// The last rule that changes the verdict on `path`.
    pub fn deciding_rule(&self, path: &str) -> Result<Option<&Rule>> {
        if self.rules.len() > MAX_TRACED_RULES {
            return Ok(None);
        }
        let in_the_end = self.ignores(path)?;
        for (before, rule) in self.rules.iter().enumerate().rev() {
            if verdict(&self.rules[..before], path)? != in_the_end {
                return Ok(Some(rule));
            }
        }
        Ok(None)
    }
}

/// The line in a form that libgit2 reads as Git does, or `None` if it can match nothing.
fn as_git_reads(line: &str) -> Option<String> {
    let line = line.strip_suffix('\r').unwrap_or(line);
    // Git ends the line at a NUL; libgit2 ends the file there.
    let line = line.split('\0').next()?;
    // libgit2 joins a line that ends in a lone backslash to the next one.
    let backslashes = line.len() - line.trim_end_matches('\\').len();
    // libgit2 dereferences null on a negated rule that is only slashes.
    let is_only_slashes = regex!("^!?/* *$").is_match(line);
    if backslashes % 2 == 1 || is_only_slashes || line.starts_with('#') {
        return None;
    }
    // A run of `**/` means what one does, and libgit2 recurses for each.
    let line = regex!(r"(^!?|/)(\*\*+/){2,}").replace_all(line, "$1**/");
    // libgit2 trims these as white space; to Git they are part of the pattern.
    Some(line.replace(['\t', '\r', '\x0b', '\x0c'], "\x01"))
}

fn verdict(rules: &[Rule], path: &str) -> Result<bool> {
    let mut clean = RelPath::new(path)?.to_string();
    if clean.contains(char::is_control) {
        let reason = "Git cannot be asked about a path with a control character in it.";
        return Err(Fault::wrong(reason));
    }
    if path.ends_with('/') {
        clean.push('/');
    }
    ask_libgit2(rules, &clean).could_not("ask libgit2 about .gitignore")
}

fn ask_libgit2(rules: &[Rule], path: &str) -> Result<bool, git2::Error> {
    // In memory and with empty settings, the repository ignores this machine's Git set-up.
    let repository = Repository::from_odb(Odb::new()?)?;
    repository.set_config(&Config::new()?)?;
    // These two change no verdict. They stop libgit2 from dropping negations that it thinks useless,
    // and they match every path before the user's global excludes can.
    let mut text = "*\n!*\n".to_owned();
    text.extend(rules.iter().flat_map(|rule| [rule.text.as_str(), "\n"]));
    repository.add_ignore_rule(&text)?;

    // Git never looks inside an ignored folder, so no negation reaches there. libgit2 does look.
    for parent in path.match_indices('/').map(|(slash, _)| &path[..=slash]) {
        if repository.is_path_ignored(parent)? {
            return Ok(true);
        }
    }
    repository.is_path_ignored(path)
}

#[cfg(test)]
mod tests;
