//! The functions that ask about `.gitignore` and about the repository in the base directory.

use super::builtin::Implementation::{Reader, Repository};
use super::builtin::{Builtin, FailureText, LIST, Param, ROW, STRING};
use crate::expr::shape::Shape;
use crate::git::{Gitignore, Rule};
use crate::value::Value;

pub const ROWS: &[Builtin] = &[
    Builtin {
        name: "gitignored",
        always_reads: Some(".gitignore"),
        params: &[STRING],
        doc: "Whether Git would ignore a path, given only the base directory's `.gitignore`. The path need not exist.",
        example: (r#"gitignored("logs/old.tfstate")"#, "true"),
        body: Reader(|files, args| Ok(Gitignore::read(files)?.ignores(args[0].str()?)?.into())),
        failure: FailureText::OfPath {
            yes: translatable!("is ignored by .gitignore."),
            no: translatable!("is not ignored by .gitignore."),
        },
        ..ROW
    },
    Builtin {
        name: "gitignorerule",
        always_reads: Some(".gitignore"),
        params: &[STRING],
        doc: "The `line` and `text` of the rule that settles `gitignored` for a path, or null if none does.",
        example: (
            r#"gitignorerule("old.tfstate")"#,
            r#"{"line":1,"text":"*.tfstate"}"#,
        ),
        shape: |_| Shape::record(["line", "text"]),
        body: Reader(|files, args| {
            let rules = Gitignore::read(files)?;
            let Some(Rule { line, text }) = rules.deciding_rule(args[0].str()?)?.cloned() else {
                return Ok(Value::NULL);
            };
            Ok(Value::map([("line", line.into()), ("text", text.into())]))
        }),
        ..ROW
    },
    Builtin {
        name: "gitrefs",
        always_reads: Some(".git"),
        doc: "The full names of the repository's refs: branches, then tags, then the others.",
        example: ("gitrefs()", r#"["refs/heads/main"]"#),
        body: Repository(|history, _| history.ref_names()),
        ..ROW
    },
    Builtin {
        name: "gitfiles",
        always_reads: Some(".git"),
        params: &[STRING],
        doc: "The sorted paths of the files in a revision.",
        example: (r#"gitfiles("HEAD")"#, r#"["main.tf"]"#),
        body: Repository(|history, args| history.paths(args[0].str()?)),
        ..ROW
    },
    Builtin {
        name: "gitfile",
        always_reads: Some(".git"),
        params: &[STRING, Param::Path],
        doc: "The text of a file in a revision. To use other readers on a revision, give the check a `revision`.",
        example: (r#"gitfile("main", "main.tf")"#, r##""# Empty\n""##),
        body: Repository(|history, args| history.text(args[0].str()?, args[1].str()?)),
        ..ROW
    },
    Builtin {
        name: "githistory",
        always_reads: Some(".git"),
        doc: "Every version of every file that a ref or `HEAD` reaches: `path`, the first `ref` and a `commit` that have it, its `text`, and for a zip archive its `members`, name to text. The texts are sensitive.",
        example: ("githistory()[*].path", r#"["main.tf"]"#),
        shape: |_| Shape::record(["path", "ref", "commit", "text", "members"]).many(),
        body: Repository(|history, _| history.every_file()),
        ..ROW
    },
    Builtin {
        name: "gitreaching",
        always_reads: Some(".git"),
        params: &[LIST],
        doc: "The full names of all refs that reach any of these items of `githistory()`.",
        example: ("gitreaching(githistory())", r#"["refs/heads/main"]"#),
        body: Repository(|history, args| history.refs_reaching(&args[0].items()?)),
        ..ROW
    },
    Builtin {
        name: "gitmessages",
        always_reads: Some(".git"),
        doc: "The message of every commit that a ref or `HEAD` reaches, and of every annotated tag: the first `ref` that has it, the `commit`, and the `text`, which is sensitive.",
        example: ("gitmessages()[*].ref", r#"["refs/heads/main"]"#),
        shape: |_| Shape::record(["ref", "commit", "text"]).many(),
        body: Repository(|history, _| history.every_message()),
        ..ROW
    },
];
