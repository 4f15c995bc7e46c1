"""Sifts web archives for people on a Spark cluster: a shard for each archive, merged into one state.

    spark-submit spark/sift.py warc.paths.gz --base https://data.commoncrawl.org/ --shards /shared/shards --state corpus

Every executor needs the xfn-crawl binary, and the folder for shards under the same path.
"""

import argparse
import gzip
import hashlib
import shutil
import subprocess
import sys
import tempfile
import time
import urllib.error
import urllib.request
from collections.abc import Iterator
from dataclasses import dataclass
from http.client import HTTPException
from pathlib import Path

from pyspark import SparkContext, TaskContext

CHUNK_BYTES = 1 << 20
TIMEOUT_SECONDS = 120
# A command line holds only so much.
SHARDS_PER_MERGE = 1000
GONE = (401, 404, 410)


class DamagedArchive(Exception):
    """Another try would end the same way."""


@dataclass(frozen=True)
class Outcome:
    archive: str
    failure: str = ""
    warnings: str = ""


@dataclass(frozen=True)
class Job:
    binary: str
    shards: Path
    attempts: int
    cores: str

    def shard_of(self, archive: str) -> Path:
        """It exists only once it is whole."""
        identity = archive
        # A file that has been mended since is another archive.
        if "://" not in archive and Path(archive).is_file():
            file = Path(archive).stat()
            identity += f" {file.st_size} {int(file.st_mtime)}"
        return self.shards / hashlib.sha256(identity.encode()).hexdigest()[:32]

    def sift(self, archive: str) -> Outcome:
        """Spark repeats a task that raises. The last try does not, since that would end the whole job."""
        context = TaskContext.get()
        attempt = context.attemptNumber() if context else self.attempts
        try:
            return Outcome(archive, warnings=self.write_shard(archive))
        except (DamagedArchive, ValueError) as error:
            return Outcome(archive, failure=str(error))
        except (OSError, HTTPException) as error:
            if attempt + 1 >= self.attempts:
                return Outcome(archive, failure=str(error))
            # Spark would ask a busy server again at once.
            time.sleep(2**attempt)
            raise

    def write_shard(self, archive: str) -> str:
        """Returns the import's warnings."""
        if self.shard_of(archive).exists():
            return ""
        with tempfile.TemporaryDirectory(dir=self.shards, prefix="unfinished-") as scratch:
            state, log = Path(scratch, "state"), Path(scratch, "log")
            is_url = "://" in archive
            command = [self.binary, "import", "--people", "--jobs", self.cores, "--state", str(state)]
            command += ["--", "-" if is_url else archive]
            with (
                log.open("wb") as stderr,
                subprocess.Popen(command, stdin=subprocess.PIPE, stderr=stderr, bufsize=0) as process,
            ):
                try:
                    for chunk in download(archive) if is_url else ():
                        write_all(process, chunk)
                except BrokenPipeError:
                    pass  # The import has stopped, and says why.
            said = log.read_text(errors="replace").splitlines()
            if process.returncode == 1:
                raise DamagedArchive(" ".join(line for line in said if line.startswith("error:")))
            if process.returncode != 0:
                raise OSError(f"{self.binary} ended with status {process.returncode}")
            # An executor that was given up for dead may have finished meanwhile.
            if not self.shard_of(archive).exists():
                state.rename(self.shard_of(archive))
            return " ".join(line for line in said if line.startswith("warning:"))


def write_all(process: subprocess.Popen[bytes], chunk: bytes) -> None:
    assert process.stdin
    while chunk:
        chunk = chunk[process.stdin.write(chunk) :]


def download(url: str) -> Iterator[bytes]:
    try:
        response = urllib.request.urlopen(
            urllib.request.Request(url, headers={"User-Agent": "xfn-crawl"}), timeout=TIMEOUT_SECONDS
        )
    except urllib.error.HTTPError as error:
        if error.code in GONE:
            raise DamagedArchive(str(error)) from error
        raise OSError(str(error)) from None
    with response:
        size = 0
        while chunk := response.read(CHUNK_BYTES):
            size += len(chunk)
            yield chunk
        # Half an archive would pass for one that is a little damaged.
        if size < int(response.headers.get("Content-Length", 0)):
            raise OSError(f"the download broke off after {size} bytes")


def read_list(path: Path, base: str) -> list[str]:
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    lines = [line.strip() for line in data.decode("utf-8-sig").splitlines()]
    prefix = f"{base.rstrip('/')}/" if base else ""
    names = [line if "://" in line else prefix + line for line in lines if line and not line.startswith("#")]
    return list(dict.fromkeys(name if "://" in name else str(Path(name).resolve()) for name in names))


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("list", type=Path, help="a file with an archive's path or URL on each line; it may be gzipped")
    parser.add_argument("--base", default="", help="what to put before each line that is no URL")
    parser.add_argument("--shards", type=Path, required=True, help="a folder that all executors share")
    parser.add_argument("--state", required=True, help="the state to merge the shards into")
    parser.add_argument("--binary", default="xfn-crawl", help="where the executors and the driver find xfn-crawl")
    parser.add_argument("--master", help="Spark's master, if this is not run by spark-submit")
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    if not shutil.which(arguments.binary):
        sys.exit(f"error: there is no program {arguments.binary}")
    try:
        archives = read_list(arguments.list, arguments.base)
    except (OSError, EOFError, UnicodeDecodeError) as error:
        sys.exit(f"error: {arguments.list}: {error}")
    arguments.shards.mkdir(parents=True, exist_ok=True)
    binary = str(Path(arguments.binary).resolve()) if "/" in arguments.binary else arguments.binary

    with SparkContext(master=arguments.master, appName="xfn-crawl") as spark:
        # Spark on one machine tries a task once, unless the master's name says otherwise.
        is_local = str(spark.master).split("[")[0] == "local"
        attempts = 1 if is_local else int(spark.getConf().get("spark.task.maxFailures") or 4)
        job = Job(binary, arguments.shards.resolve(), attempts, spark.getConf().get("spark.task.cpus") or "1")
        left = [archive for archive in archives if not job.shard_of(archive).exists()]
        began = time.monotonic()
        outcomes = spark.parallelize(left, len(left)).map(job.sift).collect() if left else []
        print(f"Sifted {len(left)} of {len(archives)} archives in {time.monotonic() - began:.1f} s.", file=sys.stderr)

    for outcome in outcomes:
        if outcome.failure or outcome.warnings:
            print(f"{outcome.archive}: {outcome.failure or outcome.warnings}", file=sys.stderr)
    for unfinished in job.shards.glob("unfinished-*"):
        shutil.rmtree(unfinished, ignore_errors=True)

    has_failed = any(outcome.failure for outcome in outcomes)
    shards = [str(shard) for shard in map(job.shard_of, archives) if shard.exists()]
    for start in range(0, len(shards), SHARDS_PER_MERGE):
        merge = [binary, "import", "--state", arguments.state, *shards[start : start + SHARDS_PER_MERGE]]
        has_failed |= subprocess.run(merge, check=False).returncode != 0
    return int(has_failed)


if __name__ == "__main__":
    sys.exit(main())
