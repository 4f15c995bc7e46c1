//! Starting, asking and killing the worker processes.

use std::io;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::{LazyLock, Mutex};
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};
use tokio::time::timeout;

use super::worker::{FLAG, OUT_OF_MEMORY};
use super::{Job, Message, Refusal, Results};
use crate::cli::circle_output::Part;

/// It is looked up once, since an upgrade takes the running file's name away.
static PROGRAM: LazyLock<PathBuf> = LazyLock::new(|| std::env::current_exe().unwrap_or_default());

/// The workers that have no query just now. Each keeps the data that it has loaded.
pub(in crate::cli::serve) struct Workers {
    state: PathBuf,
    part: Part,
    idle: Mutex<Vec<Worker>>,
}

/// It is killed when dropped, so also if the time is up or the client has left.
struct Worker {
    process: Child,
    jobs: ChildStdin,
    messages: BufReader<ChildStdout>,
}

impl Workers {
    pub fn new(state: &Path, part: Part) -> Self {
        LazyLock::force(&PROGRAM);
        Self {
            state: state.into(),
            part,
            idle: Mutex::default(),
        }
    }

    pub(super) async fn run(&self, job: &Job, limit: Duration) -> Result<Results, Refusal> {
        let idle = self.idle.lock().unwrap().pop();
        let mut worker = match idle {
            Some(worker) => worker,
            None => Worker::start(&self.state, self.part).map_err(Refusal::internal)?,
        };
        match worker.ask(job, limit).await {
            Ok(answer) => {
                self.idle.lock().unwrap().push(worker);
                answer
            }
            Err(error) if error.kind() == io::ErrorKind::TimedOut => Err(Refusal::too_slow(limit)),
            Err(_) => Err(worker.cause_of_death().await),
        }
    }
}

impl Worker {
    fn start(state: &Path, part: Part) -> io::Result<Self> {
        let mut process = Command::new(&*PROGRAM)
            .arg(FLAG)
            .arg(state)
            .arg(serde_json::to_string(&part)?)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .kill_on_drop(true)
            .spawn()?;
        Ok(Self {
            jobs: process.stdin.take().expect("it is piped"),
            messages: BufReader::new(process.stdout.take().expect("it is piped")),
            process,
        })
    }

    /// After an I/O error the worker is of no more use.
    async fn ask(&mut self, job: &Job, limit: Duration) -> io::Result<Result<Results, Refusal>> {
        let line = serde_json::to_string(job)? + "\n";
        self.jobs.write_all(line.as_bytes()).await?;
        loop {
            match timeout(limit, self.next_message()).await?? {
                Message::Loading => {
                    self.next_message().await?;
                }
                Message::Loaded => return Err(io::ErrorKind::InvalidData.into()),
                Message::Refusal(refusal) => return Ok(Err(refusal)),
                Message::Results {
                    media_type,
                    length,
                    hint,
                } => {
                    let mut body = vec![0; length];
                    self.messages.read_exact(&mut body).await?;
                    return Ok(Ok(Results {
                        media_type,
                        body,
                        hint,
                    }));
                }
            }
        }
    }

    async fn next_message(&mut self) -> io::Result<Message> {
        let mut line = String::new();
        self.messages.read_line(&mut line).await?;
        Ok(serde_json::from_str(&line)?)
    }

    async fn cause_of_death(mut self) -> Refusal {
        drop(self.jobs);
        match self.process.wait().await {
            Ok(status) if status.code() == Some(OUT_OF_MEMORY) => {
                Refusal::unavailable("the query needs too much memory")
            }
            _ => Refusal::internal("an internal error"),
        }
    }
}
