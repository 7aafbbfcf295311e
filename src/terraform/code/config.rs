//! Reads the configuration files that an engine would load from a folder.

use std::collections::BTreeMap;

use hcl_edit::structure::Body;

use super::block::{self, Block};
use super::hcl;
use crate::base::{Fault, Limits, Result};
use crate::files::{Entry, FileKind, Folder, Located, RelPath, Tree, clutter};
use crate::terraform::names::{self, ConfigName};
use crate::value::{Data, Origin, Value};

const LONGEST_LABEL: usize = 1024;

/// The blocks of one file, or of the configuration in a folder with its overrides merged in.
pub fn read(at: &Located<'_>, limits: &Limits) -> Result<Value> {
    if at.tree.is_file(&at.path)? {
        let blocks = match names::is_variables(at.path.name()) {
            true => vec![Block {
                kind: "tfvars".to_owned(),
                attrs: variables(at, limits)?.entries()?.into_iter().collect(),
                file: at.path.clone(),
                ..Block::default()
            }],
            false => blocks_of_file(&at.path, &at.read()?, limits)?,
        };
        return Ok(Block::list(blocks).at(Origin::file(&at.path)));
    }
    let source = tr!(
        "the configuration in {folder}",
        folder = at.path.as_folder()
    );
    Ok(Block::list(blocks_of_folder(at, limits)?).at(Origin::described(source)))
}

fn blocks_of_folder(at: &Located<'_>, limits: &Limits) -> Result<Vec<Block>> {
    if !at.tree.is_dir(&at.path)? {
        let meant = if at.path.name().contains('.') {
            FileKind::File
        } else {
            FileKind::Dir
        };
        return Err(at.blame(at.tree.missing(&at.path, meant)));
    }
    let mut blocks = Vec::new();
    let mut overrides = Vec::new();
    for path in files(at.tree, &at.path)? {
        let Some(name) = ConfigName::of(path.name()) else {
            continue;
        };
        let found = blocks_of_file(&path, &at.sibling(path.clone()).read()?, limits)?;
        if name.is_override() {
            overrides.extend(found);
        } else {
            blocks.extend(found);
        }
    }
    block::merge(&mut blocks, overrides);
    Ok(blocks)
}

/// For the grader's own questions, which no journal records.
pub fn in_folder(folder: &Folder, dir: &RelPath) -> Result<Block> {
    blocks_of_folder(&Located::new(folder, dir.clone()), folder.limits()).map(Block::whole)
}

/// The configuration files directly in `dir`, as OpenTofu picks them.
pub fn files(tree: &dyn Tree, dir: &RelPath) -> Result<Vec<RelPath>> {
    let mut paths = Vec::new();
    for Entry { path, kind, .. } in tree.list(dir)? {
        if let Some(name) = ConfigName::of(path.name())
            && kind != FileKind::Dir
            && path.name() != clutter::GRADER_S_OVERRIDE
            && (name.is_tofu || !tree.is_file(&dir.join(name.twin())?)?)
        {
            paths.push(path);
        }
    }
    Ok(paths)
}

/// The text of those files, for a search. What cannot be read is passed over.
pub fn text(tree: &dyn Tree, dir: &RelPath) -> String {
    let files = files(tree, dir).unwrap_or_default();
    let contents = Vec::from_iter(files.iter().flat_map(|path| tree.read(path)));
    String::from_utf8_lossy(&contents.join(&b'\n')).into_owned()
}

/// The blocks of one file.
pub fn parse(path: &RelPath, bytes: &[u8], limits: &Limits) -> Result<Block> {
    blocks_of_file(path, bytes, limits).map(Block::whole)
}

fn blocks_of_file(path: &RelPath, bytes: &[u8], limits: &Limits) -> Result<Vec<Block>> {
    if !ConfigName::of(path.name()).is_some_and(|name| name.is_json) {
        return Ok(blocks_of_hcl(&hcl::parse(path, bytes, limits)?, path));
    }
    hcl::check_limits(path, bytes, limits)?;
    let json = Value::from_json(bytes).map_err(|cause| Fault::bad_file(path, cause))?;
    Ok(block_of_json("", Vec::new(), &json.at(Origin::file(path)), path)?.blocks)
}

