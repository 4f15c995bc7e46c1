"""Runs sift.py on a cluster of two executors, and the guide's analysis on what it gives. XFN_CRAWL names the binary."""

import gzip
import os
import re
import signal
import subprocess
import sys
import tempfile
import threading
import unittest
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BINARY = str(Path(os.environ.get("XFN_CRAWL", ROOT / "target/release/xfn-crawl")).resolve())
PEOPLE, ARCHIVES = 600, 6
HITS = Counter()


def record(url, html):
    http = f"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n{html}"
    head = f"WARC/1.1\r\nWARC-Type: response\r\nWARC-Target-URI: {url}\r\nWARC-Date: 2026-05-01T10:00:00Z\r\nContent-Length: {len(http)}"
    return gzip.compress(f"{head}\r\n\r\n{http}\r\n\r\n".encode())


def archive(number):
    records = []
    for person in range(number, PEOPLE, ARCHIVES):
        links = "".join(f"<a rel=friend href=//p{(person * step + 1) % PEOPLE}.example></a>" for step in (1, 7, 31))
        records.append(record(f"http://p{person}.example/", f"<p class=h-card>Person {person}</p>{links}"))
        records.append(record(f"http://p{person}.example/2026/05/a-story", "A story."))
    return b"".join(records)


def executors_under(process):
    children = subprocess.run(["pgrep", "-P", str(process)], capture_output=True, text=True, check=False).stdout.split()
    for child in map(int, children):
        if b"CoarseGrainedExecutorBackend" in Path(f"/proc/{child}/cmdline").read_bytes():
            yield child
        else:
            yield from executors_under(child)


class Archives(BaseHTTPRequestHandler):
    """The first download of archive 2 breaks off. During that of 4, the executors are killed."""

    def do_GET(self):
        name = self.path.strip("/")
        HITS[name] += 1
        body = archive(int(name)) if name.isdigit() else b"<html>Not an archive"
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if name in ("2", "4") and HITS[name] == 1:
            body = body[: len(body) // 2]
        self.wfile.write(body)
        if name == "4" and HITS[name] == 1:
            for executor in list(executors_under(os.getpid())):
                os.kill(executor, signal.SIGKILL)
                HITS["kills"] += 1

    def log_message(self, *_):
        pass


class Sift(unittest.TestCase):
    def run_here(self, *command, status=0):
        environment = {**os.environ, "no_proxy": "*", "SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
        done = subprocess.run(
            command, cwd=self.folder, env=environment, capture_output=True, text=True, timeout=600, check=False
        )
        self.assertEqual(done.returncode, status, done.stderr[-3000:])
        return done

    def test_a_cluster_gives_the_bytes_of_one_machine(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        server = self.enterContext(ThreadingHTTPServer(("127.0.0.1", 0), Archives))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        self.addCleanup(server.shutdown)
        names = [*map(str, range(ARCHIVES)), "damaged", "http://[no-url"]
        (self.folder / "warc.paths.gz").write_bytes(gzip.compress("\n".join(names).encode()))
        sift = [
            sys.executable,
            ROOT / "spark/sift.py",
            "warc.paths.gz",
            "--base",
            f"http://127.0.0.1:{server.server_port}",
        ]
        sift += ["--shards", "shards", "--state", "corpus", "--binary", BINARY, "--master", "local-cluster[2,1,1024]"]

        self.assertRegex(self.run_here(*sift, status=1).stderr, "/damaged: .*not a WARC file")
        self.assertTrue(HITS["kills"] and HITS["2"] > 1 and HITS["4"] > 1, HITS)
        self.assertEqual(len(list((self.folder / "shards").iterdir())), ARCHIVES)
        before = HITS.copy()
        self.run_here(*sift, status=1)
        self.assertEqual(HITS - before, {"damaged": 1})

        (self.folder / "all.warc.gz").write_bytes(b"".join(map(archive, range(ARCHIVES))))
        self.run_here(BINARY, "import", "all.warc.gz", "--state", "whole")
        for name in ("nquads", "json", "links"):
            merged, whole = (
                self.run_here(BINARY, "export", "--all", "--format", name, "--state", state).stdout
                for state in ("corpus", "whole")
            )
            self.assertTrue(merged == whole and merged.count("\n") > PEOPLE, name)

        analysis = (ROOT / "docs/archives.md").read_text().split("## Analysis")[1]
        self.run_here("sh", "-ec", re.search("```sh\n(.*?)```", analysis, re.DOTALL)[1].replace("xfn-crawl", BINARY))
        printed = self.run_here(sys.executable, "-c", re.search("```python\n(.*?)```", analysis, re.DOTALL)[1]).stdout
        self.assertRegex(printed, r"(?s)Person \d+.*http://p\d+\.example/")


if __name__ == "__main__":
    unittest.main()
