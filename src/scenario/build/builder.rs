//! A grading's build, as its expressions and its report ask for it.

use super::drawing::Drawing;
use super::outcome::Built;
use super::reading::Reading;
use super::search;
use crate::base::Result;
use crate::expr::Builder;
use crate::files::RelPath;
use crate::lab::Build;
use crate::scenario::context::Context;
use crate::terraform::Inventory;

impl Context<'_> {
    /// The same grading begun anew, with the work read in this way.
    pub fn reading_as(&self, reading: Reading) -> Self {
        let mut other = self.anew();
        other.build.reading = reading.into();
        other
    }

    /// The same grading begun anew, where asking for anything that a guess may have decided is an `error`.
    /// `None` if nothing was guessed.
    pub fn without_guesses(&self) -> Option<Self> {
        let inventory = self.built_so_far()?.certain.clone()?;
        let mut other = self.reading_as(self.reading().clone());
        other.build.built = Ok(Built {
            inventory,
            ..Built::default()
        })
        .into();
        Some(other)
    }

    pub fn drawing(&self) -> Option<Drawing> {
        self.built_so_far()?.drawing.clone()
    }

    fn built_so_far(&self) -> Option<&Built> {
        self.build.built.get()?.as_ref().ok()
    }

    fn with_settings<T>(&self, then: impl FnOnce(&Build) -> T) -> T {
        then(self.lab.build.as_ref().unwrap_or(&Build::default()))
    }

    fn reading(&self) -> &Reading {
        let likeliest =
            || self.with_settings(|build| Reading::all(self.submission, build).swap_remove(0));
        self.build.reading.get_or_init(likeliest)
    }
}

impl Builder for Context<'_> {
    fn root_module(&self) -> RelPath {
        self.reading().root.clone()
    }

    fn inventory(&self) -> Result<&Inventory> {
        let build = || self.with_settings(|build| search::build(self, build, self.reading()));
        let built = self.build.built.get_or_init(build).as_ref();
        Ok(&built.map_err(Clone::clone)?.inventory)
    }
}
