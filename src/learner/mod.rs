//! What somebody does with one piece of work: start it, grade it, ask for help, hand it in.

mod doctor;
mod labs;
pub mod locate;
mod pack;
mod progress;
mod requests;
mod services;
mod start;
mod steps;
mod teaching;
mod watch;
mod work;

pub use doctor::examine;
pub use labs::known_labs;
pub use pack::{pack, pack_into_git};
pub use progress::record::Progress;
pub use progress::reset::Reset;
pub use requests::{
    CheckPurpose, CheckRequest, LessonAnswer, LessonRequest, WhichWork, serve_as_worker,
};
pub use services::exports::{export_engine, export_providers};
pub use services::shell::open_shell;
pub use start::{start_lab, usual_folder};
pub use teaching::coach::lesson_of;
pub use teaching::lesson::{Lesson, finished};
pub use teaching::model_answer::{AskedStep, model_answer, write_model_answer};
pub use watch::screen::WatchView;
pub use watch::watcher::Watcher;
pub use work::{Work, current_lab};
