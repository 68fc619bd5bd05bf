//! Tables of test data, from CSV as spreadsheets save it, or from JSON.

use crate::base::text::{count, quoted, read_file};
use crate::base::{Error, Result};
use serde_json::{Map, Value};
use std::path::Path;

const LARGEST_FILE_MB: u64 = 10;
const MOST_CELLS: usize = 500_000;
const SEPARATORS: [u8; 4] = *b",;\t|";

pub type Row = Map<String, Value>;

/// A column's name as scripts write it: `First Name` is `first_name`.
pub fn column_name(header: &str) -> String {
    crate::screen::fold::fold(header).replace([' ', '-'], "_")
}

/// `name` is what the script called the file.
pub fn load(file: &Path, name: &str) -> Result<Vec<Row>> {
    let ending = file.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let rows = match ending.as_str() {
        "json" => from_json(&read_file(file, LARGEST_FILE_MB)?),
        "xlsx" | "xls" | "numbers" | "ods" => {
            Err(Error::usage("is a spreadsheet").hint("Save it as CSV UTF-8, and name that file."))
        }
        _ => from_csv(&read_file(file, LARGEST_FILE_MB)?),
    };
    // A loop over no rows would test nothing, and pass.
    let rows = rows.and_then(|rows| if rows.is_empty() { Err(Error::usage("has no rows of data")) } else { Ok(rows) });
    rows.map_err(|error| Error { message: format!("{name} {}", error.message), ..error })
}

fn from_json(text: &str) -> Result<Vec<Row>> {
    let shape = "It must be a list of objects, such as [{\"email\": \"ada@example.com\"}].";
    let rows: Vec<Row> =
        serde_json::from_str(text).map_err(|cause| Error::usage(format!("cannot be read: {cause}")).hint(shape))?;
    Ok(rows.into_iter().map(|row| row.into_iter().map(|(key, value)| (column_name(&key), value)).collect()).collect())
}

/// A line's number and its cells.
type Line = (u64, Vec<String>);

fn lines(text: &str, separator: u8) -> impl Iterator<Item = Line> {
    let reader =
        csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(separator).from_reader(text.as_bytes());
    let line = |record: csv::StringRecord| {
        (record.position().map_or(0, csv::Position::line), record.iter().map(cell).collect::<Vec<_>>())
    };
    reader.into_records().flatten().map(line).filter(|(_, cells)| filled(cells) > 0)
}

fn cell(written: &str) -> String {
    let text = written.trim();
    // `="0123"` is how a spreadsheet is told to keep zeros, and a quote after `, ` is not seen as one by CSV.
    let quoted = text.strip_prefix("=\"").or(text.strip_prefix('"').filter(|_| written.starts_with(' ')));
    quoted.and_then(|text| text.strip_suffix('"')).unwrap_or(text).replace("\r\n", "\n")
}

fn filled(cells: &[String]) -> usize {
    cells.iter().filter(|cell| !cell.is_empty()).count()
}

/// The one that splits the most lines into the same number of cells.
fn separator(text: &str) -> u8 {
    let score = |separator: &u8| {
        let widths: Vec<usize> = lines(text, *separator).take(200).map(|(_, cells)| cells.len()).collect();
        let agreeing = |width: &usize| widths.iter().filter(|other| *other == width).count();
        // A comma in one value of a single column does not make a table of two.
        let tables = widths.iter().filter(|width| **width > 1 && (agreeing(width) > 1 || widths.len() == 1));
        tables.map(|width| (2 * agreeing(width) as isize - widths.len() as isize, *width)).max()
    };
    SEPARATORS.into_iter().rev().max_by_key(score).unwrap_or(b',')
}

