//! The functions that read files.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::builtin::Implementation::Reader;
use super::builtin::{Builtin, FailureText, LastParam, Param, ROW, STRING};
use crate::base::{Fault, Result};
use crate::expr::shape::Shape;
use crate::files::{FileKind, FileUse, Located, Tree};
use crate::terraform::{Backend, config, is_locked, names, saved_plan, state, transcript};
use crate::value::{Origin, Value};

pub const ROWS: &[Builtin] = &[
    Builtin {
        name: "state",
        params: &[Param::Path],
        doc: "Reads a state file: `lineage`, `serial`, `resources`, `data`, `instances`, `tainted`, `deposed`, `outputs`, `engine` and `raw`.",
        example: (
            r#"state("terraform.tfstate").resources["random_id.web"].hex"#,
            r#""c0ffee""#,
        ),
        shape: |_| {
            let instance =
                Shape::record(["address", "type", "name", "module", "key", "attributes"]);
            let fields = ["lineage", "serial", "resources", "data", "outputs", "raw"];
            let with_list = |state: Shape, name| state.with(name, instance.clone().many());
            ["instances", "tainted", "deposed"]
                .into_iter()
                .fold(written_by(Shape::record(fields)), with_list)
        },
        body: Reader(|files, args| {
            let file = files.locate(&args[0])?;
            let parse = || state::open(&file, files.folder);
            files.parsed.get("state", &file.path, || file.read(), parse)
        }),
        ..ROW
    },
    Builtin {
        name: "statefile",
        params: &[Param::Path, STRING],
        last: LastParam::Optional,
        doc: "The path of the state that the configuration in a folder uses, in the default workspace or a given one. It follows a local backend's `path` and `workspace_dir`.",
        example: (
            r#"statefile(".", "qa")"#,
            r#""terraform.tfstate.d/qa/terraform.tfstate""#,
        ),
        body: Reader(|files, args| {
            let dir = files.base.join(args[0].str()?)?;
            let workspace = args
                .get(1)
                .map_or(Ok(names::DEFAULT_WORKSPACE), Value::str)?;
            let path = Backend::of(files.folder, &dir).state_path(files.folder, &dir, workspace)?;
            Ok(path.seen_from(files.base).into())
        }),
        ..ROW
    },
    Builtin {
        name: "file",
        params: &[Param::Path],
        doc: "Reads text, whatever its byte order mark, encoding or line ends.",
        example: (r#"file("notes.txt")"#, r#""size = 2\n""#),
        body: Reader(|files, args| files.locate(&args[0])?.text()),
        ..ROW
    },
    Builtin {
        name: "filebase64",
        params: &[Param::Path],
        doc: "A file's very bytes, in Base64. With `base64decode`, it shows the line ends that `file` hides.",
        example: (r#"filebase64("prod.tfvars")"#, r#""c2l6ZSA9IDIK""#),
        body: Reader(|files, args| {
            let file = files.locate(&args[0])?;
            let encoded = BASE64_STANDARD.encode(file.read()?);
            Ok(Value::from(encoded).at(Origin::file(&file.path)))
        }),
        ..ROW
    },
    Builtin {
        name: "transcript",
        params: &[Param::Path],
        doc: "Reads saved terminal or `-json` output as plain text, without colours, gutters, logs or wrapping.",
        example: (r#"transcript("logs/plan.txt")"#, r#""No changes.""#),
        body: Reader(|files, args| {
            let file = files.locate(&args[0])?;
            let content = || file.read_as(FileUse::Transcript);
            files.parsed.get("transcript", &file.path, content, || {
                transcript::read(&file)
            })
        }),
        ..ROW
    },
    Builtin {
        name: "config",
        params: &[Param::Path],
        doc: "Lists the blocks that the engine would load from a folder, or those of one HCL file: `type`, `labels`, `attrs`, `blocks` and `file`. A variable file is one block, of the type `tfvars`.",
        example: (r#"config(".")[0].attrs.byte_length"#, "3"),
        shape: |_| Shape::Block.many(),
        body: Reader(|files, args| {
            let at = files.locate(&args[0])?;
            let parse = || config::read(&at, files.folder.limits());
            files.parsed.get("config", &at.path, || code_at(&at), parse)
        }),
        ..ROW
    },
    Builtin {
        name: "tfvars",
        params: &[Param::Path],
        doc: "Reads a variable file, in HCL or in JSON, as a map of its values.",
        example: (r#"tfvars("prod.tfvars").size"#, "2"),
        body: Reader(|files, args| {
            let file = files.locate(&args[0])?;
            let parse = || config::variables(&file, files.folder.limits());
            files
                .parsed
                .get("tfvars", &file.path, || file.read(), parse)
        }),
        ..ROW
    },
    Builtin {
        name: "fileexists",
        params: &[Param::Path],
        doc: "Whether a path leads to a file.",
        example: (r#"fileexists("main.tf")"#, "true"),
        body: Reader(|files, args| {
            let target = files.locate(&args[0])?;
            target.note(FileUse::Presence);
            Ok(target.tree.is_file(&target.path)?.into())
        }),
        failure: FailureText::Exists,
        ..ROW
    },
    Builtin {
        name: "filemode",
        params: &[Param::Path],
        doc: "The permissions of a file or a folder, spelled as `file_permission` takes them. A folder's start with `07`. Work that came through Git has none.",
        example: (r#"filemode("run.sh")"#, r#""0750""#),
        body: Reader(|files, args| {
            let file = files.locate(&args[0])?;
            if !file.tree.is_dir(&file.path)? {
                file.read_as(FileUse::Presence)?;
            }
            if !file.tree.knows_mode(&file.path) {
                return Err(Fault::grader(tr!(
                    "The lab looks at a file's permissions, which Git and a zip from Windows do not keep. Hand in the archive from `iac-grader pack`."
                )));
            }
            let mode = file.tree.mode(&file.tree.resolve(&file.path)?);
            let origin = Origin::described(tr!("the mode of {path}", path = file.path));
            Ok(Value::from(format!("{mode:04o}")).at(origin))
        }),
        ..ROW
    },
    Builtin {
        name: "fileset",
        params: &[Param::Path, Param::Glob],
        doc: "The sorted names of the files below a folder that match a glob. None if there is no such folder.",
        example: (
            r#"fileset(".", "**/*.txt")"#,
            r#"["logs/plan.txt","notes.txt"]"#,
        ),
        body: Reader(|files, args| {
            files
                .locate(&args[0])?
                .names(FileKind::File, args[1].str()?)
        }),
        ..ROW
    },
    Builtin {
        name: "dirs",
        params: &[Param::Path],
        doc: "The sorted names of the folders directly in a folder. None if there is no such folder.",
        example: (r#"dirs(".")"#, r#"[".git","logs"]"#),
        body: Reader(|files, args| files.locate(&args[0])?.names(FileKind::Dir, "*")),
        ..ROW
    },
    Builtin {
        name: "savedplan",
        params: &[Param::Path],
        doc: "Reads what `plan -out` saved: the `engine` that saved it, the `lineage` and `serial` of its state, and its `variables`, which count as sensitive.",
        example: (
            r#"savedplan("change.tfplan").engine"#,
            r#"{"name":"tofu","version":"1.9.1"}"#,
        ),
        shape: |_| written_by(Shape::record(["lineage", "serial", "variables"])),
        body: Reader(|files, args| {
            let file = files.locate(&args[0])?;
            let parse = || saved_plan::read(&file, files.folder.limits());
            files
                .parsed
                .get("savedplan", &file.path, || file.read(), parse)
        }),
        ..ROW
    },
    Builtin {
        name: "locked",
        params: &[Param::Path],
        doc: "Whether a process holds the lock on a state file now.",
        example: (r#"locked("terraform.tfstate")"#, "false"),
        body: Reader(|files, args| {
            let path = files.base.join(args[0].str()?)?;
            Ok((files.folder.is_file(&path)? && is_locked(files.folder, &path)?).into())
        }),
        failure: FailureText::OfPath {
            yes: translatable!("is locked."),
            no: translatable!("is not locked."),
        },
        ..ROW
    },
];

fn written_by(record: Shape) -> Shape {
    record.with("engine", Shape::record(["name", "version"]))
}

/// The name and the content of each file that `config` reads there.
fn code_at(at: &Located<'_>) -> Result<Vec<u8>> {
    let paths = match at.tree.is_dir(&at.path)? {
        true => config::files(at.tree, &at.path)?,
        false => vec![at.path.clone()],
    };
    let mut code = Vec::new();
    for path in paths {
        let bytes = at.sibling(path.clone()).read()?;
        code.extend(format!("{path}\0{}\0", bytes.len()).bytes().chain(bytes));
    }
    Ok(code)
}
