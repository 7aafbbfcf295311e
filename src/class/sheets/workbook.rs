//! The sheets of an xlsx file, each as the CSV text that it would be saved as.

use std::collections::BTreeMap;
use std::error::Error;
use std::io::{self, Cursor, Read};

use calamine::{Data, Reader, SheetType, SheetVisible, Xlsx};
use zip::ZipArchive;

/// For all that the file holds, and for all the text that comes of it.
const LARGEST_MIB: u64 = 64;
const LAST_ROW: u32 = 1 << 20;

type Cells = BTreeMap<u32, BTreeMap<u32, String>>;

/// Those that can be seen, each with its name.
pub fn sheets(bytes: &[u8]) -> Result<Vec<(String, String)>, String> {
    read(bytes).map_err(|error| format!("cannot be read as xlsx: {error}. Save it as CSV."))
}

fn read(bytes: &[u8]) -> Result<Vec<(String, String)>, Box<dyn Error>> {
    let mut archive = ZipArchive::new(Cursor::new(bytes))?;
    let mut room = LARGEST_MIB << 20;
    for index in 0..archive.len() {
        let mut member = archive.by_index(index)?.take(room + 1);
        spend(&mut room, io::copy(&mut member, &mut io::sink())?)?;
    }
    let mut room = LARGEST_MIB << 20;
    let mut workbook = Xlsx::new(Cursor::new(bytes))?;
    let mut shown = workbook.sheets_metadata().to_vec();
    shown.retain(|it| it.visible == SheetVisible::Visible && it.typ == SheetType::WorkSheet);
    let mut sheets = Vec::new();
    for sheet in shown {
        // Cell by cell, since a range takes memory for the empty cells too.
        let mut reader = workbook.worksheet_cells_reader(&sheet.name)?;
        let mut cells = Cells::new();
        while let Some(cell) = reader.next_cell()? {
            let ((row, column), text) = (
                cell.get_position(),
                text_of(cell.get_value().clone().into()),
            );
            if !text.is_empty() && row < LAST_ROW {
                spend(&mut room, text.len() as u64 + u64::from(column))?;
                cells.entry(row).or_default().insert(column, text);
            }
        }
        sheets.push((sheet.name, as_csv(&cells)?));
    }
    Ok(sheets)
}

fn spend(room: &mut u64, bytes: u64) -> Result<(), String> {
    *room = room
        .checked_sub(bytes)
        .ok_or_else(|| format!("it holds more than {LARGEST_MIB} MiB"))?;
    Ok(())
}

fn text_of(value: Data) -> String {
    let Data::DateTime(time) = value else {
        return value.to_string();
    };
    let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
    match (hour, minute, second) {
        (0, 0, 0) => format!("{year}-{month:02}-{day:02}"),
        (_, _, 0) => format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}"),
        _ => format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}"),
    }
}

/// With the empty rows, so that a line has the number of its row.
fn as_csv(cells: &Cells) -> Result<String, Box<dyn Error>> {
    let mut table = csv::WriterBuilder::new()
        .flexible(true)
        .from_writer(Vec::new());
    let no_cells = BTreeMap::new();
    for row in 0..=cells.keys().last().copied().unwrap_or(0) {
        let row = cells.get(&row).unwrap_or(&no_cells);
        let columns = 0..=row.keys().last().copied().unwrap_or(0);
        table.write_record(columns.map(|it| row.get(&it).map_or("", String::as_str)))?;
    }
    Ok(String::from_utf8(table.into_inner()?)?)
}
