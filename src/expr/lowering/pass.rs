//! The pass over one text, and its plain expressions.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use hcl_edit::expr::{
    BinaryOperator, Expression as Hcl, ForExpr, FuncCall, ObjectKey, ObjectValue, UnaryOperator,
};
use hcl_edit::{Decorated, Ident, Span, parser};

use crate::base::{count, join, lookalike_help, suggest};
use crate::expr::expression::Expression;
use crate::expr::functions;
use crate::expr::functions::builtin::Implementation::{Built, Can, Origin, Try};
use crate::expr::node::{Call, For, Function, If, Node};
use crate::expr::scope::Names;
use crate::expr::shape::Shape;
use crate::files::LAB_PREFIX;
use crate::terraform::hcl;
use crate::value::Value;

#[derive(Debug)]
pub struct SyntaxError {
    /// In bytes of the expression's own text.
    pub span: Range<usize>,
    pub message: String,
}

/// One pass over one text. It notes each mistake, and goes on.
pub struct Lowering<'a> {
    source: &'a str,
    pub(super) names: &'a Names,
    /// How many bytes the parser saw before `source`.
    lead: usize,
    pub(super) locals: Vec<(String, Shape)>,
    /// The facts that the text mentions.
    pub facts: BTreeSet<String>,
    needs_build: bool,
    errors: Vec<SyntaxError>,
}

impl Expression {
    pub fn parse(source: &str, names: &Names) -> Result<Self, Vec<SyntaxError>> {
        Lowering::new(source, names).finish(Lowering::whole_expression)
    }

    pub fn template(source: &str, names: &Names) -> Result<Self, Vec<SyntaxError>> {
        Lowering::new(source, names).finish(Lowering::whole_template)
    }

    /// The facts that an expression mentions, whatever is wrong with it.
    pub fn facts_in(source: &str, names: &Names) -> BTreeSet<String> {
        let mut lowering = Lowering::new(source, names);
        lowering.whole_expression();
        lowering.facts
    }
}

impl Function {
    pub fn parse(
        name: String,
        params: Vec<String>,
        source: &str,
        names: &Names,
    ) -> Result<Self, Vec<SyntaxError>> {
        let mut lowering = Lowering::new(source, names);
        lowering.locals = Vec::from_iter(params.iter().map(|it| (it.clone(), Shape::Any)));
        let body = lowering.finish(Lowering::whole_expression)?;
        Ok(Self {
            name,
            params,
            needs_build: lowering.needs_build,
            shape: body.shape(),
            body: Arc::unwrap_or_clone(body.node),
        })
    }

    /// In place of one with a mistake, so that its callers are not blamed too.
    pub fn idle(name: String, params: Vec<String>) -> Self {
        Self {
            name,
            params,
            needs_build: false,
            shape: Shape::Any,
            body: Node::Literal(Value::NULL),
        }
    }
}

impl<'a> Lowering<'a> {
    fn new(source: &'a str, names: &'a Names) -> Self {
        Self {
            source,
            names,
            lead: 0,
            locals: Vec::new(),
            facts: BTreeSet::new(),
            needs_build: false,
            errors: Vec::new(),
        }
    }

    fn finish(&mut self, read: fn(&mut Self) -> Node) -> Result<Expression, Vec<SyntaxError>> {
        let node = read(self);
        if !self.errors.is_empty() {
            return Err(std::mem::take(&mut self.errors));
        }
        let shape = self.shape(&node);
        Ok(Expression::new(node, self.source.trim(), shape))
    }

    fn whole_expression(&mut self) -> Node {
        // HCL allows line breaks only inside brackets, and authors break long expressions.
        self.lead = "(".len();
        match parser::parse_expr(&format!("({}\n)", self.source)) {
            Ok(Hcl::Parenthesis(whole)) => self.node(whole.inner()),
            Ok(_) => self.reject(None, "the brackets do not pair up".to_owned()),
            Err(error) => self.reject_syntax(&error),
        }
    }

    fn whole_template(&mut self) -> Node {
        match parser::parse_template(self.source) {
            Ok(parsed) => self.template(parsed.iter()),
            Err(error) => self.reject_syntax(&error),
        }
    }

