//! Tests of the `iac-grader` binary, with real engines. They are one program, so that each engine does
//! the lab once for all of them.
#![expect(
    clippy::unwrap_used,
    clippy::panic,
    reason = "helpers may fail as the tests that call them do"
)]

mod archives;
mod as_submitted;
mod as_written;
mod bad_input;
mod build;
mod class;
mod collect;
#[cfg(not(portable))]
mod confinement;
mod console;
mod course;
mod definitions;
mod differential;
mod docs;
mod downloads;
mod drafts;
mod example_course;
mod faults;
mod feedback;
mod gradebooks;
mod hand_in;
mod hidden;
mod hints;
mod history;
mod iac_state;
mod integrations;
mod labs;
mod language;
mod learner;
mod limits;
mod lint;
mod marking;
mod memory;
mod micromamba;
mod module_mirror;
mod other_engines;
mod own_files;
mod parsers;
mod platforms;
mod points;
mod portability;
#[cfg(portable)]
mod portable;
mod publish;
mod released;
mod released_stores;
mod reports;
mod reset;
mod rewrites;
#[cfg(not(portable))]
mod sandbox;
mod sealing;
mod secrets;
#[cfg(not(portable))]
mod services;
mod setup;
#[cfg(not(portable))]
mod shell;
mod source;
mod stand_in;
mod support;
mod surroundings;
mod teaching;
mod term;
mod terminal;
mod trace;
mod usage;
mod variants;
mod verify;
mod workbench;
mod workers;
