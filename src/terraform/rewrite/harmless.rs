//! Other ways to write the same configuration: with other names, in a module, or with more variables.

use std::collections::{BTreeMap, BTreeSet};

use hcl_edit::Span;
use hcl_edit::expr::Expression;
use regex::{Captures, regex};

use super::code::{Code, Part, Rewrite, spliced};
use crate::files::RelPath;
use crate::terraform::code::hcl::Splice;
use crate::terraform::names;

/// The name of the new module, and of its folder.
const INNER: &str = "inner";
/// Where the engines take no variable.
const STATIC_ARGUMENTS: [&str; 4] = ["source", "version", "depends_on", "providers"];
const STATIC_BLOCKS: [&str; 3] = ["lifecycle", "provisioner", "connection"];

/// Gives each resource and data source a name that says nothing, unless it `is_fixed`.
pub fn renamed(code: &Code, is_fixed: &dyn Fn(&str) -> bool) -> Rewrite {
    let (mut rewrite, mut new_names) = (Rewrite::default(), BTreeMap::new());
    let mut labels = BTreeMap::<_, Vec<Splice>>::new();
    for part in code.parts().iter().filter(|it| it.kind() != "module") {
        if let Some(name) = part.name().filter(|it| !is_fixed(it))
            && let Some([kind, label]) = part.structure.as_block().map(|it| &it.labels[..])
        {
            let next = format!("item_{}", new_names.len() + 1);
            let new = new_names.entry(name.clone()).or_insert(next);
            labels
                .entry(part.file)
                .or_default()
                .extend(label.span().map(|it| (it, format!("\"{new}\""))));
            if part.kind() == "resource" {
                rewrite.add_move(
                    part.file.parent(),
                    &name,
                    &format!("{}.{new}", kind.as_str()),
                );
            }
        }
    }
    for (path, (source, _)) in &code.0 {
        let text = spliced(source, labels.remove(path).unwrap_or_default());
        let text = regex!(r"[\w.-]+").replace_all(&text, |found: &Captures| {
            let mut words = Vec::from_iter(found[0].split('.'));
            for at in 1..words.len() {
                if let Some(new) = new_names.get(&words[at - 1..=at].join(".")) {
                    words[at] = new;
                }
            }
            words.join(".")
        });
        if text != *source {
            rewrite.files.insert(path.clone(), Some(text.into_owned()));
        }
    }
    rewrite
}

/// Makes the default of a new variable of each constant that a resource or a call has beyond the `starter`.
pub fn lifted(code: &Code, starter: &Code) -> Rewrite {
    let mut files = BTreeMap::<_, (Vec<Splice>, String)>::new();
    for (part, number) in code.parts_beyond(starter).iter().zip(1..) {
        if let Some(attribute) = part.structure.as_attribute()
            && matches!(part.kind(), "resource" | "data" | "module")
            && !STATIC_ARGUMENTS.contains(&attribute.key.as_str())
            && !part
                .within
                .iter()
                .any(|it| STATIC_BLOCKS.contains(&it.ident.as_str()))
            && is_constant(&attribute.value)
            && let Some(span) = attribute.value.span()
        {
            let (edits, variables) = files.entry(part.file).or_default();
            *variables += &format!(
                "\nvariable \"value_{number}\" {{\n  default = {}\n}}\n",
                &part.source[span.clone()]
            );
            edits.push((span, format!("var.value_{number}")));
        }
    }
    let edited = |(path, (edits, variables)): (&RelPath, (_, String))| {
        (
            path.clone(),
            Some(spliced(&code.0[path].0, edits) + &variables),
        )
    };
    Rewrite {
        files: files.into_iter().map(edited).collect(),
        ..Rewrite::default()
    }
}

fn is_constant(expression: &Expression) -> bool {
    match expression {
        Expression::Array(items) => items.iter().all(is_constant),
        Expression::Object(entries) => {
            !entries.is_empty()
                && entries.iter().all(|(key, it)| {
                    key.as_expr().is_none_or(is_constant) && is_constant(it.expr())
                })
        }
        other => other.is_bool() || other.is_number() || other.as_str().is_some(),
    }
}

/// Moves all that each root module builds into a module that it calls. Its variables and outputs stay as they are to
/// a user. A root is left alone if a resource or a call in it or below `is_fixed`, or it has what cannot be passed down.
pub fn in_module(
    code: &Code,
    roots: &[(RelPath, BTreeSet<RelPath>)],
    is_fixed: &dyn Fn(&str) -> bool,
) -> Rewrite {
    let (all, mut rewrite) = (code.parts(), Rewrite::default());
    for (root, folders) in roots {
        let parts = Vec::from_iter(all.iter().filter(|it| it.file.parent() == *root));
        let mut names = all
            .iter()
            .filter(|it| folders.contains(&it.file.parent()) && it.kind() != "data")
            .filter_map(Part::name);
        let has_tests = code
            .0
            .keys()
            .any(|it| names::is_test(it.name()) && it.below(root).is_some());
        if let Ok(inner) = root.join(INNER)
            && !names.any(|it| is_fixed(&it))
            && !has_tests
            && parts.iter().any(|it| it.name().is_some())
            && parts.iter().all(|it| can_be_passed_down(it))
        {
            wrap(&parts, &inner, &mut rewrite);
        }
    }
    rewrite
}