    fn reject_syntax(&mut self, error: &parser::Error) -> Node {
        let at = error.location().offset();
        let start = self
            .source
            .floor_char_boundary(at.saturating_sub(self.lead));
        let end = self.source.ceil_char_boundary(start + 1);
        let help = lookalike_help(&self.source[start..end]);
        self.reject(Some(at..at + 1), format!("{}{help}", error.message()))
    }

    /// What is known of a node, given the variables that are in scope now.
    pub(super) fn shape(&self, node: &Node) -> Shape {
        let known = |shape: Option<&Shape>| shape.cloned().unwrap_or_default();
        let common = |nodes: &[Node]| Shape::common(nodes.iter().map(|node| self.shape(node)));
        match node {
            Node::Fact(name) => known(self.names.facts.get(name)),
            Node::Local(name) => known(self.local(name)),
            Node::Name { name, field } => {
                let whole = known(self.names.bound.get(name));
                match field {
                    Some(field) => whole.field(field).unwrap_or_default(),
                    None => whole,
                }
            }
            Node::Index(whole, key) => match key.text() {
                Some(field) => self.shape(whole).field(field).unwrap_or_default(),
                None => self.shape(whole).item(),
            },
            Node::AsList(list) => self.shape(list).item().many(),
            Node::List(items) => common(items).many(),
            Node::If(it) => Shape::common([self.shape(&it.then), self.shape(&it.otherwise)]),
            Node::Call(call) if !call.spread => (call.function.shape)(common(&call.args)),
            Node::Defined(function, _) => function.shape.clone(),
            Node::For(comprehension) => comprehension.shape.clone(),
            _ => Shape::Any,
        }
    }

    pub(super) fn local(&self, wanted: &str) -> Option<&Shape> {
        let (_, shape) = self.locals.iter().rfind(|(name, _)| name == wanted)?;
        Some(shape)
    }

    /// Notes a mistake and returns a stand-in, so that the rest is still checked.
    pub(super) fn reject(&mut self, span: Option<Range<usize>>, message: String) -> Node {
        let inside = |offset: usize| offset.saturating_sub(self.lead).min(self.source.len());
        let span = span.unwrap_or(0..usize::MAX);
        let span = inside(span.start)..inside(span.end);
        self.errors.push(SyntaxError { span, message });
        Node::Literal(Value::NULL)
    }

    fn boxed(&mut self, hcl: &Hcl) -> Box<Node> {
        Box::new(self.node(hcl))
    }

    pub(super) fn node(&mut self, hcl: &Hcl) -> Node {
        match hcl {
            Hcl::Null(_) => Node::Literal(Value::NULL),
            Hcl::Bool(truth) => Node::Literal((*truth.value()).into()),
            Hcl::Number(number) => match hcl::number(number) {
                Some(number) => Node::Literal(number),
                None => self.reject(hcl.span(), "this number is too large".to_owned()),
            },
            Hcl::String(text) => string(text),
            Hcl::StringTemplate(template) => self.template(template.iter()),
            Hcl::HeredocTemplate(heredoc) => self.template(heredoc.template.iter()),
            Hcl::Array(items) => Node::List(items.iter().map(|item| self.node(item)).collect()),
            Hcl::Object(entries) => {
                let entry =
                    |(key, value): (_, &ObjectValue)| (self.key(key), self.node(value.expr()));
                Node::Map(entries.iter().map(entry).collect())
            }
            Hcl::Parenthesis(inner) => self.node(inner.inner()),
            Hcl::Variable(name) => self.variable(name, &[]),
            Hcl::Traversal(traversal) => match &traversal.expr {
                Hcl::Variable(name) => self.variable(name, &traversal.operators),
                start => {
                    let start = self.node(start);
                    self.traverse(start, &traversal.operators)
                }
            },
            Hcl::FuncCall(call) => self.call(call, hcl.span()),
            Hcl::UnaryOp(unary) => match unary.operator.value() {
                UnaryOperator::Not => Node::Not(self.boxed(&unary.expr)),
                UnaryOperator::Neg => {
                    let zero = Box::new(Node::Literal(0.into()));
                    Node::Binary(BinaryOperator::Minus, zero, self.boxed(&unary.expr))
                }
            },
            Hcl::BinaryOp(binary) => Node::Binary(
                *binary.operator.value(),
                self.boxed(&binary.lhs_expr),
                self.boxed(&binary.rhs_expr),
            ),
            Hcl::Conditional(choice) => Node::If(Box::new(If {
                condition: self.node(&choice.cond_expr),
                then: self.node(&choice.true_expr),
                otherwise: self.node(&choice.false_expr),
            })),
            Hcl::ForExpr(comprehension) => self.comprehension(comprehension),
        }
    }

