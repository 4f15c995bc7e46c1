//! A stream that can go back to the start of the record in hand, as a pipe or a zip's member cannot.

use std::io::{self, BufRead, Read};

const READ_SIZE: usize = 256 << 10;
/// In bytes. Damage in a longer record costs whatever it has run over.
const MAX_REWIND: usize = 16 << 20;

pub(super) struct Input<R> {
    source: R,
    buffer: Vec<u8>,
    /// Where in the stream the buffer starts.
    buffer_start: u64,
    /// These are places in the buffer, in order: the mark, what is read next, and the end.
    mark: usize,
    next: usize,
    filled: usize,
}

impl<R: Read> Input<R> {
    /// `offset` is where in the stream `source` stands.
    pub fn new(source: R, offset: u64) -> Self {
        Self {
            source,
            buffer: Vec::new(),
            buffer_start: offset,
            mark: 0,
            next: 0,
            filled: 0,
        }
    }

    pub fn offset(&self) -> u64 {
        self.buffer_start + self.next as u64
    }

    pub fn mark(&mut self) {
        self.mark = self.next;
    }

    pub fn rewind_to_mark(&mut self) {
        self.next = self.mark;
    }

    /// At least the next `length` bytes, unless the stream ends before.
    pub fn peek(&mut self, length: usize) -> io::Result<&[u8]> {
        while self.filled - self.next < length && self.read_more()? {}
        Ok(&self.buffer[self.next..self.filled])
    }

    /// Returns false at the end of the stream.
    fn read_more(&mut self) -> io::Result<bool> {
        if self.next - self.mark > MAX_REWIND {
            self.mark();
        }
        if self.mark > 0 {
            self.buffer.copy_within(self.mark..self.filled, 0);
            self.buffer_start += self.mark as u64;
            self.next -= self.mark;
            self.filled -= self.mark;
            self.mark = 0;
        }
        let end = self.filled + READ_SIZE;
        if self.buffer.len() < end {
            self.buffer.resize(end, 0);
        }
        let length = loop {
            match self.source.read(&mut self.buffer[self.filled..end]) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                // Its kind must not pass for damage, which would be read over.
                result => break result.map_err(io::Error::other)?,
            }
        };
        self.filled += length;
        Ok(length > 0)
    }
}

impl<R: Read> BufRead for Input<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.peek(1)
    }

    fn consume(&mut self, length: usize) {
        self.next += length;
    }
}

impl<R: Read> Read for Input<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let length = self.fill_buf()?.read(out)?;
        self.consume(length);
        Ok(length)
    }
}
