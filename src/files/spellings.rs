//! The names that one file's name may stand for.
//!
//! A zip from Windows does not say which code page its names are in, and many are valid in several.
//! macOS may store a letter and its accent apart. So a name that a lab asks for also finds a file whose
//! name has the very same bytes in another reading.

use encoding_rs::{BIG5, EUC_JP, EUC_KR, GBK, IBM866, SHIFT_JIS, WINDOWS_1252};
use oem_cp::code_table::{
    DECODING_TABLE_CP437, DECODING_TABLE_CP850, DECODING_TABLE_CP852, ENCODING_TABLE_CP437,
};
use oem_cp::{decode_string_complete_table, encode_string_checked};

use super::path::RelPath;
use super::tree::Tree;
use crate::base::composed;

/// How to read the names of one zip file that are not UTF-8.
#[derive(Clone, Copy)]
pub enum CodePage {
    /// CP932.
    Japanese,
    /// CP437, which the format lays down.
    Standard,
}

impl CodePage {
    /// One program wrote them all, so it is Japan's only if each is valid in that.
    pub fn of(names: impl IntoIterator<Item: AsRef<[u8]>>) -> Self {
        let is_exact = |name: &[u8]| *SHIFT_JIS.encode(&Self::Japanese.decode(name)).0 == *name;
        let fits = |name: &[u8]| str::from_utf8(name).is_ok() || is_exact(name);
        match names.into_iter().all(|name| fits(name.as_ref())) {
            true => Self::Japanese,
            false => Self::Standard,
        }
    }

    pub fn decode(self, name: &[u8]) -> String {
        match (str::from_utf8(name), self) {
            (Ok(name), _) => name.to_owned(),
            (_, Self::Japanese) => SHIFT_JIS.decode_without_bom_handling(name).0.into_owned(),
            (_, Self::Standard) => decode_string_complete_table(name, &DECODING_TABLE_CP437),
        }
    }
}

/// A name in its composed form, and then as it would read in other code pages.
fn readings(name: &str) -> Vec<String> {
    let mut all = vec![composed(name).into_owned()];
    if name.is_ascii() {
        return all;
    }
    let (japanese, _, is_other) = SHIFT_JIS.encode(name);
    let japanese = (!is_other).then(|| japanese.into_owned());
    for bytes in japanese
        .into_iter()
        .chain(encode_string_checked(name, &ENCODING_TABLE_CP437))
    {
        let western = [
            &DECODING_TABLE_CP437,
            &DECODING_TABLE_CP850,
            &DECODING_TABLE_CP852,
        ];
        all.extend(western.map(|table| decode_string_complete_table(&bytes, table)));
        for page in [SHIFT_JIS, EUC_JP, GBK, EUC_KR, BIG5, IBM866, WINDOWS_1252] {
            let text = page.decode_without_bom_handling_and_without_replacement(&bytes);
            all.extend(text.map(String::from));
        }
    }
    all
}

/// The path as `tree` spells it. A step stays as it is unless it is missing, and just one name stands for it.
pub fn as_stored(tree: &dyn Tree, path: RelPath) -> RelPath {
    if path.to_string().is_ascii() || !matches!(tree.kind(&path), Ok(None)) {
        return path;
    }
    let folder = as_stored(tree, path.parent());
    let mut entries = tree.list(&folder).unwrap_or_default();
    entries.retain(|entry| {
        readings(entry.path.name())
            .iter()
            .any(|it| it == path.name())
    });
    match &entries[..] {
        [only] => only.path.clone(),
        _ => folder.join(path.name()).unwrap_or(path),
    }
}
