//! A list or CSV, with a person in each row.

use anyhow::{Context, bail};

use super::cells::{self, address_in};
use crate::parse::{html, line_file};
use crate::{Address, Label};

/// What may stand between cells. Of two that as many lines have, the later is the one.
const SEPARATORS: [char; 4] = [',', '|', ';', '\t'];
const NAME_TITLES: [&str; 5] = ["name", "full name", "author", "title", "blog"];
const FEED_TITLES: [&str; 5] = ["feed", "feed url", "rss", "rss feed", "xmlurl"];

/// Which columns hold more than the address, by the row of titles.
#[derive(Default)]
struct Columns {
    name: Option<usize>,
    feed: Option<usize>,
    has_handles: bool,
    has_titles: bool,
}

impl Columns {
    fn titled(row: &[String]) -> Self {
        let column = |title: &&str| row.iter().position(|cell| cell.eq_ignore_ascii_case(title));
        Self {
            name: NAME_TITLES.iter().find_map(column),
            feed: FEED_TITLES.iter().find_map(column),
            has_handles: column(&"Account address").is_some(),
            has_titles: row.len() > 1,
        }
    }

    /// `None` if the row names nobody.
    fn person(&self, row: &[String]) -> anyhow::Result<Option<(Address, Label)>> {
        // A blog's name may be a domain.
        let mut unnamed = row.to_vec();
        if let Some(name) = self.name.and_then(|column| unnamed.get_mut(column)) {
            name.clear();
        }
        let found = match cells::find_person(&unnamed, self.has_handles)? {
            None => cells::find_person(row, self.has_handles)?,
            found => found,
        };
        let Some(found) = found else {
            return Ok(None);
        };
        let cell = |column: Option<usize>| row.get(column?).filter(|cell| !cell.is_empty());
        let is_pair = row.len() == 2 && !self.has_titles && !cells::is_flag(&row[1]);
        let other_of_two = is_pair.then(|| 1 - found.column);
        let name = cell(self.name.or(other_of_two))
            .filter(|name| name.contains(char::is_alphabetic) && address_in(name).is_none());
        let label = Label {
            name: name
                .map(|name| html::collapse_whitespace(name))
                .or(found.name),
            feed: cell(self.feed).and_then(|feed| address_in(feed)),
        };
        Ok(Some((found.url, label)))
    }
}

pub(super) fn read(text: &str) -> anyhow::Result<Vec<(Address, Label)>> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .comment(Some(b'#'))
        .delimiter(separator(&text) as u8)
        .from_reader(text.as_bytes());

    let mut people = Vec::new();
    let mut columns = Columns::default();
    let mut record = csv::StringRecord::new();
    while reader.read_record(&mut record)? {
        let start = record.position().expect("a record that was read has one");
        let source = &text[start.byte() as usize..reader.position().byte() as usize];
        let is_skipped = |line: &&str| line.is_empty() || line.starts_with('#');
        let skipped = source.lines().take_while(is_skipped).count();
        let line = start.line() as usize + skipped;
        let quotes: usize = source
            .lines()
            .skip(skipped)
            .map(|line| line.matches('"').count())
            .sum();
        if quotes % 2 == 1 && record.iter().any(|cell| cell.trim().contains('\n')) {
            bail!("line {line}: a quotation mark is never closed");
        }

        let row = cells_of(&record, source);
        // A list that was pasted from Markdown may keep its fence.
        if row.first().is_none_or(|cell| cell.starts_with("```")) {
            continue;
        }
        match columns
            .person(&row)
            .with_context(|| format!("line {line}"))?
        {
            Some(person) => people.push(person),
            None if people.is_empty() => columns = Columns::titled(&row),
            None => bail!(
                "line {line}: {:?} has no web address; start a comment or a heading with #",
                row.join(", ")
            ),
        }
    }
    Ok(people)
}

