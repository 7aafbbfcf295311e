//! Values from Rust's types, and from values of another type.

use std::sync::Arc;

use super::data::{Data, Type, Value};
use super::number::Number;
use crate::base::{Result, composed};

impl Value {
    /// `None` for infinity and NaN, which no value holds.
    pub fn finite(number: f64) -> Option<Self> {
        Number::parse(&number.to_string()).map(Self::from)
    }

    /// As the engines convert a function's argument: between text, numbers and bools.
    pub fn converted(&self, wanted: Type) -> Result<Self> {
        let converted = match (wanted, &self.data) {
            (Type::String, Data::Bool(_) | Data::Number(_)) => Some(self.text()?.into()),
            (Type::Number, Data::String(text)) => Number::parse(text).map(Self::from),
            (Type::Bool, Data::String(text)) => match &**text {
                "true" | "1" => Some(true.into()),
                "false" | "0" => Some(false.into()),
                _ => None,
            },
            _ => None,
        };
        match converted {
            Some(converted) => Ok(converted.derived_from(self)),
            None => self.require(wanted).map(|()| self.clone()),
        }
    }
}

impl From<bool> for Value {
    fn from(truth: bool) -> Self {
        Self::new(Data::Bool(truth))
    }
}

impl From<usize> for Value {
    fn from(number: usize) -> Self {
        Number::from(number as i64).into()
    }
}

impl From<i32> for Value {
    fn from(number: i32) -> Self {
        Number::from(i64::from(number)).into()
    }
}

impl From<Number> for Value {
    fn from(number: Number) -> Self {
        Self::new(Data::Number(number))
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::new(Data::String(composed(text).into()))
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

impl<T: Into<Self>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::NULL, Into::into)
    }
}

impl<T: Into<Self>> FromIterator<T> for Value {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let items = items.into_iter().map(Into::into).collect();
        Self::new(Data::List(Arc::new(items)))
    }
}
