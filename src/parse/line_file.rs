//! Files that people type: lists with one entry on each line.

use crate::parse::html::decode;

/// The lines that say something, each with its number, trimmed and without its `#` comment.
pub(crate) fn lines(bytes: &[u8]) -> Vec<(usize, String)> {
    let text = decode(bytes, None).replace("\r\n", "\n");
    let mut lines = Vec::new();
    for (number, line) in (1..).zip(text.split(['\n', '\r'])) {
        let entry = without_comment(line).trim_matches(is_blank);
        if !entry.is_empty() {
            lines.push((number, entry.to_owned()));
        }
    }
    lines
}

/// A comment starts at a `#` that starts a word. One inside a word is a URL's fragment.
pub(crate) fn without_comment(line: &str) -> &str {
    for (offset, _) in line.match_indices('#') {
        let before = &line[..offset];
        if before.is_empty() || before.ends_with(char::is_whitespace) {
            return before;
        }
    }
    line
}

/// White space, and what editors leave unseen: a byte order mark, a zero-width space, and the
/// end-of-file mark of DOS.
fn is_blank(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{feff}' | '\u{200b}' | '\u{1a}')
}

/// The words of a line, without the quotes and separators that a spreadsheet puts around cells.
pub(crate) fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split_whitespace()
        .map(bare)
        .filter(|word| !word.is_empty())
}

/// A word or a cell, without the blanks, quotes and separators around it.
pub(crate) fn bare(text: &str) -> &str {
    text.trim_matches(|c| is_blank(c) || "\"'“”‘’<>,;".contains(c))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_and_blank_lines_go_but_fragments_stay() {
        let file = "# Friends\r\n\r\nada.example/#me # Ada\rbo.example\u{200b}\n";
        let expected = [(3, "ada.example/#me".into()), (4, "bo.example".into())];
        assert_eq!(lines(file.as_bytes()), expected);
    }
}
