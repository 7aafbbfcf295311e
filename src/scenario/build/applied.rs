//! What an apply in a copy has made: that of a build, or a check's own.

use iac_grader_stand_in::Profile;

use crate::base::{Fault, Result};
use crate::expr::Builder;
use crate::files::{Folder, RelPath, Tree};
use crate::scenario::context::Context;
use crate::scenario::scope::Scenario;
use crate::terraform::{Inventory, ModuleTree, default_state, state};

/// Also gives the profiles of the providers that were used.
pub fn take_stock(
    context: &Context<'_>,
    copy: &Folder,
    tree: &ModuleTree,
    state: &RelPath,
) -> Result<(Inventory, Vec<Profile>)> {
    let packs = context.packs()?;
    let profiles = tree.providers().into_iter().map(|it| packs.profile(&it));
    let profiles = profiles.collect::<Result<Vec<_>>>()?;
    let identifiers = profiles.iter().flat_map(|it| it.identifiers.clone());
    let identifiers = identifiers.chain(["id".to_owned()]).collect();
    let state = state::read(state, &copy.read(state)?, copy.limits())?;
    Ok((Inventory::of(&state, tree, &identifiers)?, profiles))
}

/// Once the check has run `apply`, its own state takes the place of the lab's build.
impl Builder for Scenario<'_> {
    fn root_module(&self) -> RelPath {
        match &self.applied {
            Some(applied) => applied.dir.clone(),
            None => self.context.root_module(),
        }
    }

    fn inventory(&self) -> Result<&Inventory> {
        let Some(applied) = &self.applied else {
            return self.context.inventory();
        };
        let read = || {
            let (copy, dir) = (self.folder(), &applied.dir);
            let tree = ModuleTree::of(copy, dir);
            Ok(take_stock(self.context, copy, &tree, &default_state(copy, dir)?)?.0)
        };
        applied
            .inventory
            .get_or_init(read)
            .as_ref()
            .map_err(Fault::clone)
    }
}
