//! Where a gzipped archive can be cut, so that several threads unpack it.

use std::fs::File;
use std::io::{self, BufRead, Read, Seek, SeekFrom};

use super::WARC_MAGIC;
use super::kind::GZIP_MAGIC;
use super::member::Member;

/// How much is searched for a member. There is none in an archive that is gzipped as a whole.
const WINDOW: u64 = 2 << 20;
/// An archive that was itself archived shows its members, but only within one stored block of
/// 64 KiB. So this many bytes of sound members are the outer archive's.
const PROOF: usize = 128 << 10;

/// The offsets at which parts of about `size` bytes start. The first is 0.
pub(crate) fn part_starts(file: &mut File, size: u64) -> io::Result<Vec<u64>> {
    let length = file.metadata()?.len();
    let mut starts = vec![0];
    if window_at(file, 0, GZIP_MAGIC.len() as u64)? != GZIP_MAGIC {
        return Ok(starts);
    }
    for near in (1..length / size).map(|part| part * size) {
        let window = window_at(file, near, WINDOW.min(size))?;
        let mut candidates = memchr::memmem::find_iter(&window, GZIP_MAGIC);
        if let Some(place) = candidates.find(|&place| is_run_of_members(&window[place..])) {
            starts.push(near + place as u64);
        }
    }
    Ok(starts)
}

fn window_at(file: &mut File, offset: u64, length: u64) -> io::Result<Vec<u8>> {
    let mut window = Vec::with_capacity(length as usize);
    file.seek(SeekFrom::Start(offset))?;
    file.take(length).read_to_end(&mut window)?;
    Ok(window)
}

fn is_run_of_members(window: &[u8]) -> bool {
    let mut rest = window;
    let mut buffer = Vec::new();
    while window.len() - rest.len() < PROOF {
        let mut member = Member::new(&mut rest, &mut buffer);
        let is_record = member
            .fill_buf()
            .is_ok_and(|start| start.starts_with(WARC_MAGIC));
        if !is_record || io::copy(&mut member, &mut io::sink()).is_err() {
            return false;
        }
    }
    true
}
