//! The shape of a file's blocks: what is left without the names, texts, comments and layout that a copier would change.

use hcl_edit::structure::{Body, Structure};
use regex::regex;

use super::hcl;
use super::tokens::{TokenKind, tokens};
use crate::base::Limits;
use crate::files::RelPath;

/// One for each block at the top. There is none in a file that cannot be parsed.
pub fn block_shapes(path: &RelPath, bytes: &[u8], limits: &Limits) -> Vec<String> {
    let body = hcl::parse_layout(path, bytes, limits).unwrap_or_default();
    let shapes = body.blocks().map(|block| {
        let kind = block.ident.as_str();
        let has_type = matches!(kind, "resource" | "data" | "provider");
        let of_type = block
            .labels
            .first()
            .filter(|_| has_type)
            .map_or("", |it| it.as_str());
        format!(
            "{kind} {of_type} {}",
            shape_of(&block.body, !matches!(kind, "locals" | "module"))
        )
    });
    shapes.collect()
}

/// The order of the arguments counts, since people who work alone differ in it.
fn shape_of(body: &Body, has_fixed_keys: bool) -> String {
    let part = |structure: &Structure| match structure {
        Structure::Block(block) => {
            format!("{}{}", block.ident.as_str(), shape_of(&block.body, true))
        }
        Structure::Attribute(it) => {
            let key = if has_fixed_keys { it.key.as_str() } else { "" };
            format!("{key}={};", without_own_words(&it.value.to_string()))
        }
    };
    format!("{{{}}}", String::from_iter(body.iter().map(part)))
}

fn without_own_words(expression: &str) -> String {
    let words = tokens(expression).map(|(kind, text)| match kind {
        TokenKind::Comment => "",
        TokenKind::Text => "\"\"",
        _ => text,
    });
    let own_name =
        regex!(r"(^|[^\w.]|data\.)(?:(var|local|[a-z0-9]+_\w+)\.[\w-]+|(module)\.[\w.-]+)");
    own_name
        .replace_all(&String::from_iter(words), "$1$2$3")
        .replace(|it: char| it.is_whitespace() || it == ',', "")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::default_settings;

    #[test]
    fn names_texts_and_comments_are_no_part_of_a_shape() {
        let shape = |labels: &str, body: &str| {
            let code = format!("resource {labels} {{\n{body}\n}}\n");
            block_shapes(
                &RelPath::new("a.tf").unwrap(),
                code.as_bytes(),
                &default_settings().limits,
            )
        };
        let original = shape("x_disk a", "size = var.big\nof = [x_host.web.id, \"a\"]");
        assert_eq!(
            shape(
                "\"x_disk\" \"b\"",
                "# Mine\nsize=var.n\nof = [\n x_host.app.id, # one\n \"b\",\n]"
            ),
            original
        );
        for (labels, body) in [
            ("x_tape a", "size = var.big\nof = [x_host.web.id, \"a\"]"),
            ("x_disk a", "of = [x_host.web.id, \"a\"]\nsize = var.big"),
            ("x_disk a", "size = var.big\nof = [x_host.web.name, \"a\"]"),
        ] {
            assert_ne!(shape(labels, body), original, "{body}");
        }
    }
}
