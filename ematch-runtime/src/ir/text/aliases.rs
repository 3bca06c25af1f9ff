//! Aliases on the way in: `#name = …` and `!name = …`.

use super::reader::{Parsed, Reader};

#[derive(Default)]
pub(super) struct Aliases<'a>(std::marker::PhantomData<&'a str>);

impl Reader<'_> {
    /// Reads an alias definition or a `{-# … #-}` trailer, if one comes next. Call it before each
    /// op at the top of a file.
    pub fn eat_definition(&mut self) -> Parsed<bool> {
        Ok(false)
    }

    /// What the `{-# … #-}` trailers held, for [`Writer::finish`](super::Writer::finish).
    pub fn take_resources(&mut self) -> super::Resources {
        super::Resources::default()
    }
}
