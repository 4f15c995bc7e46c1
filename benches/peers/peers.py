"""The Python peers. Usage: peers.py JOB PATH [XPATH ...]"""

import contextlib
import csv
import json
import sys
from collections.abc import Iterator
from pathlib import Path

BASE = "http://saved.example/"


def pages(folder: str) -> Iterator[bytes]:
    return (file.read_bytes() for file in sorted(Path(folder).glob("*.html")))


def run_mf2py(folder: str) -> None:
    import mf2py

    for page in pages(folder):
        print(json.dumps(mf2py.parse(doc=page, url=BASE)))


def run_extruct(folder: str) -> None:
    import extruct

    syntaxes = ["microformat", "rdfa", "json-ld", "dublincore"]
    for page in pages(folder):
        # A page that it cannot read counts as done.
        with contextlib.suppress(ValueError):
            print(json.dumps(extruct.extract(page, base_url=BASE, syntaxes=syntaxes, errors="ignore"), default=str))


def run_lxml(folder: str, *paths: str) -> None:
    from lxml import etree

    fields, table = [etree.XPath(f"string({path})") for path in paths], csv.writer(sys.stdout)
    for page in pages(folder):
        document = etree.HTML(page)
        table.writerow(field(document) for field in fields)


def run_warcio(archive: str) -> None:
    import mf2py
    from warcio import ArchiveIterator

    with open(archive, "rb") as stream:
        for record in ArchiveIterator(stream):
            if record.rec_type == "response":
                mf2py.parse(doc=record.content_stream().read(), url=record.rec_headers["WARC-Target-URI"])


def run_fastwarc(archive: str) -> None:
    """Only reads the records, and parses not even their HTTP headers."""
    from fastwarc.warc import ArchiveIterator

    with open(archive, "rb") as stream:
        print(sum(len(record.reader.read()) for record in ArchiveIterator(stream, parse_http=False)))


if __name__ == "__main__":
    globals()[f"run_{sys.argv[1]}"](*sys.argv[2:])
