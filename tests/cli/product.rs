//! Running the binary.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::web::Web;

pub const BINARY: &str = env!("CARGO_BIN_EXE_xfn-crawl");
pub const CRAWL: &str = "--seed http://ada.example/ --delay 0 --retries 0 --format json";

pub struct Product {
    pub web: Web,
    pub folder: tempfile::TempDir,
}

pub struct Done {
    pub out: String,
    pub err: String,
}

/// It is killed when dropped.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

impl Running {
    /// Presses Ctrl-C, and gives the exit status. On Windows that would reach the tests too.
    #[cfg(unix)]
    pub fn interrupt(mut self) -> Option<i32> {
        // SAFETY: it takes no pointer.
        unsafe { libc::kill(self.0.id() as libc::pid_t, libc::SIGINT) };
        self.0.wait().unwrap().code()
    }
}

pub fn wait_until(mut holds: impl FnMut() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(
            began.elapsed() < Duration::from_secs(60),
            "it never happened"
        );
        std::thread::sleep(Duration::from_millis(2));
    }
}

impl Product {
    pub fn on(web: &Web) -> Self {
        Self {
            web: web.clone(),
            folder: tempfile::tempdir().unwrap(),
        }
    }

    /// Any program, in the scratch folder, with every request routed to the test's web.
    pub fn program(&self, program: &str) -> Command {
        let (mut command, proxy) = (
            Command::new(program),
            format!("http://{}", self.web.address),
        );
        command
            .current_dir(&self.folder)
            .env_clear()
            .envs([("http_proxy", &proxy), ("https_proxy", &proxy)])
            .stdin(Stdio::null());
        // Windows cannot open a socket without `SystemRoot`, or make a temporary file without `TEMP`.
        for name in ["PATH", "SystemRoot", "TEMP"] {
            if let Some(value) = std::env::var_os(name) {
                command.env(name, value);
            }
        }
        command
    }

    /// `line` is split as a shell would split it.
    pub fn command(&self, line: &str) -> Command {
        let mut command = self.program(BINARY);
        command.args(shlex::split(line).unwrap());
        command
    }

    #[track_caller]
    pub fn expect(&self, mut command: Command, code: i32) -> Done {
        let output = command.output().unwrap();
        let [out, err] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(
            output.status.code() == Some(code) && !err.contains("panicked"),
            "{command:?} gave {}: {err}",
            output.status
        );
        Done { out, err }
    }

    #[track_caller]
    pub fn run(&self, line: &str) -> Done {
        self.expect(self.command(line), 0)
    }

    /// What it says on stderr.
    #[track_caller]
    pub fn fail(&self, line: &str, code: i32) -> String {
        self.expect(self.command(line), code).err
    }

    pub fn start(&self, line: &str) -> Running {
        Running(
            self.command(line)
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .spawn()
                .unwrap(),
        )
    }

    #[track_caller]
    pub fn crawl(&self, flags: &str) -> People {
        People::of(&self.run(&format!("{CRAWL} {flags}")).out)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    /// Whether `text` stands in any file of the scratch folder.
    pub fn holds(&self, text: &str) -> bool {
        let has_text = |bytes: &Vec<u8>| String::from_utf8_lossy(bytes).contains(text);
        self.files(".").values().any(has_text)
    }

    /// Every file below a folder, by its path.
    pub fn files(&self, name: &str) -> BTreeMap<PathBuf, Vec<u8>> {
        let read = |entry: std::io::Result<std::fs::DirEntry>| match entry.unwrap().path() {
            folder if folder.is_dir() => self.files(folder.to_str().unwrap()),
            file => [(file.clone(), std::fs::read(file).unwrap())].into(),
        };
        std::fs::read_dir(self.path(name))
            .unwrap()
            .flat_map(read)
            .collect()
    }
}

/// The JSON export, by the short form of each home page.
#[derive(Debug, PartialEq)]
pub struct People(pub BTreeMap<String, Value>);

impl People {
    pub fn of(json: &str) -> Self {
        let short = |person: &Value| {
            person["homepage"]
                .as_str()
                .unwrap()
                .replace("http://", "")
                .replace(".example", "")
                .trim_end_matches('/')
                .into()
        };
        Self(
            serde_json::from_str::<Value>(json).unwrap()["people"]
                .as_array()
                .unwrap()
                .iter()
                .map(|person| (short(person), person.clone()))
                .collect(),
        )
    }

    /// `ada=0 bo=1`, for one field.
    pub fn each(&self, field: &str) -> String {
        self.0
            .iter()
            .map(|(home, person)| format!("{home}={}", person[field].to_string().trim_matches('"')))
            .collect::<Vec<_>>()
            .join(" ")
    }
}
