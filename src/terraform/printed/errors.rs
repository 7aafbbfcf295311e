//! The errors in an engine's transcript, one by one.

use regex::regex;

use super::output::refuses_a_value;
use crate::files::RelPath;

pub struct EngineError<'t> {
    /// From `Error:` to the next error or warning.
    pub text: &'t str,
    /// The file, counted from the top of the work, and the line.
    pub place: Option<(RelPath, usize)>,
}

impl<'t> EngineError<'t> {
    /// `dir` is where the engine ran.
    pub fn all_in(transcript: &'t str, dir: &RelPath) -> Vec<Self> {
        let starts = regex!("(?m)^(Error|Warning): ")
            .find_iter(transcript)
            .map(|it| it.start());
        let starts = Vec::from_iter(starts.chain([transcript.len()]));
        let texts = starts
            .windows(2)
            .map(|it| transcript[it[0]..it[1]].trim_end());
        let place = |text: &str| {
            let found = regex!(r"(?m)^\s+on (.+?) line ([0-9]+)").captures(text)?;
            dir.join(&found[1]).ok().zip(found[2].parse().ok())
        };
        let errors = texts.filter(|text| text.starts_with("Error: "));
        errors
            .map(|text| Self {
                text,
                place: place(text),
            })
            .collect()
    }

    pub fn headline(&self) -> &'t str {
        let first = self.text.lines().next().unwrap_or_default();
        first
            .trim_start_matches("Error: ")
            .trim_end_matches(['.', ':'])
    }

    /// Whether it refuses the value of this variable. It may then point at a file of values, and not at the code.
    pub fn is_about_variable(&self, name: &str) -> bool {
        let mut named = regex!(r"\bvar\.([\w-]+)").captures_iter(self.text);
        self.headline().ends_with("variable") && named.any(|it| it[1] == *name)
    }

    /// Whether an expression has met a value that is missing or unfit.
    pub fn is_about_a_value(&self) -> bool {
        refuses_a_value(self.text) || self.headline() == "Missing required argument"
    }

    /// The path that a function could not read, as far as the engine tells it.
    pub fn unread_file(&self) -> Option<String> {
        let signs = regex!(
            r#"(?sx) no\sfile\sexists\sat\s(.+?);\sthis
            | (?: parameter | failed ): .*? \b open\s(.+?):\s(?: no\ssuch\sfile | permission\sdenied | file\sname\stoo )"#
        );
        let (_, [path]) = signs.captures(self.text)?.extract();
        let path = path.replace('\n', " ");
        Some(serde_json::from_str(&path).unwrap_or(path))
    }

    /// Whether it comes of a file, a program or a network that the learner had, and not of the code.
    pub fn is_of_surroundings(&self) -> bool {
        let signs = regex!(
            r#"(?x) no\ssuch\sfile | no\sfile\sexists | permission\sdenied | read-only\sfile\ssystem | dial\s(tcp|udp)
            | provisioner\serror | \bdata[.\s"]+terraform_remote_state\b"#
        );
        signs.is_match(self.text)
    }
}
