//! The commands of a check, as a person would type them at the top of the work.

use std::collections::BTreeSet;

use crate::base::{join, shell_word, shorten};
use crate::files::RelPath;
use crate::scenario::secrets::redact::Redactor;
use crate::value::MASK;

const LONGEST_LINE: usize = 300;

#[derive(Clone)]
pub struct TypedCommand {
    pub dir: RelPath,
    /// Nothing in them is masked yet, but what is known to be sensitive.
    pub words: Vec<String>,
    /// Whether it does the same in the learner's own folder, and changes nothing there.
    pub can_be_pasted: bool,
    pub needs_init: bool,
    /// Whether the lab spells out all its words, so that none can come from what a command has made.
    pub is_written_out: bool,
}

/// Whether an engine changes no file and no resource when it is given these.
pub fn only_looks(args: &[String]) -> bool {
    let args = Vec::from_iter(args.iter().map(String::as_str));
    let writes = |arg: &&str| {
        ["-out", "-generate-config-out"]
            .iter()
            .any(|it| arg.starts_with(it))
    };
    match args[..] {
        ["plan", ..] => !args.iter().any(writes),
        ["fmt", ..] => args.contains(&"-check"),
        ["validate" | "show" | "output" | "graph" | "version", ..] => true,
        ["state" | "workspace", "list" | "show" | "pull", ..] => true,
        _ => false,
    }
}

/// All can be pasted: what would fail or do harm outside the grader's copy is a comment.
pub fn lines(commands: &[TypedCommand], redactor: &Redactor) -> Vec<String> {
    let line = |dir: &RelPath, words: &[String]| {
        let quoted = |word: &str| shell_word(&redactor.text(word));
        let line = join(words.iter().map(|it| quoted(it)), " ");
        if dir.is_root() {
            line
        } else {
            format!("(cd {} && {line})", quoted(&dir.to_string()))
        }
    };
    let mut initialised = BTreeSet::new();
    let (mut lines, mut has_comments) = (Vec::new(), false);
    for TypedCommand {
        dir,
        words,
        can_be_pasted,
        needs_init,
        ..
    } in commands
    {
        let text = line(dir, words);
        if *can_be_pasted
            && text.len() <= LONGEST_LINE
            && !text.contains(MASK)
            && !text.contains('\n')
        {
            if *needs_init && initialised.insert(dir) {
                lines.push(line(dir, &[words[0].clone(), "init".to_owned()]));
            }
            lines.push(text);
            continue;
        }
        if !std::mem::replace(&mut has_comments, true) {
            lines.push(format!(
                "# {}",
                tr!("What follows a # ran in a copy that the grader had set up.")
            ));
        }
        lines.push(format!(
            "# {}",
            shorten(&text, LONGEST_LINE).replace('\n', "\n# ")
        ));
    }
    lines
}
