//! Which providers the stand-in plays for a command, and from which packs.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::base::{Fault, OrGraderFault, Result, join};
use crate::files::{Folder, RelPath};
use crate::sandbox::Isolation;
use crate::scenario::context::Context;
use crate::scenario::copy::scratch::Scratch;
use crate::scenario::notes::ProviderInUse;
use crate::settings::namespace_and_name;
use crate::stand_in::{Casting, StandIn, pins_in};
use crate::terraform::{Constraint, ModuleTree, config};

/// Beside the files of the services, whose names cannot have a tilde.
pub const CLOUD: &str = "~stand-in";

/// The stand-in of one command.
#[derive(Clone)]
pub struct Playing {
    pub stand_in: Arc<StandIn>,
    /// The providers that the work uses and the stand-in plays.
    pub roles: Vec<PlayedRole>,
}

#[derive(Clone)]
pub struct PlayedRole {
    pub provider: String,
    pub version: String,
    /// Whether another pack is yet to be tried.
    pub has_next: bool,
    pub is_conclusive: bool,
    /// The constraints of the command's own configuration.
    pins: Vec<String>,
}

/// A scenario's stand-ins.
#[derive(Default)]
pub struct Players {
    /// How many packs of each provider have refused the work.
    refusals: BTreeMap<String, usize>,
    running: Vec<Arc<StandIn>>,
}

impl Players {
    /// For a scenario that goes on in another copy.
    pub fn branch(&self) -> Self {
        Self {
            refusals: self.refusals.clone(),
            running: Vec::new(),
        }
    }

    /// `None` if the command needs no stand-in. `original` has the lock files.
    pub fn for_command(
        &mut self,
        context: &Context<'_>,
        original: &Folder,
        scratch: &Scratch,
        dir: &RelPath,
    ) -> Result<Option<Playing>> {
        let (lab, packs) = (context.lab, context.packs()?);
        let mut known = lab
            .played
            .iter()
            .chain(&lab.providers)
            .chain(&scratch.surroundings().providers);
        if !known.any(|it| packs.has(it)) {
            return Ok(None);
        }
        let mut roles = Vec::new();
        let is_configuration = config::files(scratch.folder(), dir).is_ok_and(|it| !it.is_empty());
        for (provider, pins) in pins_in(scratch.folder(), dir, original) {
            if !packs.has(&provider) {
                continue;
            }
            if !needs_network(context, &provider, scratch, dir)?
                && context.toolchain.has_real(&provider)?
            {
                let pins = context.toolchain.host.pins();
                let version = pins
                    .iter()
                    .filter(|it| it.name == provider)
                    .map(|it| it.version)
                    .collect();
                context.note_provider(ProviderInUse {
                    name: provider,
                    version,
                    stand_in: false,
                });
                continue;
            }
            let Casting {
                versions,
                is_conclusive,
            } = Casting::of(packs, &provider, &pins)?;
            let place = self
                .refusals
                .get(&provider)
                .map_or(0, |it| (versions.len() - 1).min(*it));
            let has_next = place + 1 < versions.len();
            roles.push(PlayedRole {
                version: versions[place].clone(),
                provider,
                has_next,
                is_conclusive,
                pins: if is_configuration { pins } else { Vec::new() },
            });
        }
        // A script may come to use any of the others.
        let mut cast = whole_cast(context)?;
        cast.extend(
            roles
                .iter()
                .map(|it| (it.provider.clone(), Some(it.version.clone()))),
        );
        if cast.is_empty() {
            return Ok(None);
        }
        let stand_in = match self.running.iter().find(|it| it.cast == cast) {
            Some(running) => Arc::clone(running),
            None => Arc::clone(
                self.running
                    .push_mut(Arc::new(start(context, cast, scratch)?)),
            ),
        };
        Ok(Some(Playing { stand_in, roles }))
    }

    /// Turns to the next pack of each provider that a refusal is about. Returns whether there was any.
    pub fn recast(&mut self, playing: &Playing, refusal: &str) -> bool {
        let mut roles = playing.roles_behind(refusal);
        roles.retain(|it| it.has_next);
        for role in &roles {
            *self.refusals.entry(role.provider.clone()).or_default() += 1;
        }
        !roles.is_empty()
    }
}

impl Playing {
    /// A real `init` refuses constraints that no release meets, but it does not ask that of an attached provider.
    pub fn require_pins_to_agree(&self) -> Result<()> {
        match self
            .roles
            .iter()
            .find(|it| Constraint::exclude_each_other(&it.pins))
        {
            None => Ok(()),
            Some(role) => Err(Fault::wrong(tr!(
                "No release of the provider {provider} meets all of these constraints, so `init` fails: {pins}",
                provider = role.provider,
                pins = join(&role.pins, ", ")
            ))),
        }
    }

    /// Those whose names a refusal has, or all if it has none.
    pub fn roles_behind(&self, refusal: &str) -> Vec<&PlayedRole> {
        let is_named = |it: &&PlayedRole| {
            refusal.contains(&format!("{}_", namespace_and_name(&it.provider).1))
        };
        match Vec::from_iter(self.roles.iter().filter(is_named)) {
            named if named.is_empty() => self.roles.iter().collect(),
            named => named,
        }
    }
}

/// Whether an optional provider would fail on the configuration in `dir` for want of a network.
fn needs_network(
    context: &Context<'_>,
    provider: &str,
    scratch: &Scratch,
    dir: &RelPath,
) -> Result<bool> {
    let settings = context.settings();
    if settings.providers.contains_key(provider)
        || !settings.optional_providers.contains_key(provider)
    {
        return Ok(false);
    }
    let (types, tree) = (
        context.packs()?.profile(provider)?.needs_network,
        ModuleTree::of(scratch.folder(), dir),
    );
    let mut data_sources = tree.modules.iter().flat_map(|it| it.config.of_kind("data"));
    Ok(data_sources.any(|it| types.iter().any(|kind| kind == it.label())))
}

/// Every provider that has a pack, and no real one to go before it.
pub fn whole_cast(context: &Context<'_>) -> Result<BTreeMap<String, Option<String>>> {
    let installed = context.toolchain.host.providers()?;
    let is_real = |name: &str| {
        installed.contains_key(name) || context.settings().providers.contains_key(name)
    };
    let played = context.packs()?.providers().filter(|it| !is_real(it));
    Ok(played.map(|it| (it.clone(), None)).collect())
}

fn start(
    context: &Context<'_>,
    cast: BTreeMap<String, Option<String>>,
    scratch: &Scratch,
) -> Result<StandIn> {
    let sandbox = &context.toolchain.sandbox;
    let binary =
        sandbox.within_reach(std::env::current_exe().could_not("find the grader's binary")?)?;
    let (isolation, work) = (sandbox.isolation()?, scratch.folder().root());
    let command = context
        .command(&isolation, &binary, "/".as_ref())
        .reading(&binary);
    let mut command = match isolation {
        // There, letting it read would change the modes of the copy's files.
        Isolation::User => command.writing(work),
        _ => command.reading(work),
    };
    command.user = Arc::clone(&scratch.user);
    StandIn::start(
        command,
        context.packs()?,
        cast,
        work,
        &scratch.services().join(CLOUD),
    )
}
