//! Lowers templates: text with `${...}` insertions and `%{...}` directives.

use hcl_edit::template::{Directive, Element, Strip};

use super::pass::{Lowering, string};
use crate::expr::node::{If, Node};

impl Lowering<'_> {
    /// A whole template. A lone `${x}` keeps its type.
    pub(super) fn template<'e>(&mut self, elements: impl Iterator<Item = &'e Element>) -> Node {
        match elements.collect::<Vec<_>>()[..] {
            [] => string(""),
            [Element::Literal(text)] => string(text),
            [Element::Interpolation(lone)] => self.node(&lone.expr),
            ref elements => self.parts(Strip::None, elements.iter().copied(), Strip::None),
        }
    }

    /// The elements between two markers, whose `~` trims the text next to them.
    fn parts<'e>(
        &mut self,
        before: Strip,
        elements: impl Iterator<Item = &'e Element>,
        after: Strip,
    ) -> Node {
        let mut elements = elements.peekable();
        let mut trim_start = before.strip_end();
        let mut parts = Vec::new();
        while let Some(element) = elements.next() {
            parts.push(match element {
                Element::Literal(text) => {
                    let next_marker = elements.peek().map_or(after, |next| markers(next).0);
                    let trim_end = next_marker.strip_start();
                    let text = if trim_start { text.trim_start() } else { text };
                    string(if trim_end { text.trim_end() } else { text })
                }
                Element::Interpolation(inner) => self.node(&inner.expr),
                Element::Directive(directive) => self.directive(directive),
            });
            trim_start = markers(element).1.strip_end();
        }
        Node::Template(parts)
    }

    fn directive(&mut self, directive: &Directive) -> Node {
        match directive {
            Directive::If(choice) => {
                let start = &choice.if_expr;
                let end = choice.endif_expr.strip;
                let (middle, otherwise) = match &choice.else_expr {
                    Some(it) => (it.strip, self.parts(it.strip, it.template.iter(), end)),
                    None => (end, string("")),
                };
                Node::If(Box::new(If {
                    condition: self.node(&start.cond_expr),
                    then: self.parts(start.strip, start.template.iter(), middle),
                    otherwise,
                }))
            }
            Directive::For(repeat) => {
                let start = &repeat.for_expr;
                let key = start.key_var.as_ref();
                let collection = self.node(&start.collection_expr);
                let texts = self.looping(key, &start.value_var, collection, |this, each| {
                    let end = repeat.endfor_expr.strip;
                    each.value = this.parts(start.strip, start.template.iter(), end);
                });
                Node::Join(Box::new(texts))
            }
        }
    }
}

/// The strip marks of an element's first and last marker.
fn markers(element: &Element) -> (Strip, Strip) {
    match element {
        Element::Literal(_) => (Strip::None, Strip::None),
        Element::Interpolation(inner) => (inner.strip, inner.strip),
        Element::Directive(directive) => match &**directive {
            Directive::If(choice) => (choice.if_expr.strip, choice.endif_expr.strip),
            Directive::For(repeat) => (repeat.for_expr.strip, repeat.endfor_expr.strip),
        },
    }
}
