//! Text on its way in and out: decoding what people save, and making it fit to show.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use regex::regex;
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_stream_safe_quick};
use unicode_width::UnicodeWidthChar;

const EXCERPT_LINES: usize = 8;
const EXCERPT_WIDTH: usize = 240;

/// Text as somebody saved it, in whichever encoding, with `\n` line ends.
pub fn decode(bytes: &[u8]) -> String {
    let text = decode_from(None, bytes);
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    // Appending with `>>` can leave a byte order mark at the start of any line.
    text.replace('\u{feff}', "")
}

/// A file's name from an archive, where Windows writes it in its own code page. A name is too short
/// to tell which, so the detector is told to expect Japan's.
pub fn decode_name(bytes: &[u8]) -> String {
    decode_from(Some(b"jp"), bytes).into_owned()
}

fn decode_from<'b>(country: Option<&[u8]>, bytes: &'b [u8]) -> Cow<'b, str> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    // Not marked as the end, so that UTF-8 which is cut off inside a character is still UTF-8.
    detector.feed(bytes, false);
    let encoding = detector.guess(country, Utf8Detection::Allow);
    encoding.decode(bytes).0
}

/// For files that an engine or Git must read, neither of which takes UTF-16.
pub fn is_marked_utf16(bytes: &[u8]) -> bool {
    Encoding::for_bom(bytes).is_some_and(|(encoding, _)| encoding != UTF_8)
}

/// Removes terminal escape sequences, also in the spellings that a paste leaves behind.
pub fn strip_colour(text: &str) -> Cow<'_, str> {
    let escape = regex!(
        r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(\x07|\x1b\\)|\x1b\(B|(←|␛|\^\[)\[[0-9;]*m"
    );
    escape.replace_all(text, "")
}

/// Makes a submission's text harmless to print: no escapes, controls, direction overrides, or
/// characters that XML forbids.
pub fn printable(text: &str) -> String {
    let harmful = |c: char| match c {
        '\n' | '\t' => false,
        '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}' => true,
        _ => c.is_control(),
    };
    strip_colour(text).replace(harmful, "\u{fffd}")
}

/// Breaks up what GitHub's runner would take for a command in a log: `::` at the start of a line, however far
/// it is indented, and `##[` anywhere.
pub fn defuse(text: &str) -> String {
    let command = regex!(r"(?m)^((?:[^\S\n]|\x1b\[[0-9;]*m)*)::");
    command.replace_all(text, "$1: :").replace("##[", "## [")
}

/// At most `limit` characters, with an ellipsis where some were cut.
pub fn shorten(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// In Unicode's composed form (NFC), as the engines hold every text. Like them, it breaks up a run of
/// more than 30 combining marks.
pub fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || is_nfc_stream_safe_quick(text.chars()) == IsNormalized::Yes {
        return text.into();
    }
    text.stream_safe().nfc().collect()
}

/// In lower case, with plain characters for full-width ones, and single spaces.
pub fn folded(text: &str) -> String {
    let plain = String::from_iter(text.nfkc()).to_lowercase();
    join(plain.split_whitespace(), " ")
}

/// Whether a character takes two columns, as those of Japanese do.
pub fn is_wide(character: char) -> bool {
    character.width() == Some(2)
}

pub fn join(parts: impl IntoIterator<Item: ToString>, separator: &str) -> String {
    let parts: Vec<String> = parts.into_iter().map(|part| part.to_string()).collect();
    parts.join(separator)
}

/// A learner's names or paths, fit to stand in a sentence however many and however odd they are.
pub fn short_list(names: impl IntoIterator<Item: ToString>) -> String {
    printable(&shorten(&join(names, ", "), 400))
}

/// The first few lines that are not blank, and how many were cut.
pub fn excerpt(text: &str) -> Option<String> {
    let mut lines = text.lines().filter(|line| !line.trim().is_empty());
    let mut shown = Vec::new();
    for line in lines.by_ref().take(EXCERPT_LINES) {
        shown.push(shorten(line.trim_end(), EXCERPT_WIDTH));
    }
    match lines.count() {
        0 => {}
        1 => shown.push(tr!("… (1 more line cut)")),
        cut => shown.push(tr!("… ({cut} more lines cut)", cut)),
    }
    (!shown.is_empty()).then(|| shown.join("\n"))
}

/// Text as one word of a shell command.
pub fn shell_word(text: &str) -> String {
    let quoted = shlex::Quoter::new().allow_nul(true).quote(text);
    quoted.unwrap_or_default().into_owned()
}

/// After the first word of a command, `=` needs no quotes.
pub fn shell_argument(word: &str) -> String {
    let without_signs = word.replace('=', "-");
    match shell_word(&without_signs) == without_signs {
        true => word.to_owned(),
        false => shell_word(word),
    }
}

/// "1 line", "2 lines". It is English, so it is for messages to authors.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Whether a name or a version is safe in a path and on an installer's command line.
pub fn is_plain(word: &str) -> bool {
    regex!("^[A-Za-z0-9][A-Za-z0-9._-]*$").is_match(word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn saved_text_reads_the_same_in_every_encoding() {
        let text = "\u{feff}Hélène, Françoise\r\n";
        let little: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
        for bytes in [
            text.as_bytes(),
            &little,
            &big,
            b"H\xe9l\xe8ne, Fran\xe7oise\r",
        ] {
            assert_eq!(decode(bytes), "Hélène, Françoise\n");
        }
        let japanese = "# 状態のメモ\nserial＝１\n";
        assert_eq!(decode(&encoding_rs::SHIFT_JIS.encode(japanese).0), japanese);
        assert_eq!(decode_name(b"\x95\x5c.txt"), "表.txt");
    }

    #[test]
    fn printable_text_cannot_drive_a_terminal() {
        assert_eq!(
            printable("\x1b[2Ja\x1b]0;title\x07b\0\r\u{202e}"),
            "ab\u{fffd}\u{fffd}\u{fffd}"
        );
    }

    #[test]
    fn an_excerpt_says_when_it_was_cut() {
        assert!(
            excerpt(&"line\n\n".repeat(11))
                .unwrap()
                .ends_with("line\n… (3 more lines cut)")
        );
        assert!(excerpt(&"é".repeat(500)).unwrap().ends_with("é…"));
        assert_eq!(excerpt(" \n"), None);
    }
}
