//! Reading WARC 1.0 and 1.1, plain or gzipped, and finding the next record after a damaged one.

use std::io::{self, BufRead, ErrorKind, Read};

use super::input::Input;
use super::kind::{GZIP_MAGIC, SNIFF_BYTES, check_start};
use super::member::Member;
use super::record::read_record;
use super::{Capture, WARC_MAGIC};
use crate::address::Address;

type OnCapture<'a> = &'a mut dyn FnMut(Capture) -> io::Result<()>;

pub(crate) struct Archive<R> {
    input: Input<R>,
    is_gzipped: bool,
    buffer: Vec<u8>,
    /// The records of other URLs are passed over.
    pub is_wanted: fn(&Address) -> bool,
    /// Records that could not be read.
    pub damaged: usize,
}

impl<R: Read> Archive<R> {
    /// `source` stands at `offset`, which is 0 or an earlier [`Self::offset`].
    pub fn open(source: R, offset: u64) -> io::Result<Self> {
        let mut input = Input::new(source, offset);
        let start = input.peek(SNIFF_BYTES)?;
        let is_gzipped = start.starts_with(GZIP_MAGIC);
        if offset == 0 {
            check_start(start)?;
        }
        Ok(Self {
            input,
            is_gzipped,
            buffer: Vec::new(),
            is_wanted: |_| true,
            damaged: 0,
        })
    }

    /// Where reading can later be taken up again.
    pub fn offset(&self) -> u64 {
        self.input.offset()
    }

    pub fn is_at_end(&mut self) -> io::Result<bool> {
        Ok(self.input.fill_buf()?.is_empty())
    }

    /// Hands over the captures of the next gzip member or plain record. Returns false at the end.
    pub fn advance(&mut self, on_capture: OnCapture) -> io::Result<bool> {
        if self.is_at_end()? {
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
        match read_record(&mut self.input, self.is_wanted)? {
            Some(capture) => on_capture(capture),
            None => Ok(()),
        }
    }

    /// A member is usually one record, but a whole archive may also be gzipped as one.
    fn read_member(&mut self, on_capture: OnCapture) -> io::Result<()> {
        let mut member = Member::new(&mut self.input, &mut self.buffer);
        // Damage fails line by line until the next sound record, and counts once.
        let mut is_in_damage = false;
        // Reading a record looks past its end, so the member's checksum is tested before the last
        // record is handed over.
        while !member.fill_buf()?.is_empty() {
            match read_record(&mut member, self.is_wanted) {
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

/// Whether an error lies in the archive's bytes, and not in getting at them.
fn is_damage(error: &io::Error) -> bool {
    matches!(
        error.kind(),
        ErrorKind::InvalidData | ErrorKind::InvalidInput | ErrorKind::UnexpectedEof
    )
}
