//! Prints the microformats of each HTML file in a folder, by the `microformats` crate.

fn main() -> std::io::Result<()> {
    let base = url::Url::parse("http://saved.example/").unwrap();
    for entry in std::fs::read_dir(std::env::args().nth(1).unwrap())? {
        let path = entry?.path();
        if path
            .extension()
            .is_some_and(|extension| extension == "html")
        {
            let bytes = std::fs::read(path)?;
            // A page that it cannot read counts as done.
            if let Ok(Ok(document)) = std::panic::catch_unwind(|| {
                microformats::from_html(&String::from_utf8_lossy(&bytes), &base)
            }) {
                println!("{}", serde_json::to_string(&document)?);
            }
        }
    }
    Ok(())
}
