//! Which cell of a row says who is meant.

use anyhow::bail;

use crate::Address;
use crate::parse::line_file;

pub(super) struct Found {
    pub column: usize,
    pub url: Address,
    /// The other words in the same cell.
    pub name: Option<String>,
}

/// The first cell that is a web address or a handle.
///
/// Mastodon leaves out a handle's first `@`. That looks like a mail address, so it counts only in
/// a file that `has_handles`, or in a row that has nothing else but Mastodon's flags.
pub(super) fn find_person(row: &[String], has_handles: bool) -> anyhow::Result<Option<Found>> {
    let stands_alone = row[1..].iter().all(|cell| is_flag(cell));
    let found = |column, url| {
        Ok(Some(Found {
            column,
            url,
            name: None,
        }))
    };
    if (has_handles || stands_alone)
        && let Some(url) = profile_of(&row[0])
    {
        return found(0, url);
    }
    if let Some((column, url)) = (0..)
        .zip(row)
        .find_map(|(column, cell)| Some((column, address_in(cell)?)))
    {
        return found(column, url);
    }
    for (column, cell) in row.iter().enumerate() {
        if cell.contains(char::is_whitespace) {
            if let Some((url, name)) = address_among_words(cell)? {
                return Ok(Some(Found { column, url, name }));
            }
        } else if cell.contains("://")
            || (row.len() == 1 && cell.trim_end_matches([':', '.']).contains(['.', ':']))
        {
            // It is a host of a private network, or else a slip, which parsing names.
            return found(column, cell.parse()?);
        }
    }
    Ok(None)
}

pub(super) fn is_flag(cell: &str) -> bool {
    ["", "true", "false"]
        .iter()
        .any(|flag| cell.eq_ignore_ascii_case(flag))
}

/// The cell as a URL, if it is one or a handle. With no scheme it must end as a real host does, so
/// that `J.R.Lind` and `1.5` are none.
pub(super) fn address_in(cell: &str) -> Option<Address> {
    if cell.contains(char::is_whitespace) {
        return None;
    }
    if let Some(handle) = cell.strip_prefix('@') {
        return profile_of(handle);
    }
    let url: Address = cell.parse().ok()?;
    let host = url.host().trim_end_matches('.');
    let is_plain_ip_address = cell.starts_with(host)
        && host
            .trim_matches(['[', ']'])
            .parse::<std::net::IpAddr>()
            .is_ok();
    let has_known_ending = psl::suffix(host.as_bytes())
        .is_some_and(|suffix| suffix.is_known() && host.contains('.'))
        || host.ends_with(".example")
        || host == "localhost";
    (cell.contains("://") || has_known_ending || is_plain_ip_address).then_some(url)
}

/// For `bo@social.example`.
fn profile_of(handle: &str) -> Option<Address> {
    let (name, server) = handle.split_once('@')?;
    let is_name = !name.is_empty()
        && name
            .chars()
            .all(|c| c.is_alphanumeric() || "_.-".contains(c));
    let server = address_in(server).filter(|url| is_name && url.is_site_root())?;
    server.join(&format!("/@{name}"))
}

/// For `ada.example Ada` and `Ada: https://ada.example/`. A bare host further in may be part of a
/// title.
fn address_among_words(cell: &str) -> anyhow::Result<Option<(Address, Option<String>)>> {
    let mut addresses = Vec::new();
    let mut others = Vec::new();
    for word in line_file::words(cell) {
        let is_plainly_meant = others.is_empty() || word.contains("://") || word.starts_with('@');
        match address_in(word) {
            Some(url) if is_plainly_meant => addresses.push(url),
            None if word.contains("://") => bail!("{word:?} is not a web address"),
            _ if !word.contains(char::is_alphabetic) => {}
            _ => others.push(word.trim_end_matches(':')),
        }
    }
    if addresses.len() > 1 {
        bail!("{cell:?} holds several addresses; give each a line of its own");
    }
    let name = (!others.is_empty()).then(|| others.join(" "));
    Ok(addresses.pop().map(|url| (url, name)))
}
