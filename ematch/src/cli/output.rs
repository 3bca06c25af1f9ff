//! Writing the result so that a failure loses nothing.
//!
//! A regular file is written beside its place and renamed into it. A device or a pipe cannot be
//! replaced, so it is written in place.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use ematch_runtime::ir::Error;

use super::Stop;

/// The most symbolic links in a row that are followed, as on Linux.
const MAX_LINKS: usize = 40;

/// Where the printed modules go.
pub(super) enum Output<'a> {
    Stdout,
    /// A file, and the text that it gets once all has gone well.
    File(&'a Path, Vec<String>),
}

impl<'a> Output<'a> {
    /// Refuses now, not after a long search, a path that is sure to fail.
    pub(super) fn new(path: Option<&'a Path>) -> Result<Self, Stop> {
        let Some(path) = path else { return Ok(Self::Stdout) };
        let usable = match path.is_dir() {
            true => Err(io::ErrorKind::IsADirectory.into()),
            false => fs::metadata(folder_of(path)).map(drop),
        };
        usable.map_err(|error| failure(path, &error))?;
        Ok(Self::File(path, Vec::new()))
    }

    pub(super) fn write(&mut self, text: String) -> Result<(), Stop> {
        match self {
            Self::Stdout => to_stdout(&text)?,
            Self::File(_, pieces) => pieces.push(text),
        }
        Ok(())
    }

    pub(super) fn commit(self) -> Result<(), Stop> {
        match self {
            Self::Stdout => Ok(()),
            Self::File(path, pieces) => save(path, &pieces).map_err(|error| failure(path, &error)),
        }
    }
}

pub(super) fn to_stdout(text: &str) -> Result<(), Stop> {
    let mut stdout = io::stdout().lock();
    let written = stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush());
    written.map_err(|error| failure(Path::new("<stdout>"), &error))
}

fn failure(path: &Path, error: &io::Error) -> Stop {
    match error.kind() {
        io::ErrorKind::BrokenPipe => Stop::PipeClosed,
        _ => Error::new(format!("cannot write '{}': {error}", path.display())).into(),
    }
}

fn save(path: &Path, pieces: &[String]) -> io::Result<()> {
    let write = |file: &mut File| pieces.iter().try_for_each(|it| file.write_all(it.as_bytes()));
    // Opening the old file also refuses one that is write-protected.
    let old = match OpenOptions::new().append(true).open(path) {
        Ok(file) => Some((file.metadata()?, file)),
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    let target = follow_links(path)?;
    let permissions = match old {
        Some((old, mut file)) if !old.is_file() || is_descriptor(&target) => {
            return write(&mut file);
        }
        old => old.map(|(old, _)| old.permissions()),
    };
    // Made with `File::create_new`, a new file has the permissions that the umask gives.
    let mut staged =
        tempfile::Builder::new().make_in(folder_of(&target), |it| File::create_new(it))?;
    if let Some(permissions) = permissions {
        staged.as_file().set_permissions(permissions)?;
    }
    write(staged.as_file_mut())?;
    staged.as_file().sync_all()?;
    staged.persist(target)?;
    Ok(())
}

/// Where a chain of symbolic links ends. Nothing need be there yet.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..=MAX_LINKS {
        if !path.is_symlink() || is_descriptor(&path) {
            return Ok(path);
        }
        path = folder_of(&path).join(fs::read_link(&path)?);
    }
    Err(io::Error::other("too many levels of symbolic links"))
}

/// Whether a path names an open file, as `/dev/stdout` does: its holder would not see a new one.
fn is_descriptor(path: &Path) -> bool {
    let folder = folder_of(path).canonicalize();
    folder.is_ok_and(|folder| folder.starts_with("/proc") || folder.starts_with("/dev/fd"))
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
