//! Single keys from the terminal, without Enter.

use std::io::{IsTerminal, stdin};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use crossterm::event::{self, Event, KeyCode, KeyEvent, KeyModifiers};
use crossterm::terminal::{disable_raw_mode, enable_raw_mode};
use signal_hook::consts::{SIGINT, SIGQUIT, SIGTSTP};
use signal_hook::low_level::raise;

use crate::base::narrow;

pub struct Keyboard(Receiver<Event>);

impl Keyboard {
    /// There are keys only for a process in the foreground of a terminal.
    pub fn open() -> Option<Self> {
        let foreground = rustix::termios::tcgetpgrp(stdin());
        if !stdin().is_terminal() || foreground != Ok(rustix::process::getpgrp()) {
            return None;
        }
        // On a thread, because half an escape sequence blocks crossterm whatever its timeout.
        let (sender, receiver) = mpsc::channel();
        let forward = move || {
            while let Ok(event) = event::read()
                && sender.send(event).is_ok()
            {}
        };
        thread::Builder::new().spawn(forward).ok()?;
        Some(Self(receiver))
    }

    /// Waits this long, or until a key is pressed.
    pub fn key(&self, patience: Duration) -> Option<char> {
        // Raw only while waiting, so that Ctrl-C and line ends work as usual during a grading.
        let _ = enable_raw_mode();
        let event = self.0.recv_timeout(patience);
        let _ = disable_raw_mode();
        match event {
            Ok(event) => letter_of(event.as_key_press_event()?),
            Err(RecvTimeoutError::Timeout) => None,
            // The terminal is gone.
            Err(RecvTimeoutError::Disconnected) => Some('q'),
        }
    }
}

/// A full-width or capital letter counts as the plain one. A key that stands for a signal raises
/// it, since a terminal in raw mode does not.
fn letter_of(key: KeyEvent) -> Option<char> {
    let is_plain = (key.modifiers - KeyModifiers::SHIFT).is_empty();
    let signal = match (key.code, key.modifiers) {
        (KeyCode::Enter, _) | (KeyCode::Char('j'), KeyModifiers::CONTROL) => return Some('\n'),
        (KeyCode::Char(letter), _) if is_plain => return Some(narrow(letter).to_ascii_lowercase()),
        (KeyCode::Char('c'), KeyModifiers::CONTROL) => SIGINT,
        (KeyCode::Char('z'), KeyModifiers::CONTROL) => SIGTSTP,
        // A terminal sends the same byte for Ctrl-\ and Ctrl-4.
        (KeyCode::Char('4'), KeyModifiers::CONTROL) => SIGQUIT,
        _ => return None,
    };
    let _ = raise(signal);
    None
}
