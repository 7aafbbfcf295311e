//! The key with which a course's learners seal their secrets, and its staff open them. It is one of age's post-quantum keys, since a Git history lasts.

use std::fmt;
use std::path::Path;

use age::pq::{Identity, Recipient};
use age::secrecy::ExposeSecret;

use crate::base::{UsageError, decode, read_given};

/// The private half, which lies beside the course's settings.
pub const KEY_FILE: &str = "course.key";

#[derive(Clone, Default)]
pub struct CourseKey {
    pub public: Option<Recipient>,
    /// A course that has changed its key keeps the old one too.
    private: Vec<Identity>,
}

impl CourseKey {
    /// A new key: its public half, and the text of its file.
    pub fn generate() -> (String, String) {
        let private = Identity::generate();
        let public = private.to_public().to_string();
        let text = format!("{}\n", private.to_string().expose_secret());
        (public, text)
    }

    pub(super) fn read_private(&mut self, file: &Path) -> Result<(), UsageError> {
        self.take_private(&decode(&read_given(file)?), file.display())
    }

    /// No message quotes the text, since it is secret.
    pub(super) fn take_private(
        &mut self,
        text: &str,
        name: impl fmt::Display,
    ) -> Result<(), UsageError> {
        self.private = text.split_whitespace().flat_map(str::parse).collect();
        if self.private.is_empty() {
            return Err(UsageError::new(format!(
                "{name} holds no private key, which is a line that starts with AGE-SECRET-KEY-PQ-1"
            )));
        }
        Ok(())
    }

    /// `None` if the course has no key.
    pub fn seal(&self, bytes: &[u8]) -> Option<Vec<u8>> {
        age::encrypt(self.public.as_ref()?, bytes).ok()
    }

    /// `None` if it is for another key, or has been changed.
    pub fn open(&self, sealed: &[u8]) -> Option<Vec<u8>> {
        self.private
            .iter()
            .find_map(|key| age::decrypt(key, sealed).ok())
    }
}

impl fmt::Debug for CourseKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.public.fmt(f)
    }
}