    fn key(&mut self, key: &ObjectKey) -> Node {
        match key {
            ObjectKey::Ident(name) => string(name),
            ObjectKey::Expression(key) => self.node(key),
        }
    }

    fn call(&mut self, call: &FuncCall, span: Option<Range<usize>>) -> Node {
        let args: Vec<Node> = call.args.iter().map(|arg| self.node(arg)).collect();
        let parts = call.name.namespace.iter().chain([&call.name.name]);
        let name = &*join(parts.map(|part| part.as_str()), "::");
        let spread = call.args.expand_final();
        if let Some(defined) = self.names.functions.get(name) {
            if spread || args.len() != defined.params.len() {
                let wanted = count(defined.params.len(), "argument");
                let params = defined.params.join(", ");
                return self.reject(
                    span,
                    format!("`{name}({params})` takes {wanted}, and no `...`"),
                );
            }
            if defined.needs_build {
                self.require_build(name, span);
            }
            return Node::Defined(Arc::clone(defined), args);
        }
        let Some(function) = functions::find(name) else {
            let defined = self.names.functions.keys().map(String::as_str);
            let choices = suggest(
                name,
                defined.chain(functions::all().map(|function| function.name as &str)),
            );
            let span = span.map(|span| span.start..span.start + name.len());
            return self.reject(span, format!("unknown function `{name}`{choices}"));
        };
        if matches!(function.body, Built(_)) {
            self.require_build(name, span.clone());
        }
        if spread && matches!(function.body, Origin | Try | Can) {
            return self.reject(span, format!("`{name}` does not take `...`"));
        }
        if !spread && let Err(message) = function.check_count(args.len()) {
            return self.reject(span, message);
        }
        for ((arg, written), param) in args.iter().zip(&call.args).zip(function.each_param()) {
            if let Some(Err(message)) = arg.text().map(|text| param.check_literal(text)) {
                self.reject(written.span(), message);
            }
        }
        Node::Call(Call {
            function,
            args,
            spread,
        })
    }

    fn require_build(&mut self, function: &str, span: Option<Range<usize>>) {
        self.needs_build = true;
        if !self.names.has_build {
            self.reject(
                span,
                format!("`{function}` is for the checks of a lab that has a [build] table, or for a check that has run `apply`"),
            );
        }
    }

    /// Lowers a loop whose `body` sees its variables.
    pub(super) fn looping(
        &mut self,
        key: Option<&Decorated<Ident>>,
        value: &str,
        collection: Node,
        body: impl FnOnce(&mut Self, &mut For),
    ) -> Node {
        let outer = self.locals.len();
        let item = self.shape(&collection).item();
        let key_name = key.map(|key| key.as_str().to_owned());
        self.locals
            .extend(key_name.clone().map(|key| (key, Shape::Any)));
        self.locals.push((value.to_owned(), item));
        let mut lowered = For {
            key_name,
            value_name: value.to_owned(),
            collection,
            filter: None,
            key: None,
            value: Node::Literal(Value::NULL),
            grouped: false,
            shape: Shape::Any,
        };
        body(self, &mut lowered);
        let value = self.shape(&lowered.value);
        let item = if lowered.grouped { value.many() } else { value };
        lowered.shape = item.many();
        self.locals.truncate(outer);
        Node::For(Box::new(lowered))
    }

    fn comprehension(&mut self, hcl: &ForExpr) -> Node {
        let key = hcl.intro.key_var.as_ref();
        let collection = self.node(&hcl.intro.collection_expr);
        self.looping(key, &hcl.intro.value_var, collection, |this, each| {
            each.filter = hcl.cond.as_ref().map(|filter| this.node(&filter.expr));
            each.key = hcl.key_expr.as_ref().map(|key| this.node(key));
            each.value = this.node(&hcl.value_expr);
            each.grouped = hcl.grouping;
        })
    }
}

pub(super) fn string(text: &str) -> Node {
    Node::Literal(Value::from(text).lab_path_if(text.starts_with(LAB_PREFIX)))
}
