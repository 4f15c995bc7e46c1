//! The least that a crawler does: reqwest as it comes, a DOM to find friends, and nothing stored.
//! It asks each origin for its robots.txt, and does not read the rules.

use std::collections::{HashSet, VecDeque};
use std::sync::LazyLock;

use reqwest::{Client, Url};
use scraper::{Html, Selector};
use tokio::task::JoinSet;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

static FRIENDS: LazyLock<Selector> = LazyLock::new(|| Selector::parse("a[rel~=friend]").unwrap());

#[tokio::main]
async fn main() {
    let mut arguments = std::env::args().skip(1);
    let seed: Url = arguments.next().unwrap().parse().unwrap();
    let in_flight: usize = arguments.next().unwrap().parse().unwrap();

    let client = Client::builder().no_proxy().build().unwrap();
    let mut seen = HashSet::from([seed.clone()]);
    let mut origins = HashSet::new();
    let mut queue = VecDeque::from([seed]);
    let mut visits = JoinSet::new();
    loop {
        while visits.len() < in_flight
            && let Some(url) = queue.pop_front()
        {
            let is_new_origin = origins.insert(url.origin());
            visits.spawn(visit(client.clone(), url, is_new_origin));
        }
        let Some(friends) = visits.join_next().await else {
            return;
        };
        for friend in friends.unwrap() {
            if seen.insert(friend.clone()) {
                queue.push_back(friend);
            }
        }
    }
}

async fn visit(client: Client, url: Url, is_new_origin: bool) -> Vec<Url> {
    if is_new_origin {
        get(&client, url.join("/robots.txt").unwrap()).await;
    }
    let page = Html::parse_document(&get(&client, url.clone()).await);
    page.select(&FRIENDS)
        .filter_map(|link| url.join(link.attr("href")?).ok())
        .collect()
}

async fn get(client: &Client, url: Url) -> String {
    let response = client.get(url).send().await.unwrap();
    response.text().await.unwrap()
}
