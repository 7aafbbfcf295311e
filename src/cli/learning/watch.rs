//! `watch`: grades the current step whenever the work changes, and moves on when it passes.

use std::path::PathBuf;

use clap::Args;

use super::keyboard::Keyboard;
use crate::base::{CommandError, Result, interrupt};
use crate::cli::exit::Exit;
use crate::cli::options::SettingsArgs;
use crate::cli::output::{Spinner, clear_screen, new_page, to_stdout};
use crate::grade::Status;
use crate::learner::{WatchView, Watcher, WhichWork};

#[derive(Args)]
pub struct WatchArgs {
    /// The directory to watch [default: the lab's folder that you are in, or its workdir]
    path: Option<PathBuf>,
    #[command(flatten)]
    options: SettingsArgs,
}

impl WatchArgs {
    pub fn run(self) -> Result<Exit, CommandError> {
        let work = WhichWork::new(self.options.overrides(), self.path);
        let mut watcher = Watcher::new(work, &Spinner::new())?;
        let keyboard = Keyboard::open();
        let mut on_screen = String::new();
        loop {
            interrupt::check()?;
            watcher.look(&Spinner::new())?;
            let mut page = new_page();
            watcher.show(&mut page, keyboard.is_some());
            let screen = page.finish();
            if screen != on_screen && !screen.trim().is_empty() {
                clear_screen();
                to_stdout(&screen)?;
                on_screen = screen;
            }
            if watcher.status() == Status::Passed {
                return Ok(Exit::Passed);
            }
            let Some(keyboard) = &keyboard else {
                std::thread::sleep(watcher.pause);
                continue;
            };
            match keyboard.key(watcher.pause) {
                Some('q') => return Ok(watcher.status().into()),
                Some('h') => watcher.give_hint(&Spinner::new())?,
                Some('n') => watcher.turn(1),
                Some('p') => watcher.turn(-1),
                Some('l') => watcher.toggle(WatchView::List),
                Some('t') => watcher.toggle(WatchView::Lesson),
                Some('r' | '\n') => watcher.start_over(),
                _ => {}
            }
        }
    }
}
