//! A jail that needs no namespaces: every path stays in view, and only the granted ones open.

use landlock::{
    ABI, Access, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr,
    RulesetStatus, Scope, path_beneath_rules,
};

use crate::sandbox::facts::LandlockReach;
use crate::sandbox::jail::command::Jail;
use crate::sandbox::jail::launch::LaunchResult;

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
        .add_rules(path_beneath_rules(&jail.connectable, AccessFs::ResolveUnix))?
        .restrict_self()?;
    if status.ruleset == RulesetStatus::NotEnforced {
        return Err("this kernel or container does not allow Landlock".into());
    }
    Ok(())
}

pub fn landlock_reach() -> LandlockReach {
    let strict = || Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
    let sockets = strict().handle_access(AccessFs::ResolveUnix);
    if sockets
        .and_then(|it| it.scope(Scope::from_all(NEWEST)))
        .is_ok()
    {
        LandlockReach::FilesSocketsAndSignals
    } else if strict().handle_access(AccessFs::ReadFile).is_ok() {
        LandlockReach::Files
    } else {
        LandlockReach::Nothing
    }
}
