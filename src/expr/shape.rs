//! What is known of a value before any submission is read: the fields that it has.

use std::sync::Arc;

use crate::base::suggest;

#[derive(Clone, Default, PartialEq)]
pub enum Shape {
    #[default]
    Any,
    /// A map with exactly these keys.
    Record(Arc<Vec<(String, Shape)>>),
    /// A list, or a map with any keys, whose values all have one shape.
    Many(Arc<Shape>),
    /// A block of HCL. It holds further blocks, so no finite record spells it.
    Block,
}

impl Shape {
    pub fn record<S: ToString>(fields: impl IntoIterator<Item = S>) -> Self {
        let fields = fields.into_iter().map(|name| (name.to_string(), Self::Any));
        Self::Record(Arc::new(fields.collect()))
    }

    /// This record with one more field.
    pub fn with(mut self, name: &str, shape: Self) -> Self {
        if let Self::Record(fields) = &mut self {
            Arc::make_mut(fields).push((name.to_owned(), shape));
        }
        self
    }

    pub fn many(self) -> Self {
        Self::Many(Arc::new(self))
    }

    /// The shape of a value at an unknown key or index.
    pub fn item(&self) -> Self {
        match self {
            Self::Many(item) => Self::clone(item),
            _ => Self::Any,
        }
    }

    /// The error continues a sentence that names the value.
    pub fn field(&self, wanted: &str) -> Result<Self, String> {
        match self {
            Self::Any | Self::Many(_) => Ok(self.item()),
            Self::Block => Self::record(["type", "labels", "attrs", "file"])
                .with("blocks", Self::Block.many())
                .field(wanted),
            Self::Record(fields) => match fields.iter().find(|(name, _)| name == wanted) {
                Some((_, shape)) => Ok(shape.clone()),
                None => {
                    let choices = suggest(wanted, fields.iter().map(|(name, _)| name));
                    Err(format!("has no field `{wanted}`{choices}"))
                }
            },
        }
    }

    /// The shape of a value that may be any of these.
    pub fn common(shapes: impl IntoIterator<Item = Self>) -> Self {
        let shared = |a: Self, b: Self| if a == b { a } else { Self::Any };
        shapes.into_iter().reduce(shared).unwrap_or_default()
    }
}
