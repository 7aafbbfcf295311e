//! Finds out whether the grading machine got in a command's way. A failure after that is no verdict.

use std::time::Duration;

use libc::{SIGHUP, SIGINT, SIGKILL, SIGTERM, SIGXCPU};
use regex::regex;

use crate::sandbox::machine::{LEAST_ROOM, complaint};
use crate::sandbox::{Ending, ExceededLimit, machine};
use crate::scenario::commands::job::Job;
use crate::terraform::output;

/// A longer one can upset a timer of the engine's or the lab's.
const LONGEST_HARMLESS_DELAY: Duration = Duration::from_secs(15);

/// What happened to this command, if anything did.
pub fn of(job: &Job) -> Option<String> {
    let process = job.process();
    let ending = process.ending().unwrap_or(Ending::Killed);
    // The grader measured these itself, so the command really was a flood.
    if matches!(ending, Ending::Exceeded(limit) if limit != ExceededLimit::Time) {
        return None;
    }
    // The time limit has made up for any delay.
    if process.lost() > LONGEST_HARMLESS_DELAY && !job.has_timed_out() {
        return Some(complaint::held_up());
    }
    let text = job.text();
    // A script can swallow its errors, and an engine cannot. Go's own failures exit with 2 as well.
    let has_succeeded =
        matches!(ending, Ending::Exited(0 | 2)) && !output::ran_out_of_memory(&text);
    if has_succeeded && !job.runs_scripts() {
        return None;
    }
    lacked_room(job, &text)
        .or_else(|| could_not_run_script(job, &text))
        .or_else(|| met_operator_s_limit(job, &text))
        .or_else(|| was_killed(ending, &text))
}

fn lacked_room(job: &Job, text: &str) -> Option<String> {
    let room = job.process().least_room();
    // With more room than the command may use, what it has filled is the sandbox's own /tmp.
    let was_refused = regex!(r"(?i)no\sspace\sleft|\bENOSPC\b").is_match(text)
        && room < job.limits().total_size.bytes();
    let is_over_quota = regex!(r"(?i)quota\sexceeded|\bEDQUOT\b").is_match(text);
    (room < LEAST_ROOM || was_refused || is_over_quota).then(complaint::full_disk)
}

fn could_not_run_script(job: &Job, text: &str) -> Option<String> {
    let may_have_tried = job.runs_scripts() || regex!(r"(?i)permission\sdenied").is_match(text);
    (may_have_tried && machine::is_noexec(job.site().scratch.outer_dir())).then(complaint::noexec)
}

fn met_operator_s_limit(job: &Job, text: &str) -> Option<String> {
    // The user's other programs count too, so even a high limit can be met.
    let could_not_fork = regex!(
        r"(?i)(cannot|can't)\sfork|fork[^\n]*temporarily\sunavailable|spawn[^\n]*EAGAIN|pthread_create"
    );
    let is_out_of_tasks = could_not_fork
        .is_match(text)
        .then_some(machine::TASK_LIMITS);
    let name = machine::low_limit(job.limits()).or(is_out_of_tasks)?;
    Some(complaint::low_limit(name))
}

fn was_killed(ending: Ending, text: &str) -> Option<String> {
    let is_from_outside = |signal| [SIGHUP, SIGINT, SIGKILL, SIGTERM, SIGXCPU].contains(&signal);
    // As a shell and an engine tell of a child of theirs.
    let lost_a_child = regex!(
        r"(?m)^(Killed|Terminated)$|: +[0-9]+ Killed\b|signal:\s(killed|terminated)|exit\sstatus\s(137|143)\b"
    );
    (ending.signal().is_some_and(is_from_outside) || lost_a_child.is_match(text))
        .then(complaint::killed)
}
