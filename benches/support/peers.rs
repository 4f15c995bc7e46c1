//! Other people's programs, installed under the target folder the first time that `--peers` asks for them.

use std::path::{Path, PathBuf};
use std::process::Command;

const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/peers");

fn home(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(name)
}

fn run(command: &mut Command) {
    assert!(command.status().unwrap().success(), "{command:?} failed");
}

/// One of the jobs in `peers.py`.
pub fn python(job: &str) -> Command {
    let environment = home("python");
    if !environment.exists() {
        run(Command::new("python3")
            .args(["-m", "venv"])
            .arg(&environment));
    }
    run(Command::new(environment.join("bin/pip")).args([
        "install",
        "-q",
        "-r",
        &format!("{SOURCES}/requirements.txt"),
    ]));
    let mut command = Command::new(environment.join("bin/python"));
    command.args([&format!("{SOURCES}/peers.py"), job]);
    command
}

pub fn microformats_parser() -> Command {
    run(Command::new("npm")
        .args(["install", "--silent", "microformats-parser@2", "--prefix"])
        .arg(home("node")));
    let mut command = Command::new("node");
    command
        .env("NODE_PATH", home("node/node_modules"))
        .arg(format!("{SOURCES}/microformats-parser.cjs"));
    command
}

/// A peer in Rust. Each is a package of its own, so that it has its own features and its own
/// licence: `microformats` is LGPL.
pub fn rust(name: &str) -> Command {
    let manifest = format!("--manifest-path={SOURCES}/{name}/Cargo.toml");
    run(Command::new(env!("CARGO")).args(["fetch", "-q", &manifest]));
    // A build script that spider brings would go online if it could.
    run(Command::new("unshare")
        .args(["--map-root-user", "--net", env!("CARGO"), "build", "-q"])
        .args(["--offline", "--release", "--examples", &manifest])
        .arg("--target-dir")
        .arg(home("rust")));
    Command::new(home(&format!("rust/release/examples/{name}-peer")))
}
