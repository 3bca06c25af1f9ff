//! Turning a file, or bytes from elsewhere, into a [`Source`].

use std::path::Path;

use super::{Diagnostic, Error, Source, Span};

const BYTECODE_MAGIC: &[u8] = b"ML\xefR";

impl Source {
    /// Reads a file, which must be UTF-8 text.
    ///
    /// # Errors
    /// If it cannot be read, or is MLIR bytecode or in another encoding.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let name = path.as_ref().display().to_string();
        match std::fs::read(path) {
            Ok(bytes) => {
                Self::from_bytes(&name, bytes).map_err(|it| it.with_kind(super::ErrorKind::Syntax))
            }
            Err(cause) => Err(Error::new(format!("cannot open input file '{name}': {cause}"))
                .with_kind(super::ErrorKind::Io)),
        }
    }

    #[doc(hidden)]
    pub fn from_bytes(name: &str, bytes: Vec<u8>) -> Result<Self, Error> {
        if bytes.starts_with(BYTECODE_MAGIC) {
            let file = if name == "<stdin>" { "FILE" } else { name };
            return Err(Error::new(format!(
                "'{name}' is MLIR bytecode, and only text is read; convert it with: \
                 mlir-opt --allow-unregistered-dialect --mlir-print-op-generic {file}"
            )));
        }
        String::from_utf8(bytes).map(|text| Self::new(name, text)).map_err(|fault| {
            let (bytes, offset) = (fault.as_bytes(), fault.utf8_error().valid_up_to());
            if let [0xff, 0xfe, ..] | [0xfe, 0xff, ..] = bytes {
                return Error::new(format!("'{name}' is UTF-16; save it as UTF-8"));
            }
            let message = format!("the file is not UTF-8: found the byte {:#04x}", bytes[offset]);
            let readable = Self::new(name, String::from_utf8_lossy(&bytes[..=offset]));
            readable.error(Diagnostic::error(Span::at(offset), message))
        })
    }
}