fn separator(text: &str) -> char {
    let lines: Vec<&str> = text
        .lines()
        .map(|line| line_file::without_comment(line).trim_matches(' '))
        .collect();
    let lines_with =
        |&separator: &char| lines.iter().filter(|line| line.contains(separator)).count();
    let commonest = SEPARATORS.into_iter().max_by_key(lines_with);
    // One URL with a semicolon in it does not make a list CSV.
    let said = lines.iter().filter(|line| !line.is_empty()).count();
    commonest
        .filter(|separator| 3 * lines_with(separator) > said)
        .unwrap_or(',')
}

/// Without quotes, a comment, or empty cells at the end.
fn cells_of(record: &csv::StringRecord, source: &str) -> Vec<String> {
    let mut row = Vec::new();
    for cell in record {
        let said = line_file::without_comment(cell);
        // A name or a note may hold a `#`, as in `Bo #2`.
        let starts_comment = said.len() < cell.len()
            && !source.contains(&format!("\"{cell}\""))
            && ((row.is_empty() && said.trim().is_empty())
                || line_file::words(said).any(|word| address_in(word).is_some())
                || cell.trim_start().starts_with("# "));
        let cell = if starts_comment { said } else { cell };
        // Quotes within a name are part of it.
        let is_one_word = !cell.trim().contains(' ');
        row.push(
            if is_one_word {
                line_file::bare(cell)
            } else {
                cell.trim()
            }
            .to_owned(),
        );
        if starts_comment {
            break;
        }
    }
    while row.pop_if(|cell| cell.is_empty()).is_some() {}
    row
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each person as `site=name`.
    fn people(text: &str) -> String {
        let show = |(url, label): &(Address, Label)| {
            format!(
                "{}={}",
                url.short(),
                label.name.as_deref().unwrap_or_default()
            )
        };
        match read(text) {
            Ok(people) => people.iter().map(show).collect::<Vec<_>>().join(" "),
            Err(error) => format!("{error:#}"),
        }
    }

    #[test]
    fn the_same_people_are_read_however_they_were_saved() {
        for text in [
            "https://ada.example/,Ada\r\nbo.example,Bo",
            "My friends\n\nNo.;Name;Mail;Site\n1.5;Ada;a@mail.example;ada.example\n2;Bo;;bo.example;\n;;",
            "# Friends, \"close\nAda\thttps://ada.example\n\"Bo\"\t<bo.example>",
            "ada.example Ada\n- Bo: https://bo.example # met, twice",
            "homepage,name,note\nada.example,Ada,\"Bees\n# and wax\"\nbo.example,Bo,",
        ] {
            assert_eq!(people(text), "ada.example=Ada bo.example=Bo", "{text}");
        }
        assert_eq!(
            people("Name,URL\n\"Bo #2\",bo.example\nCy #3,cy.example\nold.example,dee.example"),
            "bo.example=Bo #2 cy.example=Cy #3 dee.example="
        );
        assert_eq!(people("J.R.Lind,ada.example"), "ada.example=J.R.Lind");
        for text in [
            "@bo@social.example",
            "bo@social.example,true",
            "Account address,Languages\nbo@social.example,en,x",
        ] {
            assert_eq!(people(text), "social.example/@bo=", "{text}");
        }
    }

    #[test]
    fn a_row_that_would_be_lost_is_named() {
        for (text, problem) in [
            (
                "ada.example\n\n# Old\nBo,bo@mail.example",
                "line 4: \"Bo, bo@mail.example\" has no",
            ),
            (
                "htps://ada.example\nbo.example",
                "line 1: \"htps://ada.example\" is not",
            ),
            (
                "ada.example bo.example\ncy.example",
                "line 1: \"ada.example bo.example\" holds several",
            ),
            (
                "ada.example,\"Ada\nbo.example,Bo",
                "line 1: a quotation mark",
            ),
        ] {
            assert!(people(text).starts_with(problem), "{}", people(text));
        }
    }
}