fn can_be_passed_down(part: &Part<'_>) -> bool {
    match part.kind() {
        "provider" => !regex!(r"\balias\b|\b(local|data|module)\.").is_match(part.text()),
        kind => !matches!(kind, "import" | "moved" | "removed"),
    }
}

/// `parts` are those of the folder above `inner`.
fn wrap(parts: &[&Part<'_>], inner: &RelPath, rewrite: &mut Rewrite) {
    let (mut outer, mut arguments) = (String::new(), String::new());
    let mut edits = BTreeMap::<_, Vec<Splice>>::new();
    for part in parts {
        let edits = edits.entry((part.file, part.source)).or_default();
        let label = part.address.rsplit('.').next().unwrap_or_default();
        match (part.kind(), part.within.len()) {
            ("provider", 0) => edits.push((part.span.clone(), String::new())),
            ("terraform", 1) if label != "required_providers" => {
                edits.push((part.span.clone(), String::new()))
            }
            ("module", 1) if label == "source" => {
                let source = regex!(r#""(\.\.?/)"#).replace(part.text(), "\"../$1");
                edits.push((part.span.clone(), source.into_owned()));
            }
            ("variable", 0) => arguments += &format!("  {label} = var.{label}\n"),
            ("output", 0) => {
                let is_sensitive = regex!(r"\bsensitive\s*=\s*true").is_match(part.text());
                outer += &format!(
                    "output \"{label}\" {{\n  value     = module.{INNER}.{label}\n  sensitive = {is_sensitive}\n}}\n\n"
                );
            }
            ("resource" | "module", 0) if let Some(name) = part.name() => {
                rewrite.add_move(inner.parent(), &name, &format!("module.{INNER}.{name}"));
            }
            _ => {}
        }
        if part.within.is_empty() && matches!(part.kind(), "terraform" | "provider" | "variable") {
            outer += &format!("{}\n\n", part.text());
        }
    }
    for ((path, source), edits) in edits {
        let text = spliced(source, edits).replace("path.module", "path.root");
        rewrite.files.insert(path.clone(), None);
        rewrite
            .files
            .extend(inner.join(path.name()).map(|it| (it, Some(text))));
    }
    outer += &format!("module \"{INNER}\" {{\n  source = \"./{INNER}\"\n{arguments}}}\n");
    rewrite
        .files
        .extend(inner.parent().join("main.tf").map(|it| (it, Some(outer))));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Fixture;

    fn code(text: &str) -> Code {
        Code::of(&Fixture::new(&[("main.tf", text)]).folder())
    }

    fn text_of(rewrite: &Rewrite, path: &str) -> String {
        let text = rewrite.files[&RelPath::new(path).unwrap()]
            .as_ref()
            .unwrap();
        crate::base::join(text.split_whitespace(), " ")
    }

    #[test]
    fn renaming_follows_references_and_spares_fixed_names() {
        let code = code(
            "resource \"a_b\" \"web\" {}\nresource \"a_b\" \"web2\" { x = \"${a_b.web.id}${a_b.web2.id}\" }",
        );
        let rewrite = renamed(&code, &|name| name == "a_b.web2");
        let expected = r#"resource "a_b" "item_1" {} resource "a_b" "web2" { x = "${a_b.item_1.id}${a_b.web2.id}" }"#;
        assert_eq!(text_of(&rewrite, "main.tf"), expected);
        assert!(rewrite.moves[&RelPath::default()].contains("from = a_b.web\n"));
    }

    #[test]
    fn only_constants_are_lifted_and_only_where_a_variable_may_stand() {
        let solved = code("module \"m\" {\nsource = \"./m\"\na = [1]\nb = local.b\n}");
        let expected = r#"module "m" { source = "./m" a = var.value_3 b = local.b } variable "value_3" { default = [1] }"#;
        assert_eq!(text_of(&lifted(&solved, &code("")), "main.tf"), expected);
    }

    #[test]
    fn a_root_keeps_its_interface_unless_a_name_in_it_is_fixed() {
        let code = code(
            "provider \"a\" {}\nvariable \"v\" {}\nresource \"a_b\" \"c\" {}\noutput \"o\" { value = 1 }",
        );
        let roots = [(RelPath::default(), BTreeSet::from([RelPath::default()]))];
        let rewrite = in_module(&code, &roots, &|_| false);
        let outer = r#"provider "a" {} variable "v" {} output "o" { value = module.inner.o sensitive = false } module "inner" { source = "./inner" v = var.v }"#;
        assert_eq!(text_of(&rewrite, "main.tf"), outer);
        assert_eq!(
            text_of(&rewrite, "inner/main.tf"),
            r#"variable "v" {} resource "a_b" "c" {} output "o" { value = 1 }"#
        );
        assert!(
            in_module(&code, &roots, &|name| name == "a_b.c")
                .files
                .is_empty()
        );
    }
}
