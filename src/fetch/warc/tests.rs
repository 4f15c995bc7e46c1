use std::fs::File;
use std::path::Path;

use super::*;
use crate::address::Zone;
use crate::extract::Cause;

fn failures_in(path: &Path) -> Vec<Cause> {
    let mut archive = Archive::open(File::open(path).unwrap(), 0).unwrap();
    let mut causes = Vec::new();
    let mut keep = |capture: Capture| {
        assert_eq!(capture.url.as_str(), "https://ada.example/");
        causes.push(capture.into_response().unwrap().err().unwrap());
        Ok(())
    };
    while archive.advance(&mut keep).unwrap() {}
    assert_eq!(archive.damaged, 0);
    causes
}

fn metadata_record(block: &str) -> String {
    format!(
        "WARC/1.1\r\n\
         WARC-Type: metadata\r\n\
         WARC-Date: 2026-06-01T00:00:00.000000Z\r\n\
         WARC-Target-URI: https://ada.example/\r\n\
         Content-Type: application/warc-fields\r\n\
         Content-Length: {}\r\n\r\n{block}\r\n\r\n",
        block.len()
    )
}

#[test]
fn a_failure_as_version_0_1_recorded_it_is_still_read() {
    let failures = [
        r#"{"status":"unreachable","cause":"timed out","space":"Public"}"#,
        r#"{"cause":"forbidden by robots.txt","space":"Public","status":"robots"}"#,
        r#"{"status":"refused","cause":"a link from outside to this machine","space":"Loopback"}"#,
    ];
    let mut archive = metadata_record("outlink: https://bo.example/\r\n");
    for json in failures {
        archive += &metadata_record(&format!("xfn-crawl-failure: {json}\r\n"));
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, archive).unwrap();
    let expected = [
        Cause::TimedOut,
        Cause::RobotsForbid,
        Cause::Refused(Zone::Loopback),
    ];
    assert_eq!(failures_in(file.path()), expected);
}

#[test]
fn a_recorded_failure_is_read_back() {
    let folder = tempfile::tempdir().unwrap();
    let causes = [Cause::BadCertificate, Cause::RobotsHttp(503)];
    for name in ["crawl.warc", "crawl.warc.gz"] {
        let path = folder.path().join(name);
        let recorder = Recorder::open(&path).unwrap();
        for cause in &causes {
            recorder.failure(&"https://ada.example/".parse().unwrap(), cause);
        }
        assert_eq!(failures_in(&path), causes);
    }
}

#[test]
fn an_archive_is_cut_only_between_its_own_records() {
    let gzip = |bytes: &[u8], level| {
        let mut member = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::new(level));
        std::io::Write::write_all(&mut member, bytes).unwrap();
        member.finish().unwrap()
    };
    let random = &mut fastrand::Rng::with_seed(1);
    let mut record = || {
        let block: String = (0..5000).map(|_| random.alphanumeric()).collect();
        gzip(metadata_record(&block).as_bytes(), 1)
    };
    let inner: Vec<u8> = (0..200).flat_map(|_| record()).collect();
    let mut bytes = gzip(&[b"WARC/1.1\r\n\r\n", &inner[..]].concat(), 0);
    let mut own_starts = vec![0];
    for _ in 0..400 {
        own_starts.push(bytes.len() as u64);
        bytes.extend(record());
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let starts = part_starts(&mut File::open(&file).unwrap(), 300_000).unwrap();
    assert!(
        starts.len() > 3 && starts.iter().all(|start| own_starts.contains(start)),
        "{starts:?}"
    );
}
