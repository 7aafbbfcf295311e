//! Reports go to standard output, and progress and warnings to standard error.

use std::io;
use std::io::{ErrorKind, IsTerminal, Write};
use std::sync::{Mutex, Once};
use std::time::Duration;

use crossterm::cursor::MoveTo;
use crossterm::terminal::{Clear, ClearType};
use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};

use crate::base::{Event, Listener, OrGraderFault, Result, defuse, lock};
use crate::render::page::Page;

const WARNING: anstyle::Style = anstyle::AnsiColor::Yellow.on_default().bold();

/// The terminal's columns, up to what is easy to read. A pipe gets the same text everywhere.
pub fn width() -> usize {
    match crossterm::terminal::window_size() {
        Ok(size) if io::stdout().is_terminal() && size.columns > 0 => size.columns.min(100).into(),
        _ => 100,
    }
}

pub fn clear_screen() {
    let is_dumb = std::env::var("TERM").is_ok_and(|term| term == "dumb");
    // Not through `to_stdout`, which drops all escape codes under `NO_COLOR`.
    if io::stdout().is_terminal() && !is_dumb {
        let _ = crossterm::execute!(io::stdout(), MoveTo(0, 0), Clear(ClearType::All));
    }
}

/// Drops colour codes in a pipe and under `NO_COLOR`. A reader that has left, such as `head`, is no fault.
pub fn to_stdout(text: &str) -> Result<()> {
    let mut stdout = anstream::stdout().lock();
    match stdout
        .write_all(text.as_bytes())
        .and_then(|()| stdout.flush())
    {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(error).could_not("print the report")
        }
        _ => Ok(()),
    }
}

/// As wide as the terminal.
pub fn new_page() -> Page {
    Page::new(width())
}

pub fn print(page: Page) -> Result<()> {
    to_stdout(&page.finish())
}

pub fn to_stderr(text: &str) {
    let _ = writeln!(anstream::stderr(), "{}", defuse(text));
}

pub fn warn(warning: &str) {
    to_stderr(&format!(
        "{WARNING}{}{WARNING:#} {warning}",
        tr!("warning:")
    ));
}

/// One line that shows what is running. It is drawn only on a terminal and only once a task has
/// started. Dropping it leaves no trace.
pub struct Spinner {
    screen: MultiProgress,
    bar: ProgressBar,
    /// A second line, while there is one.
    download: Mutex<Option<ProgressBar>>,
    running: Mutex<Vec<String>>,
    ticking: Once,
}

impl Spinner {
    pub fn new() -> Self {
        Self::drawn_as("{spinner} {prefix}{wide_msg}")
    }

    /// For work that takes minutes.
    pub fn with_bar() -> Self {
        Self::drawn_as("{bar:24} {prefix}{eta} left  {wide_msg}")
    }

    fn drawn_as(template: &str) -> Self {
        let screen = MultiProgress::new();
        Self {
            bar: screen.add(styled_bar(template)),
            screen,
            download: Mutex::default(),
            running: Mutex::default(),
            ticking: Once::new(),
        }
    }

    fn draw(&self, running: &[String]) {
        if !self.bar.is_hidden() {
            let tick = Duration::from_millis(80);
            self.ticking.call_once(|| self.bar.enable_steady_tick(tick));
        }
        self.bar.set_prefix(match self.bar.length() {
            Some(total @ 1..) => format!("{}/{total}  ", self.bar.position()),
            _ => String::new(),
        });
        self.bar.set_message(running.join(", "));
    }

    pub fn clear(&self) {
        self.bar.finish_and_clear();
    }
}

fn styled_bar(template: &str) -> ProgressBar {
    let bar = ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
    if let Ok(style) = ProgressStyle::with_template(template) {
        bar.set_style(style);
    }
    bar
}

impl Listener for Spinner {
    fn hear(&self, event: Event) {
        let mut running = lock(&self.running);
        match event {
            Event::Note(note) => self.bar.suspend(|| to_stderr(&note)),
            Event::Warning(warning) => self.bar.suspend(|| warn(&warning)),
            Event::ChoseLab(_) => {}
            Event::Downloaded(None) => *lock(&self.download) = None,
            Event::Downloaded(Some((done, total))) => {
                let new = || {
                    self.screen
                        .add(styled_bar("{bar:24} {bytes} / {total_bytes}"))
                };
                lock(&self.download).get_or_insert_with(new).update(|bar| {
                    bar.set_len(total);
                    bar.set_pos(done);
                });
            }
            Event::ExpectTasks(count) => {
                self.bar.set_length(count as u64);
                self.bar.set_position(0);
            }
            Event::Started(task) => {
                running.push(task);
                self.draw(&running);
            }
            Event::Finished(task) => {
                running.retain(|other| *other != task);
                self.bar.inc(1);
                self.draw(&running);
            }
        }
    }
}
