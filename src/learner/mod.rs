//! What somebody does with one piece of work: start it, grade it, ask for help, hand it in.

mod checkpoint;
mod coach;
mod contents;
mod doctor;
mod exports;
mod fingerprint;
mod labs;
mod lesson;
pub mod locate;
mod model_answer;
mod pack;
mod private_home;
mod progress;
mod requests;
mod reset;
mod service_store;
mod shell;
mod start;
mod steps;
mod watch;
mod watch_screen;
mod work;

pub use coach::lesson_of;
pub use doctor::examine;
pub use exports::{export_engine, export_providers};
pub use labs::known_labs;
pub use lesson::{Lesson, finished};
pub use model_answer::{AskedStep, model_answer, write_model_answer};
pub use pack::{pack, pack_into_git};
pub use progress::Progress;
pub use requests::{
    CheckPurpose, CheckRequest, LessonAnswer, LessonRequest, WhichWork, serve_as_worker,
};
pub use reset::Reset;
pub use shell::open_shell;
pub use start::{start_lab, usual_folder};
pub use watch::Watcher;
pub use watch_screen::WatchView;
pub use work::{Work, current_lab};
