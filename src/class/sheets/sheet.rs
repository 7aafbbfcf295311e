//! A CSV or xlsx file as a spreadsheet or a person has saved it.
//!
//! The readers of these files fail with a text that continues a sentence which names the file.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::workbook;
use crate::base::{UsageError, decode, join, printable};
use crate::class::spelling::letters;

const LARGEST_MIB: u64 = 32;
/// How many rows may stand above the header.
const MOST_TITLE_ROWS: usize = 20;

pub struct Sheet {
    pub header: Vec<String>,
    /// Without empty rows, rules such as `---`, and repeats of the header.
    pub rows: Vec<SheetRow>,
}

#[derive(Clone)]
pub struct SheetRow {
    pub line: u64,
    /// Trimmed, and without the empty ones at the end.
    pub cells: Vec<String>,
}

pub fn read_file<T>(
    path: &Path,
    parse: impl Fn(&str) -> Result<T, String>,
) -> Result<T, UsageError> {
    let parsed = bytes_of(path).and_then(|bytes| parse_bytes(&bytes, parse));
    parsed.map_err(|cause| UsageError::new(printable(&format!("{} {cause}", path.display()))))
}

fn bytes_of(path: &Path) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    let most = LARGEST_MIB << 20;
    let read = File::open(path).and_then(|file| file.take(most + 1).read_to_end(&mut bytes));
    read.map_err(|error| format!("cannot be read: {error}"))?;
    if bytes.len() as u64 > most {
        return Err(format!("is larger than {LARGEST_MIB} MiB"));
    }
    Ok(bytes)
}

fn parse_bytes<T>(bytes: &[u8], parse: impl Fn(&str) -> Result<T, String>) -> Result<T, String> {
    let mut sheets = match bytes {
        [b'P', b'K', 3, 4, ..] => workbook::sheets(bytes)?,
        [0xd0, 0xcf, 0x11, 0xe0, ..] => {
            return Err(
                "is an xls file, or has a password. Save it as CSV, or as xlsx without one.".into(),
            );
        }
        _ => vec![(String::new(), decode(bytes))],
    };
    sheets.retain(|(_, text)| text.contains(char::is_alphanumeric));
    let mut parsed = Vec::from_iter(sheets.iter().map(|(name, text)| (name, parse(text))));
    if parsed.iter().any(|(_, it)| it.is_ok()) {
        parsed.retain(|(_, it)| it.is_ok());
        if parsed.len() > 1 {
            let names = join(parsed.iter().map(|(name, _)| name), ", ");
            return Err(format!(
                "has several sheets that could be meant: {names}. Save the right one by itself."
            ));
        }
    }
    parsed
        .into_iter()
        .next()
        .map_or(Err("is empty".into()), |(_, it)| it)
}

impl Sheet {
    /// `is_header` is asked about a row, together with the rows below it.
    pub fn find(text: &str, is_header: impl Fn(&SheetRow, &[SheetRow]) -> bool) -> Option<Self> {
        let with_separator = |separator: u8| {
            let mut rows = rows_of(text, separator);
            let mut places = 0..rows.len().min(MOST_TITLE_ROWS + 1);
            let place = places.find(|it| is_header(&rows[*it], &rows[it + 1..]))?;
            let header = rows.drain(..=place).next_back()?.cells;
            rows.retain(|row| row.cells != header);
            Some(Self { header, rows })
        };
        let sheets = [b'|', b'\t', b';', b',']
            .into_iter()
            .filter_map(with_separator);
        sheets.max_by_key(|sheet| sheet.header.len())
    }

    /// The first column that has one of these headings, which are written as `letters` gives them.
    pub fn column(&self, headings: &[&str]) -> Option<usize> {
        self.columns(headings).first().copied()
    }

    pub fn columns(&self, headings: &[&str]) -> Vec<usize> {
        let fits = |column: &usize| headings.contains(&letters(&self.header[*column]).as_str());
        (0..self.header.len()).filter(fits).collect()
    }

    /// A separator within a cell that has no quotes moves every later cell to the wrong column.
    pub fn require_even_rows(&self) -> Result<(), String> {
        match self
            .rows
            .iter()
            .find(|row| row.cells.len() > self.header.len())
        {
            Some(SheetRow { line, .. }) => Err(format!(
                "has more cells in line {line} than in its header. Put quotes around a cell that holds the separator."
            )),
            None => Ok(()),
        }
    }
}

impl SheetRow {
    /// Empty if there is no such column.
    pub fn get(&self, column: impl Into<Option<usize>>) -> &str {
        let cell = column.into().and_then(|column| self.cells.get(column));
        cell.map_or("", String::as_str)
    }

    pub fn has(&self, headings: &[&str]) -> bool {
        self.cells
            .iter()
            .any(|cell| headings.contains(&letters(cell).as_str()))
    }
}

fn rows_of(text: &str, separator: u8) -> Vec<SheetRow> {
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .trim(csv::Trim::All)
        .delimiter(separator)
        .from_reader(text.as_bytes());
    let row = |record: csv::StringRecord| {
        let mut cells = Vec::from_iter(record.iter().map(printable));
        cells.truncate(cells.iter().rposition(|cell| !cell.is_empty())? + 1);
        let line = record.position()?.line();
        let is_text = cells.iter().any(|it| it.contains(char::is_alphanumeric));
        is_text.then_some(SheetRow { line, cells })
    };
    // Reading rows of any length from a string cannot fail.
    reader.records().flatten().filter_map(row).collect()
}
