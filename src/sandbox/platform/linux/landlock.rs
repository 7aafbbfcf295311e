//! A jail that needs no namespaces: every path stays in view, and only the granted ones open.

use landlock::{
    ABI, Access, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr,
    RulesetStatus, Scope, path_beneath_rules,
};
use rustix::thread::{CapabilitySet, CapabilitySets, set_capabilities};

use crate::sandbox::command::Jail;
use crate::sandbox::facts::LandlockAbilities;
use crate::sandbox::launch::LaunchResult;

/// The first to control connections to sockets by path. Older kernels enforce the part that they know.
const NEWEST: ABI = ABI::V9;
const DEVICES: [&str; 5] = [
    "/dev/null",
    "/dev/zero",
    "/dev/full",
    "/dev/random",
    "/dev/urandom",
];

pub fn confine(jail: &Jail) -> LaunchResult {
    let read = AccessFs::Execute | AccessFs::ReadFile | AccessFs::ReadDir;
    let use_device = AccessFs::ReadFile | AccessFs::WriteFile;
    let everything = AccessFs::from_all(NEWEST);
    let status = Ruleset::default()
        .handle_access(everything)?
        .scope(Scope::from_all(NEWEST))?
        .create()?
        .add_rules(path_beneath_rules(&jail.readable, read))?
        .add_rules(path_beneath_rules(DEVICES, use_device))?
        .add_rules(path_beneath_rules(&jail.writable, everything))?
        .restrict_self()?;
    if status.ruleset == RulesetStatus::NotEnforced {
        return Err("this kernel or container does not allow Landlock".into());
    }
    // Landlock has just forbidden new privileges, so not even root gets these back on `exec`.
    let none = CapabilitySets {
        effective: CapabilitySet::empty(),
        permitted: CapabilitySet::empty(),
        inheritable: CapabilitySet::empty(),
    };
    Ok(set_capabilities(None, none)?)
}

pub fn landlock_abilities() -> LandlockAbilities {
    let strict = || Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
    LandlockAbilities {
        sockets_by_path: strict().handle_access(AccessFs::ResolveUnix).is_ok(),
        signals: strict().scope(Scope::Signal).is_ok(),
    }
}
