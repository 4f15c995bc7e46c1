//! What the benchmarks share. Everything that is measured runs as a process of its own, peers and baselines too.
#![allow(dead_code, reason = "each benchmark uses a part")]

pub mod pages;
pub mod peers;
pub mod web;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

/// The baselines get the allocator that the product has.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Clone, Copy, Debug)]
pub struct Cost {
    /// User and system time, in seconds.
    pub cpu: f64,
    pub wall: f64,
    pub peak_mib: f64,
}

/// `XFN_CRAWL` names another binary, such as an earlier release to compare with.
pub fn binary() -> OsString {
    std::env::var_os("XFN_CRAWL").unwrap_or(env!("CARGO_BIN_EXE_xfn-crawl").into())
}

pub fn product() -> Command {
    let mut command = Command::new(binary());
    for name in [
        "http_proxy",
        "HTTP_PROXY",
        "https_proxy",
        "HTTPS_PROXY",
        "all_proxy",
        "ALL_PROXY",
        "no_proxy",
        "NO_PROXY",
    ] {
        command.env_remove(name);
    }
    command
}

/// This benchmark again, to play a baseline.
pub fn baseline(name: &str) -> Command {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.env("BASELINE", name);
    command
}

/// The baseline that this process is to play, and its arguments.
pub fn role() -> Option<(String, Vec<String>)> {
    Some((
        std::env::var("BASELINE").ok()?,
        std::env::args().skip(1).collect(),
    ))
}

pub fn has_flag(flag: &str) -> bool {
    std::env::args().any(|argument| argument == flag)
}

pub fn shared_pages() -> Option<PathBuf> {
    let folder = std::env::var_os("XFN_CRAWL_DATA").map(|data| Path::new(&data).join("pages"));
    folder.or_else(|| {
        println!("XFN_CRAWL_DATA is not set, so the saved real pages are left out.");
        None
    })
}

pub fn html_files(folder: impl AsRef<Path>) -> Vec<PathBuf> {
    let files = std::fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    files
        .filter(|file| {
            file.extension()
                .is_some_and(|extension| extension == "html")
        })
        .collect()
}

pub fn megabytes(folder: &Path) -> f64 {
    html_files(folder)
        .iter()
        .map(|file| file.metadata().unwrap().len() as f64 / 1e6)
        .sum()
}

/// Runs a command to its end, with its output thrown away.
pub fn measure(command: &mut Command) -> Cost {
    measure_with(command, |_| 0)
}

/// `meanwhile` gets the process's id, and returns the exit status that it should have.
pub fn measure_with(command: &mut Command, meanwhile: impl FnOnce(u32) -> i32) -> Cost {
    let began = Instant::now();
    let id = command.stdout(Stdio::null()).spawn().unwrap().id();
    let expected = meanwhile(id);
    // SAFETY: all zeros is a valid `rusage`, and both pointers outlive the call.
    let (status, usage) = unsafe {
        let (mut status, mut usage) = (0, std::mem::zeroed::<libc::rusage>());
        libc::wait4(id as libc::pid_t, &mut status, 0, &mut usage);
        (status, usage)
    };
    assert_eq!(
        status,
        expected << 8,
        "{:?} {:?} failed",
        command.get_program(),
        command.get_args().next()
    );
    let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
    Cost {
        cpu: seconds(usage.ru_utime) + seconds(usage.ru_stime),
        wall: began.elapsed().as_secs_f64(),
        peak_mib: usage.ru_maxrss as f64 / 1024.0,
    }
}

pub fn signal(id: u32, signal: i32) {
    // SAFETY: it takes no pointer.
    unsafe { libc::kill(id as libc::pid_t, signal) };
}

pub fn free_port() -> String {
    std::net::TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap()
        .to_string()
}

/// Waits until something listens at `address`.
pub fn await_listener(address: &str) {
    let began = Instant::now();
    while std::net::TcpStream::connect(address).is_err() {
        assert!(
            began.elapsed().as_secs() < 300,
            "nothing listens at {address}"
        );
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
}

/// Asks for each target in turn over one connection, and gives the times in milliseconds, sorted.
pub fn latencies(address: &str, targets: impl Iterator<Item = String>) -> Vec<f64> {
    use std::io::{BufRead, BufReader, Read, Write};
    let mut connection = BufReader::new(std::net::TcpStream::connect(address).unwrap());
    let ask = |target| {
        let began = Instant::now();
        connection
            .get_mut()
            .write_all(format!("GET {target} HTTP/1.1\r\nHost: {address}\r\n\r\n").as_bytes())
            .unwrap();
        let head: Vec<String> = (&mut connection)
            .lines()
            .map(Result::unwrap)
            .take_while(|line| !line.is_empty())
            .collect();
        assert!(head[0].contains(" 200"), "{target}: {head:?}");
        let length = head
            .iter()
            .find_map(|line| line.strip_prefix("content-length: ")?.parse().ok())
            .unwrap();
        connection.read_exact(&mut vec![0; length]).unwrap();
        began.elapsed().as_secs_f64() * 1000.0
    };
    let mut times: Vec<f64> = targets.map(ask).collect();
    times.sort_by(f64::total_cmp);
    times
}

/// Writes a gzipped WARC of these URLs and pages.
pub fn write_warc(path: &Path, pages: impl Iterator<Item = (String, Vec<u8>)>) {
    use std::io::Write;
    let mut file = std::io::BufWriter::new(std::fs::File::create(path).unwrap());
    for (url, page) in pages {
        let http = "HTTP/1.1 200 OK\r\nContent-Type: text/html; charset=utf-8\r\n\r\n";
        let length = http.len() + page.len();
        let head = format!(
            "WARC/1.1\r\nWARC-Type: response\r\nWARC-Target-URI: {url}\r\nWARC-Date: 2027-01-01T00:00:00Z\r\nContent-Length: {length}\r\n\r\n{http}"
        );
        let mut member = flate2::write::GzEncoder::new(&mut file, flate2::Compression::new(3));
        member
            .write_all(&[head.as_bytes(), &page, b"\r\n\r\n"].concat())
            .and_then(|()| member.try_finish())
            .unwrap();
    }
}

/// The run with the median CPU time.
pub fn median(runs: usize, mut run: impl FnMut() -> Cost) -> Cost {
    median_of(&(0..runs).map(|_| run()).collect::<Vec<_>>())
}

pub fn median_of(costs: &[Cost]) -> Cost {
    let mut costs = costs.to_vec();
    costs.sort_by(|one, other| one.cpu.total_cmp(&other.cpu));
    costs[costs.len() / 2]
}

/// Serves `router` on loopback until the process ends, and gives its URL.
pub fn serve(router: axum::Router) -> String {
    let runtime = Box::leak(Box::new(
        tokio::runtime::Builder::new_multi_thread()
            .worker_threads(1)
            .enable_all()
            .build()
            .unwrap(),
    ));
    let listener = runtime.block_on(async {
        let socket = tokio::net::TcpSocket::new_v4()?;
        socket.bind(([127, 0, 0, 1], 0).into())?;
        socket.listen(4096)
    });
    let listener = listener.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    rlimit::increase_nofile_limit(65_536).unwrap();
    runtime.spawn(axum::serve(listener, router).into_future());
    url
}
