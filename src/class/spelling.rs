//! Compares names and numbers as people and spreadsheets write them.

use regex::regex;
use unicode_normalization::UnicodeNormalization;

use crate::base::{folded, printable};

/// A file's name may have 255 bytes.
const NAME_BYTES: usize = 200;

/// A platform or a typist may drop the accents of Latin letters. The marks of kana make other words.
fn unaccented(text: &str) -> String {
    let plain = folded(text)
        .nfd()
        .filter(|it| !('\u{300}'..='\u{36f}').contains(it))
        .nfc()
        .collect();
    let others = [
        ('ø', "o"),
        ('ł', "l"),
        ('đ', "d"),
        ('ı', "i"),
        ('ß', "ss"),
        ('æ', "ae"),
        ('œ', "oe"),
    ];
    others
        .into_iter()
        .fold(plain, |text: String, (letter, plain)| {
            text.replace(letter, plain)
        })
}

/// Only the letters and digits, which is how a name reads in a file's name.
pub fn letters(text: &str) -> String {
    unaccented(text).replace(|c: char| !c.is_alphanumeric(), "")
}

/// Sorted, so that "Sato, Hana" and "hana-sato" have the same.
pub fn words(text: &str) -> Vec<String> {
    let text = unaccented(text);
    let words = text.split(|c: char| !c.is_alphanumeric());
    let mut words = Vec::from_iter(words.filter(|it| !it.is_empty()).map(str::to_owned));
    words.sort();
    words
}

/// Whether two spellings can be one person's name. An empty one can be anybody's.
pub fn names_agree(a: &str, b: &str) -> bool {
    let theirs = words(b);
    let is_shared = |word: &String| word.contains(char::is_alphabetic) && theirs.contains(word);
    let (short_a, short_b) = (letters(a), letters(b));
    short_a.contains(&short_b) || short_b.contains(&short_a) || words(a).iter().any(is_shared)
}

/// Every number that a cell can mean: none for a text, and two for `1,000` or `1.000`.
pub fn readings(cell: &str) -> Vec<f64> {
    let text = folded(cell).replace(['\'', '’'], " ");
    let with_point = regex!(r"^([0-9]*|[1-9][0-9]{0,2}([, ][0-9]{3})+)(\.[0-9]*)?$");
    let with_comma = regex!(r"^([0-9]*|[1-9][0-9]{0,2}([. ][0-9]{3})+)(,[0-9]*)?$");
    let with_exponent = regex!(r"^[0-9]([.,][0-9]+)?e[+-][0-9]{1,2}$");
    let text = text.trim();
    let spellings = [
        with_exponent.is_match(text).then(|| text.replace(',', ".")),
        with_point
            .is_match(text)
            .then(|| text.replace([',', ' '], "")),
        with_comma
            .is_match(text)
            .then(|| text.replace(['.', ' '], "").replace(',', ".")),
    ];
    let mut numbers = Vec::from_iter(spellings.iter().flatten().flat_map(|it| it.parse::<f64>()));
    numbers.retain(|number| number.is_finite());
    numbers.dedup();
    numbers
}

/// With at most two decimals, and a dot.
pub fn decimal(number: f64) -> String {
    // Adding zero turns -0 into 0.
    ((number * 100.0).round() / 100.0 + 0.0).to_string()
}

/// Free text that a spreadsheet will not take for a formula. A lone `-` is Moodle's word for nothing.
pub fn inert(text: &str) -> String {
    let is_formula = text != "-" && text.starts_with(['=', '+', '-', '@', '\t', '\r']);
    format!("{}{text}", if is_formula { "'" } else { "" })
}

/// Fit for a file's name and a spreadsheet's cell. A long name keeps its end, which has the id.
pub fn harmless(name: &str) -> String {
    // Windows and GitHub's artifacts refuse most of these.
    let name = printable(name).replace(|c| "/\\\n\t\"<>|*?:".contains(c), "_");
    let name = name[name.ceil_char_boundary(name.len().saturating_sub(NAME_BYTES))..].trim();
    // These would start a formula, or a hidden file.
    let is_risky = name.is_empty() || name.starts_with(['=', '+', '-', '@', '.']);
    format!("{}{name}", if is_risky { "_" } else { "" })
}

/// Takes off what `inert` has put on.
pub fn as_typed(cell: &str) -> &str {
    cell.strip_prefix('\'')
        .filter(|rest| inert(rest) == cell)
        .unwrap_or(cell)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_has_two_readings_only_where_its_separator_is_in_doubt() {
        for (cell, numbers) in [
            ("1,000.00", &[1000.0][..]),
            ("1.000,00", &[1000.0]),
            ("1\u{202f}000,5", &[1000.5]),
            ("1'000", &[1000.0]),
            ("１０．５", &[10.5]),
            ("100.00000", &[100.0]),
            ("0,125", &[0.125]),
            ("1,000", &[1000.0, 1.0]),
            ("1.500", &[1.5, 1500.0]),
            ("1,25E+03", &[1250.0]),
            ("1,0,0", &[]),
            ("EX", &[]),
            ("inf", &[]),
            ("", &[]),
        ] {
            assert_eq!(readings(cell), numbers, "{cell}");
        }
    }
}