fn from_csv(text: &str) -> Result<Vec<Row>> {
    let stated = text.strip_prefix("sep=").and_then(|rest| rest.bytes().next());
    let all: Vec<Line> =
        lines(text, stated.unwrap_or_else(|| separator(text))).skip(usize::from(stated.is_some())).collect();
    if all.iter().map(|(_, cells)| cells.len()).sum::<usize>() > MOST_CELLS {
        return Err(Error::usage(format!("has more than the limit of {MOST_CELLS} cells")));
    }
    // A title has one cell, where a header has several.
    let start = all
        .iter()
        .take(20)
        .position(|(_, cells)| filled(cells) > 1)
        .filter(|start| start + 1 < all.len() || *start == 0)
        .unwrap_or(0);
    let Some(((header_line, header), data)) = all[start..].split_first() else { return Ok(Vec::new()) };
    let names: Vec<String> = header.iter().map(|name| column_name(name)).collect();
    let mut seen = std::collections::HashSet::new();
    if let Some(twice) = names.iter().find(|name| !name.is_empty() && !seen.insert(*name)) {
        return Err(Error::usage(format!("has two columns called {} in line {header_line}", quoted(twice)))
            .hint("Rename one of them."));
    }
    let width = names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
    let row = |(line, cells): &Line| {
        let is_nameless =
            |(index, cell): (usize, &String)| !cell.is_empty() && names.get(index).is_none_or(String::is_empty);
        if cells.len() < width || cells.iter().enumerate().any(is_nameless) {
            return Err(Error::usage(format!("has {} in line {line}, for the {} named in line {header_line}", count(cells.len(), "cell"), count(filled(header), "column")))
                .hint("Give every column a name, put quotes around a value with a comma in it, and remove notes above or below the table."));
        }
        Ok(names
            .iter()
            .zip(cells)
            .filter(|(name, _)| !name.is_empty())
            .map(|(name, cell)| (name.clone(), cell.as_str().into()))
            .collect())
    };
    data.iter().map(row).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn a_table_as_spreadsheets_save_it_gives_the_same_rows() {
        let clean = from_csv("full_name,pin\nAda,0123\n\"Li, Bo\",007\n").unwrap();
        assert_eq!(
            Value::from(clean.clone()),
            serde_json::json!([{"full_name": "Ada", "pin": "0123"}, {"full_name": "Li, Bo", "pin": "007"}])
        );
        for saved in [
            "Full Name;PIN\r\nAda;0123\r\n;\r\n\r\nLi, Bo;007\r\n",
            "Test users, March;\n\nfull_name;pin\nAda;0123\nLi, Bo;007",
            "sep=|\nfull_name|pin\nAda|=\"0123\"\nLi, Bo|007",
            "Users\n\tfull_name\tpin\t\n\t Ada \t0123\t\n\tLi, Bo\t007\t\n",
        ] {
            assert_eq!(from_csv(saved).unwrap(), clean, "{saved}");
        }
    }

    #[test]
    fn a_line_that_does_not_fit_is_named() {
        assert!(from_csv("name,pin\nAda,1\nLi, Bo,2\n").unwrap_err().message.contains("3 cells in line 3"));
        assert!(from_csv("name,pin\nAda,1\nTotal: 1\n").unwrap_err().message.contains("1 cell in line 3"));
        assert!(from_csv("name\nAda\nLi, Bo\n").unwrap_err().message.contains("2 cells in line 3"));
        assert!(from_csv("name,Name\na,b\n").unwrap_err().message.contains("two columns called \"name\""));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn what_a_csv_writer_wrote_comes_back(cells in prop::collection::vec(["[a0中][a ,;\t|\"\n]{0,6}[z9]"; 3], 1..6), separator in prop::sample::select(&SEPARATORS)) {
            let mut writer = csv::WriterBuilder::new().delimiter(separator).from_writer(Vec::new());
            writer.write_record(["a", "b", "c"]).unwrap();
            cells.iter().for_each(|row| writer.write_record(row).unwrap());
            let rows = from_csv(&String::from_utf8(writer.into_inner().unwrap()).unwrap()).unwrap();
            let read: Vec<Vec<_>> = rows.iter().map(|row| row.values().map(|cell| cell.as_str().unwrap()).collect()).collect();
            prop_assert_eq!(read, cells);
        }
    }
}
