//! Work files and tables at the border. They can be hundreds of megabytes, so they cross it a chunk at a time.

use std::cell::RefCell;
use std::rc::Rc;

use js_sys::Uint8Array;
use wasm_bindgen::JsValue;

use super::call::Call;
use super::read::Arg;
use crate::error::{Error, Result};
use crate::kangaroo::plan::MAX_MEMORY;
use crate::kangaroo::work::{self, Contents, Sink, Source, Work};

pub const MAX_FILES: usize = 1 << 20;

/// A work file that stays in JavaScript's memory.
pub struct File {
    place: String,
    bytes: Uint8Array,
}

impl File {
    pub fn read(arg: &Arg) -> Result<File> {
        Ok(File { place: arg.place.clone(), bytes: arg.bytes()? })
    }

    /// One file, or an array of them.
    pub fn read_all(arg: &Arg) -> Result<Vec<File>> {
        if arg.value.is_array() { arg.list(MAX_FILES, File::read) } else { Ok(vec![File::read(arg)?]) }
    }

    pub fn sources(files: &[File]) -> Vec<&dyn Source> {
        files.iter().map(|file| file as &dyn Source).collect()
    }
}

impl Source for File {
    fn place(&self) -> &str {
        &self.place
    }

    fn length(&self) -> usize {
        self.bytes.length() as usize
    }

    fn copy(&self, offset: usize, to: &mut [u8]) {
        if !to.is_empty() {
            self.bytes.subarray(offset as u32, (offset + to.len()) as u32).copy_to(to);
        }
    }
}

/// A new `Uint8Array`, and how much of it is written.
impl Sink for (Uint8Array, u32) {
    fn reserve(&mut self, length: usize) {
        self.0 = Uint8Array::new_with_length(length as u32);
    }

    fn put(&mut self, bytes: &[u8]) {
        self.0.subarray(self.1, self.1 + bytes.len() as u32).copy_from(bytes);
        self.1 += bytes.len() as u32;
    }
}

pub fn file(work: &Work, contents: Contents) -> JsValue {
    let mut sink = (Uint8Array::new_with_length(0), 0);
    work.write(contents, &mut sink);
    sink.0.into()
}

/// The table that an engine last used, so that a series of searches reads it once.
#[derive(Default)]
pub struct LastTable(RefCell<Option<(TableId, Rc<Work>)>>);

/// A table's subject and runs, whose random ids no other table has.
type TableId = (work::Subject, Vec<work::Run>, u32);

impl LastTable {
    pub async fn read(&self, file: &File, call: &Call) -> Result<Rc<Work>> {
        let summary = work::summary(file)?;
        if !summary.subject.keys.is_empty() {
            return Err(Error::invalid("table", "is the work of a search, not a table. Give it as resume."));
        }
        let id = (summary.subject, summary.runs, summary.points);
        let table = match self.0.take().filter(|last| last.0 == id) {
            Some(last) => last.1,
            None => Rc::new(Work::read(&[file], MAX_MEMORY, &call.control).await?.expect("there is a file")),
        };
        self.0.replace(Some((id, table.clone())));
        Ok(table)
    }

    pub fn forget(&self) {
        self.0.take();
    }
}
