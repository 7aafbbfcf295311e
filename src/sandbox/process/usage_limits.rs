//! The limits that the kernel can only enforce on one process or file, checked on the whole.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use super::ending::ExceededLimit;
use super::members::SessionMember;
use crate::base::Limits;

pub fn inspect(
    members: &[SessionMember],
    writable: &[PathBuf],
    limits: &Limits,
) -> Option<ExceededLimit> {
    if members.len() > limits.processes {
        return Some(ExceededLimit::Processes);
    }
    let memory: u64 = members.iter().map(|member| member.resident).sum();
    if memory > limits.memory.bytes() {
        return Some(ExceededLimit::Memory);
    }
    is_overgrown(writable, limits).then_some(ExceededLimit::Disk)
}

/// The copy may fill the limits by itself, so a command gets as much again.
fn is_overgrown(folders: &[PathBuf], limits: &Limits) -> bool {
    let mut pending = Vec::from_iter(folders.iter().map(|folder| (folder.clone(), 0)));
    let mut count = 0;
    let mut bytes = 0;
    while let Some((folder, depth)) = pending.pop() {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let Ok(metadata) = entry.metadata() else {
                continue;
            };
            count += 1;
            // A sparse file takes less room than its length.
            bytes += metadata.blocks().saturating_mul(512).min(metadata.len());
            let is_too_large = bytes / 2 > limits.total_size.bytes();
            if is_too_large || count / 2 > limits.file_count || depth / 2 > limits.depth + 8 {
                return true;
            }
            if metadata.is_dir() {
                pending.push((entry.path(), depth + 1));
            }
        }
    }
    false
}
