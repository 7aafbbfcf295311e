//! Where a value was read, so that a message can name the place.

use std::fmt;
use std::fmt::Display;
use std::sync::Arc;

use crate::base::shorten;

#[derive(Debug, Clone, PartialEq)]
pub struct Origin {
    source: Arc<str>,
    is_file: bool,
    /// The way from the whole source to this value. Empty for the whole.
    path: String,
    part: Option<OriginPart>,
    resource: Option<Arc<DeclaredResource>>,
}

/// The resource that a value is a part of.
#[derive(Debug, PartialEq)]
struct DeclaredResource {
    address: String,
    /// Where its block starts, if the file's syntax has lines.
    line: Option<usize>,
}

/// What a value is to the thing that its path leads to.
#[derive(Debug, Clone, PartialEq)]
enum OriginPart {
    /// Of the items in a list or a map.
    Count,
    /// Of a text.
    Length,
    /// Counted from 1.
    Line(usize),
    /// What is so of it if the value is true, and if it is false.
    Truth(Box<[String; 2]>),
}

impl Origin {
    pub fn file(name: impl Display) -> Self {
        Self {
            is_file: true,
            ..Self::described(name.to_string())
        }
    }

    /// A source that is no file, such as "the output of `plan`".
    pub fn described(source: impl Into<String>) -> Self {
        Self {
            source: source.into().into(),
            is_file: false,
            path: String::new(),
            part: None,
            resource: None,
        }
    }

    pub fn resource(address: &str, file: impl Display, line: Option<usize>) -> Self {
        let address = address.to_owned();
        Self {
            path: shorten(&address, 160),
            resource: Some(Arc::new(DeclaredResource { address, line })),
            ..Self::file(file)
        }
    }

    /// Of the resource that the value was read from.
    pub fn address(&self) -> Option<&str> {
        Some(&self.resource.as_ref()?.address)
    }

    pub fn line_of_block(&self) -> Option<usize> {
        self.resource.as_ref()?.line
    }

    /// As in `main.tf:12`.
    pub fn place(&self) -> String {
        match self.line_of_block() {
            Some(line) => format!("{}:{line}", self.source),
            None => self.source.to_string(),
        }
    }

    /// `None` if the source is no file.
    pub fn file_name(&self) -> Option<&str> {
        self.is_file.then_some(&self.source)
    }

    pub fn join(&self, key: &str) -> Self {
        let mut inner = self.clone();
        if !inner.path.is_empty() {
            inner.path.push('.');
        }
        inner.path += &shorten(key, 80);
        inner
    }

    /// A list that has no name was made by the check, so its positions mean nothing to a learner.
    pub fn item(&self, position: usize) -> Self {
        let mut inner = self.clone();
        if !inner.path.is_empty() {
            inner.path += &format!("[{position}]");
        }
        inner
    }

    /// The origin of this value's length.
    pub fn counted(&self, is_text: bool) -> Self {
        self.with(if is_text {
            OriginPart::Length
        } else {
            OriginPart::Count
        })
    }

    pub fn line(&self, number: usize) -> Self {
        self.with(OriginPart::Line(number))
    }

    /// The origin of a bool, with a sentence for each of its values.
    pub fn truth(&self, if_true: String, if_false: String) -> Self {
        self.with(OriginPart::Truth(Box::new([if_true, if_false])))
    }

    pub fn sentence_for(&self, truth: bool) -> Option<&str> {
        match &self.part {
            Some(OriginPart::Truth(sentences)) => Some(&sentences[usize::from(!truth)]),
            _ => None,
        }
    }

    fn with(&self, part: OriginPart) -> Self {
        Self {
            part: Some(part),
            ..self.clone()
        }
    }
}

impl Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let source = match self.path.as_str() {
            "" => self.place(),
            part => tr!("{part} in {source}", part, source = self.place()),
        };
        f.write_str(&match self.part {
            Some(OriginPart::Length) => tr!("the length of {source}", source),
            Some(OriginPart::Count) => tr!("the number of items in {source}", source),
            Some(OriginPart::Line(number)) => tr!("line {number} of {source}", number, source),
            Some(OriginPart::Truth(_)) | None => source,
        })
    }
}
