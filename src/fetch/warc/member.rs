//! One gzip member, unpacked. An archive has millions, so all of them share one buffer.

use std::io::{self, BufRead, ErrorKind, Read};

use flate2::{Decompress, FlushDecompress, Status};

/// Most records fit in one step, which spares the decoder keeping its window.
const BUFFER: usize = 256 << 10;
const GZIP_WINDOW_BITS: u8 = 15;

pub(super) struct Member<'a, R> {
    decoder: Decompress,
    buffer: &'a mut [u8],
    input: &'a mut R,
    /// The part of the buffer that is still to be read.
    unread: std::ops::Range<usize>,
    has_ended: bool,
}

impl<'a, R: BufRead> Member<'a, R> {
    /// The member that `input` stands at.
    pub fn new(input: &'a mut R, buffer: &'a mut Vec<u8>) -> Self {
        buffer.resize(BUFFER, 0);
        Self {
            decoder: Decompress::new_gzip(GZIP_WINDOW_BITS),
            buffer,
            input,
            unread: 0..0,
            has_ended: false,
        }
    }
}

impl<R: BufRead> BufRead for Member<'_, R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        let decoder = &mut self.decoder;
        while self.unread.is_empty() && !self.has_ended {
            let packed = self.input.fill_buf()?;
            let (read_before, written_before) = (decoder.total_in(), decoder.total_out());
            let status = decoder.decompress(packed, self.buffer, FlushDecompress::None);
            // This kind tells damage to the member from damage to a record in it.
            self.has_ended = status.map_err(|_| ErrorKind::InvalidInput)? == Status::StreamEnd;
            self.unread = 0..(decoder.total_out() - written_before) as usize;
            if packed.is_empty() && self.unread.is_empty() && !self.has_ended {
                return Err(ErrorKind::UnexpectedEof.into());
            }
            self.input
                .consume((decoder.total_in() - read_before) as usize);
        }
        Ok(&self.buffer[self.unread.clone()])
    }

    fn consume(&mut self, length: usize) {
        self.unread.start += length;
    }
}

impl<R: BufRead> Read for Member<'_, R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let length = self.fill_buf()?.read(out)?;
        self.consume(length);
        Ok(length)
    }
}
