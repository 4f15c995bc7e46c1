//! spider, only following links.

use spider::tokio;
use spider::website::Website;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[tokio::main]
async fn main() {
    let mut arguments = std::env::args().skip(1);
    let seed = arguments.next().unwrap();
    let in_flight: usize = arguments.next().unwrap().parse().unwrap();
    Website::new(&seed)
        .with_respect_robots_txt(false)
        .with_concurrency_limit(Some(in_flight))
        .with_depth(0)
        .crawl_raw()
        .await;
}
