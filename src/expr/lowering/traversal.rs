//! Lowers a name, and the steps that lead into a value: `.field`, `[key]` and splats.

use std::ops::Range;

use hcl_edit::expr::TraversalOperator;
use hcl_edit::{Decorated, Ident, Span};

use super::pass::{Lowering, string};
use crate::base::suggest;
use crate::expr::node::Node;
use crate::expr::scope::Names;

/// The `for` variable that a splat stands for. No author can write this name.
const SPLAT_ITEM: &str = "*";

impl Lowering<'_> {
    pub(super) fn variable(
        &mut self,
        ident: &Decorated<Ident>,
        steps: &[Decorated<TraversalOperator>],
    ) -> Node {
        let name = ident.as_str().to_owned();
        let start = if self.local(&name).is_some() {
            Node::Local(name)
        } else if self.names.facts.contains_key(&name) {
            self.facts.insert(name.clone());
            Node::Fact(name)
        } else if self.names.bound.contains_key(&name) {
            Node::Name { name, field: None }
        } else {
            let Names { facts, bound, .. } = self.names;
            let locals = self.locals.iter().map(|(local, _)| local);
            let known = locals.chain(facts.keys()).chain(bound.keys());
            let message = format!("unknown name `{name}`{}", suggest(&name, known));
            self.reject(ident.span(), message)
        };
        self.traverse(start, steps)
    }

    /// One step into a value. A field that the value cannot have is a mistake.
    fn index(&mut self, whole: Node, key: Node, span: Option<Range<usize>>) -> Node {
        if let Some(Err(complaint)) = key.text().map(|field| self.shape(&whole).field(field)) {
            let subject = match &whole {
                Node::Fact(name) | Node::Name { name, field: None } => format!("`{name}`"),
                Node::Local(name) if name != SPLAT_ITEM => format!("`{name}`"),
                Node::Call(call) => format!("the result of `{}`", call.function.name),
                _ => "this value".to_owned(),
            };
            return self.reject(span, format!("{subject} {complaint}"));
        }
        match (whole, key.text()) {
            (Node::Name { name, field: None }, Some(field)) => Node::Name {
                name,
                field: Some(field.to_owned()),
            },
            (whole, _) => Node::Index(Box::new(whole), Box::new(key)),
        }
    }

    pub(super) fn traverse(&mut self, node: Node, steps: &[Decorated<TraversalOperator>]) -> Node {
        use TraversalOperator::{AttrSplat, FullSplat, GetAttr, Index, LegacyIndex};
        let Some((step, rest)) = steps.split_first() else {
            return node;
        };
        let (key, span) = match step.value() {
            GetAttr(name) => (string(name), name.span()),
            Index(key) => (self.node(key), key.span()),
            LegacyIndex(at) => (Node::Literal((*at.value() as usize).into()), None),
            // `[*]` applies every later step to each item, and `.*` only those written with a dot.
            FullSplat(_) => return self.splat(node, rest),
            AttrSplat(_) => {
                let steps = rest.iter().map(Decorated::value);
                let dotted = steps.take_while(|step| matches!(step, GetAttr(_) | LegacyIndex(_)));
                let (inner, outer) = rest.split_at(dotted.count());
                let list = self.splat(node, inner);
                return self.traverse(list, outer);
            }
        };
        let part = self.index(node, key, span.or(step.span()));
        self.traverse(part, rest)
    }

    fn splat(&mut self, list: Node, steps: &[Decorated<TraversalOperator>]) -> Node {
        let list = Node::AsList(Box::new(list));
        self.looping(None, SPLAT_ITEM, list, |this, each| {
            each.value = this.traverse(Node::Local(SPLAT_ITEM.to_owned()), steps);
        })
    }
}
