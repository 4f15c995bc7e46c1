//! Feeds and FOAF files: which addresses look like one, and whose site they belong to.

use super::{Address, Zone, registrable_domain};

const FILE_EXTENSIONS: [&str; 8] = ["xml", "rss", "rss2", "atom", "rdf", "json", "ttl", "n3"];
/// What a folder or a script is called if it gives a feed or a FOAF file.
const FILE_NAMES: [&str; 9] = [
    "feed",
    "feeds",
    "rss",
    "rss2",
    "atom",
    "rdf",
    "wp-rss2",
    "syndication",
    "foaf",
];
/// What a site generator's sample settings have in place of the site.
const PLACEHOLDER_DOMAINS: [&str; 12] = [
    "example.com",
    "example.org",
    "example.net",
    "yourdomain.com",
    "your-domain.com",
    "mydomain.com",
    "yoursite.com",
    "your-site.com",
    "mysite.com",
    "yourwebsite.com",
    "yourblog.com",
    "myblog.com",
];
const LOCAL_DOMAINS: [&str; 6] = ["local", "localdomain", "test", "invalid", "internal", "lan"];

impl Address {
    /// The site that this is a file of, if it looks like a feed or a FOAF file: `ada.example/log/`
    /// for `ada.example/log/feed/atom`.
    pub(crate) fn site_of_file(&self) -> Option<Self> {
        let segments: Vec<&str> = self.path().split('/').filter(|s| !s.is_empty()).collect();
        let query = &self.path_and_query()[self.path().len()..];
        let place = segments.iter().position(|segment| is_file(segment));
        let folders = match place {
            // Medium has `/feed/@name`.
            Some(0) if segments.get(1).is_some_and(|name| name.starts_with('@')) => &segments[1..2],
            // One script, such as YouTube's, may give everybody's feed.
            Some(_) if query.contains("id=") || query.contains("user") => return None,
            Some(place) => {
                let (stem, _extension) = segments[place].rsplit_once('.').unwrap_or_default();
                let profile = self.join(&format!("./{stem}"));
                if let Some(profile) = profile.filter(|url| url.account().is_some()) {
                    return Some(profile);
                }
                &segments[..place]
            }
            None if query.split(['?', '&']).any(asks_for_feed) => return self.join(self.path()),
            None => return None,
        };
        let path: String = folders.iter().flat_map(|folder| ["/", folder]).collect();
        let site = self.join(&format!("{path}/"))?;
        // A platform's front page is nobody's site.
        (!site.is_on_platform() || !folders.is_empty()).then_some(site)
    }

    /// False if a feed or a list that gives this as the site of `file` must be mistaken.
    pub(crate) fn may_be_site_of(&self, file: &Self) -> bool {
        if self.site() != file.site() {
            return !self.is_placeholder();
        }
        // A host's front page is not the site of the people who have folders on it.
        let is_hosts_page = self.is_site_root() && !file.is_under(self);
        self.key() != file.key() && !is_hosts_page
    }

    /// Whether it is a sample address, or one that works only on its author's own machine.
    fn is_placeholder(&self) -> bool {
        let host = self.host();
        let last_label = host.rsplit('.').next().unwrap_or_default();
        Zone::of_name(host) != Zone::Public
            || !host.contains(['.', ':'])
            || LOCAL_DOMAINS.contains(&last_label)
            || PLACEHOLDER_DOMAINS.contains(&registrable_domain(host))
    }
}

fn is_file(segment: &str) -> bool {
    let segment = segment.to_ascii_lowercase();
    match segment.rsplit_once('.') {
        Some((stem, "php" | "aspx" | "axd" | "cgi")) => FILE_NAMES.contains(&stem),
        Some((_, extension)) => FILE_EXTENSIONS.contains(&extension),
        None => FILE_NAMES.contains(&&*segment),
    }
}

/// As `feed=rss2` does in WordPress, and `format=rss` in Squarespace.
fn asks_for_feed(parameter: &str) -> bool {
    let (name, value) = parameter.split_once('=').unwrap_or((parameter, ""));
    FILE_NAMES.contains(&name) || (matches!(name, "format" | "type") && FILE_NAMES.contains(&value))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn address(text: &str) -> Address {
        text.parse().unwrap()
    }

    #[test]
    fn a_feed_is_in_its_site() {
        for (file, site) in [
            ("bo.example/feed/", Some("bo.example")),
            ("bo.example/feeds/posts/default?alt=rss", Some("bo.example")),
            ("bo.example/log/feed/atom", Some("bo.example/log/")),
            ("host.example/~bo/index.xml", Some("host.example/~bo/")),
            ("bo.example/log/?feed=rss2", Some("bo.example/log/")),
            ("social.example/@bo.rss", Some("social.example/@bo")),
            ("essays.example/feed/@bo", Some("essays.example/@bo/")),
            ("videos.example/feeds/videos.xml?channel_id=7", None),
            ("burner.example/Bo", None),
            ("bo.example/feeds.html", None),
        ] {
            assert_eq!(address(file).site_of_file(), site.map(address), "{file}");
        }
    }

    #[test]
    fn a_sample_or_local_address_is_no_site() {
        let feed = address("bo.example/feed");
        for site in [
            "http://www.bo.example/feed/",
            "blog.example.com",
            "localhost:1313",
            "0.0.0.0:4000",
            "192.168.1.4",
            "http://laptop/",
            "bo.local",
        ] {
            assert!(!address(site).may_be_site_of(&feed), "{site}");
        }
        assert!(address("cy.example").may_be_site_of(&feed));
        assert!(address("localhost:80").may_be_site_of(&address("localhost:80/feed")));
    }
}