fn blocks_of_hcl(body: &Body, file: &RelPath) -> Vec<Block> {
    let convert = |block: &hcl_edit::structure::Block| {
        let labels = block.labels.iter().map(|label| label.as_str().to_owned());
        let attrs = block.body.attributes();
        let attrs = attrs.map(|attr| (attr.key.to_string(), hcl::constant(&attr.value)));
        Block {
            kind: block.ident.to_string(),
            labels: labels.collect(),
            attrs: attrs.collect(),
            blocks: blocks_of_hcl(&block.body, file),
            file: file.clone(),
        }
    };
    body.blocks().map(convert).collect()
}

/// JSON does not tell blocks from attributes, so the language's own block types are listed here.
fn label_count(parent: &str, key: &str) -> Option<usize> {
    match (parent, key) {
        ("", "resource" | "data" | "ephemeral") => Some(2),
        ("", "module" | "variable" | "output" | "provider" | "check") => Some(1),
        ("terraform", "backend") | ("resource", "provisioner" | "dynamic") => Some(1),
        ("", _) | ("terraform", "required_providers" | "cloud") | ("variable", "validation") => {
            Some(0)
        }
        ("resource" | "data" | "removed", "lifecycle" | "connection") => Some(0),
        _ => None,
    }
}

fn block_of_json(kind: &str, labels: Vec<String>, body: &Value, file: &RelPath) -> Result<Block> {
    let mut attrs = BTreeMap::new();
    let mut blocks = Vec::new();
    // The key "//" is a comment.
    for (key, value) in body.entries()?.into_iter().filter(|(key, _)| key != "//") {
        let Some(count) = label_count(kind, &key) else {
            attrs.insert(key, value);
            continue;
        };
        for (labels, body) in labelled(Vec::new(), value, count)? {
            blocks.push(block_of_json(&key, labels, &body, file)?);
        }
    }
    Ok(Block {
        kind: kind.to_owned(),
        labels,
        attrs,
        blocks,
        file: file.clone(),
    })
}

/// The bodies under `count` levels of labels. At any level, an array repeats the block.
fn labelled(labels: Vec<String>, value: Value, count: usize) -> Result<Vec<(Vec<String>, Value)>> {
    let mut bodies = Vec::new();
    if let Data::List(_) = value.data() {
        for item in value.items()? {
            bodies.extend(labelled(labels.clone(), item, count)?);
        }
    } else if labels.len() == count {
        bodies.push((labels, value));
    } else {
        for (label, inner) in value.entries()? {
            // Each block below repeats it.
            if label.len() > LONGEST_LABEL {
                let cause = tr!(
                    "has a name of more than {limit} bytes.",
                    limit = LONGEST_LABEL
                );
                return Err(value.complain(cause));
            }
            let labels = [labels.clone(), vec![label]].concat();
            bodies.extend(labelled(labels, inner, count)?);
        }
    }
    Ok(bodies)
}

/// The constant values in a variable file, by name.
pub fn variables(file: &Located<'_>, limits: &Limits) -> Result<Value> {
    let (path, bytes) = (&file.path, file.read()?);
    let values = if path.name().contains(".tfvars.json") {
        hcl::check_limits(path, &bytes, limits)?;
        Value::from_json(&bytes).map_err(|cause| Fault::bad_file(path, cause))?
    } else {
        let body = hcl::parse(path, &bytes, limits)?;
        Value::map(
            body.attributes()
                .map(|it| (it.key.to_string(), hcl::constant(&it.value))),
        )
    };
    Ok(values.at(Origin::file(path)))
}

/// The same for the grader's own questions, which no journal records.
pub fn variables_in(folder: &Folder, path: &RelPath) -> Option<Value> {
    variables(&Located::new(folder, path.clone()), folder.limits()).ok()
}

#[cfg(test)]
mod tests {
    use crate::testing::Fixture;

    const SUMMARY: &str =
        r#"[for b in config(".") : [b.type, b.labels, b.attrs, b.blocks[*].labels]]"#;

