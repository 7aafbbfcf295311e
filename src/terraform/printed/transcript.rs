//! Turns saved terminal output, or `-json` output, into plain text.

use regex::regex;

use crate::base::{Fault, Result, decode, strip_colour};
use crate::files::{FileUse, Located, zipped};
use crate::value::{Origin, Value};

/// Reads a file that should hold what a command printed.
pub fn read(file: &Located<'_>) -> Result<Value> {
    let bytes = file.read_as(FileUse::Transcript)?;
    if bytes.starts_with(zipped::MAGIC) {
        let cause = tr!("is not text. It is a zip archive, which is what `plan -out` writes.");
        return Err(Fault::bad_file(&file.path, cause));
    }
    Ok(Value::from(clean(&decode(&bytes))).at(Origin::file(&file.path)))
}

pub fn clean(saved: &str) -> String {
    let log_line = regex!(r"^[0-9]{4}-[0-9]{2}-[0-9]{2}T[^ ]+ \[(TRACE|DEBUG|INFO|WARN|ERROR)\] ");
    let gutter = regex!(r"^\s*[╷│╵] ?");
    let mut prose = Prose::default();
    for line in strip_colour(saved).lines() {
        match json_message(line) {
            Some(message) => message.lines().for_each(|line| prose.add(line)),
            None if log_line.is_match(line) => {}
            None => prose.add(&gutter.replace(line, "")),
        }
    }
    prose.text.trim().to_owned()
}

/// What the engine would have printed in place of one line of `-json` output.
fn json_message(line: &str) -> Option<String> {
    if !line.starts_with('{') {
        return None;
    }
    let event: serde_json::Value = serde_json::from_str(line).ok()?;
    let mut message = event["@message"].as_str()?.to_owned();
    let diagnostic = &event["diagnostic"];
    if let Some(file) = diagnostic["range"]["filename"].as_str() {
        let line = &diagnostic["range"]["start"]["line"];
        message += &format!("\n  on {file} line {line}");
    }
    if let Some(detail) = diagnostic["detail"].as_str() {
        message += &format!("\n\n{detail}\n\n");
    }
    Some(message)
}

/// Undoes word wrap: a sentence that goes on in lower case was one line.
#[derive(Default)]
struct Prose {
    text: String,
    in_sentence: bool,
}

impl Prose {
    fn add(&mut self, line: &str) {
        let line = line.trim_end();
        let first_word = line.split(' ').next().unwrap_or_default();
        let is_prose = !first_word.is_empty() && !line.contains(" = ");
        let goes_on = is_prose
            && first_word.starts_with(|c: char| c.is_lowercase() || c == '"')
            && !first_word.ends_with(':');
        let is_wrapped = self.in_sentence && goes_on;
        self.text.push(if is_wrapped { ' ' } else { '\n' });
        self.text.push_str(line);
        let is_left_open = line.ends_with(|c: char| c.is_alphanumeric() || ",\"".contains(c));
        self.in_sentence = is_prose && line.contains(' ') && is_left_open;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colours_gutters_and_word_wrap_go() {
        let saved = "\x1b[31m╷\x1b[0m\n\x1b[31m│\x1b[0m \x1b[1mError: \x1b[0mNo luck\n│ \n\
                     │ Error message: resource\n│ temporarily unavailable\n│ Lock Info:\n│   ID: 1\n╵\n";
        assert_eq!(
            clean(saved),
            "Error: No luck\n\nError message: resource temporarily unavailable\nLock Info:\n  ID: 1"
        );
    }

    #[test]
    fn a_line_of_eighty_columns_is_not_glued_to_the_next() {
        let saved = format!("{}\nPlan: 1 to add.", "-".repeat(80));
        assert_eq!(clean(&saved), saved);
    }

    #[test]
    fn lists_and_outputs_keep_their_lines() {
        for saved in [
            "local_file.host[\"alpha\"]\nlocal_file.host[\"bravo\"]",
            "name = \"a\"\nsize = 2",
        ] {
            assert_eq!(clean(saved), saved);
        }
    }

    #[test]
    fn json_output_gives_its_messages_and_logs_go() {
        let saved = r#"2026-01-01T08:47:49.750Z [ERROR] noise
{"@message": "Error: Bad", "diagnostic": {"detail": "Why.", "range": {"filename": "a.tf", "start": {"line": 2}}}}
{"other": 1}"#;
        assert_eq!(
            clean(saved),
            "Error: Bad\n  on a.tf line 2\n\nWhy.\n\n{\"other\": 1}"
        );
    }
}
