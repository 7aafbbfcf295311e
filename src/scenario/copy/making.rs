//! How a scenario comes by a copy of its own, and gives it up.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use super::scratch::Scratch;
use super::surroundings::Surroundings;
use super::work;
use crate::base::{Result, lock};
use crate::files::clutter::SERVICE_FILES;
use crate::files::{Folder, Tree};
use crate::scenario::commands::{packed_services, servers};
use crate::scenario::scope::{CurrentFiles, Scenario};
use crate::terraform::Release;

impl Scenario<'_> {
    /// Copies the directory as it stands into an empty folder.
    pub fn export(&self, to: &Path) -> Result<Folder> {
        let work = work::export(self.folder(), to, None)?;
        if self.context.is_making_work {
            let home = self
                .copy()
                .map_or(to.join(SERVICE_FILES), Scratch::services);
            packed_services::add_to(&work, self.context.lab, &home)?;
        }
        Ok(work)
    }

    /// This scenario's own copy, made now if it has none.
    pub fn scratch(&mut self) -> Result<Arc<Scratch>> {
        if let CurrentFiles::Own(scratch) = &self.files {
            return Ok(Arc::clone(scratch));
        }
        let mut scratch = Scratch::empty(self.context)?;
        let large_folders = self.context.large_folders();
        let mut to_fill = BTreeSet::new();
        if let CurrentFiles::Inherited(earlier) = &self.files {
            to_fill.clone_from(&lock(&earlier.loans).returned);
            work::export(earlier.folder(), scratch.folder().root(), None)?;
            servers::copy_files(self.context, &earlier.services(), &scratch.services())?;
            scratch.leave_out(earlier.folder().left_out().clone(), earlier.folder());
            let is_for_this_engine = |it: &Arc<Surroundings>| {
                let own = self.engine.as_ref().map(|engine| &engine.release);
                own.is_none() || own == it.engine.as_ref()
            };
            if let Some(same) = earlier.surroundings.clone().filter(is_for_this_engine) {
                scratch.surround(same);
            }
        } else {
            if self.revision.is_none() {
                to_fill = large_folders.paths();
            }
            let left_out = work::copy_work(
                self.context,
                self.original(),
                scratch.folder(),
                &self.base,
                &to_fill,
            )?;
            scratch.leave_out(left_out, self.original());
            if self.copy_options.restores_services {
                packed_services::restore(self.context, &self.services, &scratch.services())?;
            }
        }
        if self.runs_commands && !self.context.is_making_work && scratch.surroundings.is_none() {
            let engine = || self.engine_to_adapt_to();
            let arranged = Surroundings::arrange(
                self.context,
                self.original(),
                scratch.folder(),
                &self.services,
                self.copy_options,
                engine,
            )?;
            scratch.surround(Arc::new(arranged));
        }
        // Last, so that nothing has to look through them.
        scratch.loans = large_folders
            .lend(&to_fill, self.original(), scratch.folder())?
            .into();
        let scratch = Arc::new(scratch);
        self.files = CurrentFiles::Own(Arc::clone(&scratch));
        Ok(scratch)
    }

    /// For a scenario that has finished. From now on, its copy is only read.
    pub fn retire(&mut self) -> Result<()> {
        let CurrentFiles::Own(scratch) = &self.files else {
            return Ok(());
        };
        let scratch = Arc::clone(scratch);
        self.files = CurrentFiles::Inherited(Arc::clone(&scratch));
        let large_folders = self.context.large_folders();
        large_folders.take_back(&mut lock(&scratch.loans), scratch.folder())
    }

    /// Installs one only if the check is sure to run it. A script might, and a missing folder fails
    /// the check even on a machine that has no engine.
    fn engine_to_adapt_to(&self) -> Result<Option<Release>> {
        let engine = if self.uses_engine && self.folder().is_dir(&self.base)? {
            Some(self.engine()?)
        } else {
            self.engine.clone().or(self.context.installed_engine().ok())
        };
        Ok(engine.map(|engine| engine.release))
    }
}
