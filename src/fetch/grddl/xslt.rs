//! Running a stranger's stylesheet in a child process, which is this program again.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{ExitCode, Stdio};
use std::sync::{LazyLock, OnceLock};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::process::{Child, Command};
use tokio::sync::Semaphore;

const CHILD_FLAG: &str = "--confined-xslt";
pub(super) const CPU_SECONDS: u64 = 5;
/// The child cannot block on anything but its pipes, so this is for a machine too busy to give it
/// its CPU time.
const WALL_TIME: Duration = Duration::from_secs(60);
const MAX_OUTPUT: u64 = 32 << 20;
/// How much of what libxslt prints goes into the note of a problem.
const MAX_MESSAGES: u64 = 300;

/// Set in programs that call [`serve_if_asked`], since no other knows how to be the child.
static PROGRAM: OnceLock<PathBuf> = OnceLock::new();

#[derive(Serialize, Deserialize)]
pub(super) struct Job {
    pub source_url: String,
    pub source_xml: String,
    /// The first is run, and the others are there to be imported.
    pub stylesheets: Vec<Stylesheet>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Stylesheet {
    pub requested_url: String,
    /// Where it was found after redirects, which its own imports resolve against.
    pub url: String,
    pub xml: String,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Reply {
    Output(String),
    /// The URL of an import.
    Needs(String),
    Failed(String),
}

/// Does a child's work if this process is one. It must be called before any thread is started.
pub(crate) fn serve_if_asked() -> Option<ExitCode> {
    let first_argument = std::env::args_os().nth(1);
    if first_argument.is_some_and(|argument| argument == CHILD_FLAG) {
        return Some(serve());
    }
    if let Ok(program) = std::env::current_exe() {
        PROGRAM.get_or_init(|| program);
    }
    None
}

fn serve() -> ExitCode {
    #[cfg(all(target_os = "linux", target_pointer_width = "64"))]
    let reply = super::confined::transform_stdin().unwrap_or_else(Reply::Failed);
    #[cfg(not(all(target_os = "linux", target_pointer_width = "64")))]
    let reply =
        Reply::Failed("was not run: stylesheets can be confined only on 64-bit Linux".into());
    match postcard::to_io(&reply, io::stdout().lock()) {
        Ok(_) => ExitCode::SUCCESS,
        Err(_) => ExitCode::FAILURE,
    }
}

pub(super) async fn run(job: &Job) -> Reply {
    /// At most one child runs for each core.
    static CHILDREN: LazyLock<Semaphore> = LazyLock::new(|| {
        Semaphore::new(std::thread::available_parallelism().map_or(1, usize::from))
    });
    let Some(program) = PROGRAM.get() else {
        return Reply::Failed(
            "was not run: only the xfn-crawl command can confine stylesheets".into(),
        );
    };
    let _permit = CHILDREN.acquire().await;
    match tokio::time::timeout(WALL_TIME, run_in_child(program, job)).await {
        Ok(Ok(reply)) => reply,
        Ok(Err(error)) => Reply::Failed(format!("could not be run: {error}")),
        Err(_) => Reply::Failed("took too long".into()),
    }
}

async fn run_in_child(program: &Path, job: &Job) -> io::Result<Reply> {
    let mut child = spawn_child(program)?;
    let job = postcard::to_stdvec(job).map_err(io::Error::other)?;
    // Dropping the pipe tells the child that the job is whole.
    if let Some(mut stdin) = child.stdin.take() {
        stdin.write_all(&job).await?;
    }
    let (output, messages) = tokio::join!(
        read_start(child.stdout.take(), MAX_OUTPUT),
        read_start(child.stderr.take(), MAX_MESSAGES)
    );
    let messages = crate::parse::html::collapse_whitespace(&String::from_utf8_lossy(&messages));
    if child.wait().await?.success()
        && let Ok(reply) = postcard::from_bytes(&output)
    {
        return Ok(match reply {
            Reply::Failed(problem) if !messages.is_empty() => {
                Reply::Failed(format!("{problem}: {messages}"))
            }
            reply => reply,
        });
    }
    Ok(Reply::Failed(format!(
        "was stopped: it needs more than {CPU_SECONDS} CPU-seconds, or too much memory"
    )))
}

/// The child gets nothing of our environment but what it needs to find libxslt.
fn spawn_child(program: &Path) -> io::Result<Child> {
    let mut command = Command::new(program);
    command.arg(CHILD_FLAG).env_clear();
    if let Some(path) = std::env::var_os("LD_LIBRARY_PATH") {
        command.env("LD_LIBRARY_PATH", path);
    }
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .kill_on_drop(true)
        .spawn()
}

/// Reads to the end, and keeps only the start.
async fn read_start(pipe: Option<impl AsyncRead + Unpin>, limit: u64) -> Vec<u8> {
    let mut start = Vec::new();
    if let Some(mut pipe) = pipe {
        let _ = (&mut pipe).take(limit).read_to_end(&mut start).await;
        let _ = tokio::io::copy(&mut pipe, &mut tokio::io::sink()).await;
    }
    start
}
