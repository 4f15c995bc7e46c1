//! Reading WARC 1.0 and 1.1, plain or gzipped, and finding the next record after a damaged one.

use std::io::{self, BufRead, BufReader, ErrorKind, Read};

use flate2::bufread::GzDecoder;

use super::input::Input;
use super::record::read_record;
use super::{Capture, WARC_MAGIC};
use crate::fetch::decode::ZSTD_MAGIC;

const GZIP_MAGIC: &[u8] = &[0x1f, 0x8b, 8];
/// That of a frame, and that of the dictionary which a `.warc.zst` may start with.
const ZSTD_MAGICS: [&[u8]; 2] = [ZSTD_MAGIC, b"\x5d\x2a\x4d\x18"];
const MEMBER_BUFFER: usize = 16 << 10;
/// How much of a stream's start is read to tell whether it is an archive.
const SNIFF_BYTES: usize = 4 << 10;

type OnCapture<'a> = &'a mut dyn FnMut(Capture) -> io::Result<()>;

pub(crate) struct Archive<R> {
    input: Input<R>,
    is_gzipped: bool,
    /// Records that could not be read.
    pub damaged: usize,
}

impl<R: Read> Archive<R> {
    /// `source` stands at `offset`, which is 0 or an earlier [`Self::offset`].
    pub fn open(source: R, offset: u64) -> io::Result<Self> {
        let mut input = Input::new(source, offset);
        let start = input.peek(SNIFF_BYTES)?;
        let is_gzipped = start.starts_with(GZIP_MAGIC);
        if offset == 0 && is_gzipped {
            let mut unpacked = Vec::new();
            let _ = GzDecoder::new(start)
                .take(SNIFF_BYTES as u64)
                .read_to_end(&mut unpacked);
            // A damaged first member says nothing either way.
            if !unpacked.is_empty() {
                check_start(&unpacked)?;
            }
        } else if offset == 0 {
            check_start(start)?;
        }
        Ok(Self {
            input,
            is_gzipped,
            damaged: 0,
        })
    }

    /// Where reading can later be taken up again.
    pub fn offset(&self) -> u64 {
        self.input.offset()
    }

    /// Hands over the captures of the next gzip member or plain record. Returns false at the end.
    pub fn advance(&mut self, on_capture: OnCapture) -> io::Result<bool> {
        if self.input.fill_buf()?.is_empty() {
            return Ok(false);
        }
        self.input.mark();
        let result = if self.is_gzipped {
            self.read_member(on_capture)
        } else {
            self.read_plain_record(on_capture)
        };
        if let Err(error) = result {
            if !is_damage(&error) {
                return Err(error);
            }
            self.damaged += 1;
            self.input.rewind_to_mark();
            self.skip_to_next_magic()?;
        }
        Ok(true)
    }

    fn read_plain_record(&mut self, on_capture: OnCapture) -> io::Result<()> {
        match read_record(&mut self.input)? {
            Some(capture) => on_capture(capture),
            None => Ok(()),
        }
    }

    /// A member is usually one record, but a whole archive may also be gzipped as one.
    fn read_member(&mut self, on_capture: OnCapture) -> io::Result<()> {
        let mut member = BufReader::with_capacity(MEMBER_BUFFER, GzDecoder::new(&mut self.input));
        // Damage fails line by line until the next sound record, and counts once.
        let mut is_in_damage = false;
        // Reading a record looks past its end, so the member's checksum is tested before the last
        // record is handed over.
        while !member.fill_buf()?.is_empty() {
            match read_record(&mut member) {
                Ok(capture) => {
                    if is_in_damage {
                        self.damaged += 1;
                        is_in_damage = false;
                    }
                    if let Some(capture) = capture {
                        on_capture(capture)?;
                    }
                }
                Err(error) if error.kind() == ErrorKind::InvalidData => is_in_damage = true,
                Err(error) => return Err(error),
            }
        }
        if is_in_damage {
            self.damaged += 1;
        }
        Ok(())
    }

    /// Moves to the next place after this one where a record may start, or else to the end.
    fn skip_to_next_magic(&mut self) -> io::Result<()> {
        let magic = if self.is_gzipped {
            GZIP_MAGIC
        } else {
            WARC_MAGIC
        };
        let first = self.input.fill_buf()?.len().min(1);
        self.input.consume(first);
        loop {
            self.input.mark();
            let bytes = self.input.peek(magic.len())?;
            let length = bytes.len();
            if let Some(position) = memchr::memmem::find(bytes, magic) {
                self.input.consume(position);
                return Ok(());
            }
            if length < magic.len() {
                self.input.consume(length);
                return Ok(());
            }
            // Some is kept, since the magic may lie across two reads.
            self.input.consume(length + 1 - magic.len());
        }
    }
}

fn check_start(start: &[u8]) -> io::Result<()> {
    let problem = if start.trim_ascii_start().starts_with(WARC_MAGIC) {
        return Ok(());
    } else if ZSTD_MAGICS.iter().any(|magic| start.starts_with(magic)) {
        "it is packed with zstd; unpack it first"
    } else {
        "it is not a WARC file"
    };
    Err(io::Error::other(problem))
}

/// Whether an error lies in the archive's bytes, and not in getting at them.
fn is_damage(error: &io::Error) -> bool {
    matches!(
        error.kind(),
        ErrorKind::InvalidData | ErrorKind::InvalidInput | ErrorKind::UnexpectedEof
    )
}
