//! Gives up the rights of the grader's user.

use rustix::process::{Gid, Uid};
use rustix::thread::{
    CapabilitySet, CapabilitySets, set_capabilities, set_no_new_privs, set_thread_groups,
    set_thread_res_gid, set_thread_res_uid,
};

use crate::sandbox::jail::launch::LaunchResult;

/// These calls are for one thread, which is all that a launcher has.
pub fn become_user(id: u32) -> LaunchResult {
    let (user, group) = (Uid::from_raw(id), Gid::from_raw(id));
    set_thread_groups(&[])?;
    set_thread_res_gid(group, group, group)?;
    set_thread_res_uid(user, user, user)?;
    drop_capabilities()
}

/// Neither root nor a setuid program gets them back on `exec`.
pub fn drop_capabilities() -> LaunchResult {
    set_no_new_privs(true)?;
    let none = CapabilitySets {
        effective: CapabilitySet::empty(),
        permitted: CapabilitySet::empty(),
        inheritable: CapabilitySet::empty(),
    };
    Ok(set_capabilities(None, none)?)
}
