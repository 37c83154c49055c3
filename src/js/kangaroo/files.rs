//! Work files and tables at the border. They can be hundreds of megabytes, so they cross it a chunk at a time.

use js_sys::Uint8Array;

use crate::error::Result;
use crate::js::border::*;
use crate::kangaroo::ledger::Ledger;
use crate::kangaroo::work::{self, Contents, Sink, WorkFile};
use crate::run::Control;

const MAX_FILES: usize = 1 << 20;

/// A work file that stays in JavaScript's memory.
pub struct GivenFile {
    place: String,
    bytes: Uint8Array,
    /// What `bytes` had at the call.
    length: usize,
}

reads!(GivenFile, "Uint8Array", |arg| {
    arg.bytes().map(|bytes| GivenFile { place: arg.place.clone(), length: bytes.length() as usize, bytes })
});

pub type FileList = List<GivenFile, MAX_FILES>;

/// One file, or an array of them.
pub struct GivenFiles(pub Vec<GivenFile>);

reads!(GivenFiles, "Uint8Array | readonly Uint8Array[]", |arg| {
    Ok(GivenFiles(if arg.value.is_array() { FileList::read(arg)?.0 } else { vec![GivenFile::read(arg)?] }))
});

impl GivenFiles {
    pub fn each(&self) -> Vec<&dyn WorkFile> {
        self.0.iter().map(|file| file as &dyn WorkFile).collect()
    }
}

impl WorkFile for GivenFile {
    fn place(&self) -> &str {
        &self.place
    }

    fn length(&self) -> usize {
        self.length
    }

    fn copy(&self, offset: usize, to: &mut [u8]) {
        if self.bytes.length() as usize != self.length {
            // The caller has transferred it since. It then reads as damaged.
            to.fill(0xff);
        } else if !to.is_empty() {
            self.bytes.subarray(offset as u32, (offset + to.len()) as u32).copy_to(to);
        }
    }
}

/// Writes each file into a new `Uint8Array`, and hands that to a function.
pub struct ArraySink<F> {
    file: Uint8Array,
    written: u32,
    deliver: F,
}

impl<F: FnMut(Uint8Array, Contents)> ArraySink<F> {
    pub fn new(deliver: F) -> ArraySink<F> {
        ArraySink { file: Uint8Array::new_with_length(0), written: 0, deliver }
    }
}

impl<F: FnMut(Uint8Array, Contents)> Sink for ArraySink<F> {
    fn begin(&mut self, length: usize) -> Result<()> {
        (self.file, self.written) = (write::zeros(length as f64)?, 0);
        Ok(())
    }

    fn put(&mut self, bytes: &[u8]) {
        self.file.subarray(self.written, self.written + bytes.len() as u32).copy_from(bytes);
        self.written += bytes.len() as u32;
    }

    fn end(&mut self, contents: Contents) {
        (self.deliver)(std::mem::replace(&mut self.file, Uint8Array::new_with_length(0)), contents);
    }
}

pub async fn whole_file(ledger: &Ledger, walkers: &[u8], control: &Control) -> Result<Uint8Array> {
    let mut whole = None;
    work::write(ledger, Contents::Whole(walkers), &mut ArraySink::new(|file, _| whole = Some(file)), control).await?;
    Ok(whole.expect("the file has ended"))
}