    #[test]
    fn native_and_json_syntax_give_the_same_blocks() {
        let native = "\u{feff}resource \"t\" \"n\" {\n  size = 4 # four\n  name = \"a-${var.x}\"\n  \
                      tags = { on = true, by = local.me }\n  provisioner \"p\" {}\n}\n";
        let json = r#"{"resource": {"t": {"n": {"//": "note", "size": 4, "name": "a-${var.x}",
            "tags": {"on": true, "by": "${local.me}"}, "provisioner": [{"p": {}}]}}}}"#;
        let expected = r#"[["resource",["t","n"],{"name":"a-${var.x}","size":4,"tags":{"by":"${local.me}","on":true}},[["p"]]]]"#;
        for file in [("main.tf", native), ("main.tf.json", json)] {
            assert_eq!(
                Fixture::new(&[file]).eval(SUMMARY).unwrap().to_json(),
                expected
            );
        }
    }

    #[test]
    fn only_what_the_engine_loads_counts_and_overrides_win() {
        let fixture = Fixture::new(&[
            ("a.tf", "hidden {}"),
            (
                "a.tofu",
                "terraform {\n x = 1\n y = 1\n backend \"s3\" {}\n}",
            ),
            (
                "a_override.tf",
                "terraform {\n y = 2\n backend \"local\" {}\n}",
            ),
            (".b.tf", "ignored {}"),
            ("b.tf~", "ignored {}"),
            ("sub/c.tf", "ignored {}"),
        ]);
        assert_eq!(
            fixture.eval(SUMMARY).unwrap().to_json(),
            r#"[["terraform",[],{"x":1,"y":2},[["local"]]]]"#
        );
    }

    #[test]
    fn a_syntax_error_names_the_file_and_line() {
        let message = Fixture::new(&[("a.tf", "a {\n b = \n}")]).failure(SUMMARY);
        assert!(message.starts_with("a.tf is not valid HCL, on line 2"));
    }

    #[test]
    fn an_override_merges_some_blocks_and_finds_its_provider_by_alias() {
        let main = "terraform {\n cloud {}\n required_providers {\n a = 1\n b = 1\n}\n}
provider \"p\" { x = 1 }\nprovider \"p\" { alias = \"other\" }
resource \"t\" \"n\" {\n lifecycle { a = 1 }\n}";
        let newer = "terraform {\n backend \"s3\" {}\n required_providers { b = 2 }\n}
provider \"p\" {\n alias = \"other\"\n x = 2\n}
resource \"t\" \"n\" {\n lifecycle { b = 2 }\n}";
        let fixture = Fixture::new(&[("main.tf", main), ("override.tf", newer)]);
        let summary =
            r#"[for b in config(".") : [b.attrs, { for n in b.blocks : n.type => n.attrs }]]"#;
        assert_eq!(
            fixture.eval(summary).unwrap().to_json(),
            concat!(
                r#"[[{},{"backend":{},"required_providers":{"a":1,"b":2}}],"#,
                r#"[{"x":1},{}],[{"alias":"other","x":2},{}],[{},{"lifecycle":{"a":1,"b":2}}]]"#
            )
        );
    }

    #[test]
    fn an_expression_may_run_over_lines_wherever_the_engines_allow_it() {
        let code = "locals {\n a = { for n in [1] : n => n == 1 ? \"(\" : # no\n 2 }\n\
                b = [for n in [1] : n +\n 1]\n c = f(<<E\n(\nE\n)\n d = { x = 1\n y = 2 }\n}\n";
        let names = Fixture::new(&[("a.tf", code)]).eval(r#"keys(config(".")[0].attrs)"#);
        assert_eq!(names.unwrap().to_json(), r#"["a","b","c","d"]"#);
        let broken = Fixture::new(&[("a.tf", "locals {\n a = true ? 1 :\n 2\n}\n")]);
        assert!(broken.failure(SUMMARY).starts_with("a.tf is not valid HCL"));
    }

    #[test]
    fn a_heredoc_keeps_its_line_ends() {
        let code =
            "locals {\r\n a = <<E\r\n1\r\n2\r\nE\r\n b = <<-E\r\n  1\r\n\r\n  2\r\n  E\r\n}\r\n";
        let attrs = Fixture::new(&[("a.tf", code)]).eval(r#"config(".")[0].attrs"#);
        assert_eq!(
            attrs.unwrap().to_json(),
            r#"{"a":"1\r\n2\r\n","b":"1\r\n\r\n2\r\n"}"#
        );
    }
}
