//! Writing the result so that a failure loses nothing.
//!
//! A regular file is written beside its place and renamed into it. A device or a pipe cannot be
//! replaced, so it is written in place.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use ematch_runtime::ir::Error;
use tempfile::NamedTempFile;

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
    pub(super) fn new(path: Option<&'a Path>) -> Result<Self, Stop> {
        let Some(path) = path else { return Ok(Self::Stdout) };
        check(path)?;
        Ok(Self::File(path, Vec::new()))
    }

    pub(super) fn write(&mut self, text: String) -> Result<(), Stop> {
        match self {
            Self::Stdout => to_stdout(&text)?,
            Self::File(_, pieces) => pieces.push(text),
        }
        Ok(())
    }

    /// Writes the file, and those that passes wrote. No regular file changes until all else has
    /// succeeded.
    pub(super) fn commit(self, side_files: Vec<(PathBuf, String)>) -> Result<(), Stop> {
        let mut files: Vec<_> = side_files.into_iter().map(|(at, text)| (at, vec![text])).collect();
        if let Self::File(path, pieces) = self {
            files.push((path.to_owned(), pieces));
        }
        let mut replacements = Vec::new();
        for (path, pieces) in &files {
            let written = Staged::new(path, pieces).and_then(|staged| match staged {
                Staged::InPlace(..) => staged.commit(),
                Staged::Beside(..) => {
                    replacements.push((path, staged));
                    Ok(())
                }
            });
            // A reader that has had enough is no reason to lose the other files.
            match written.map_err(|error| failure(path, &error)) {
                Ok(()) | Err(Stop::PipeClosed) => {}
                Err(stop) => return Err(stop),
            }
        }
        (replacements.into_iter())
            .try_for_each(|(path, staged)| staged.commit().map_err(|error| failure(path, &error)))
    }
}

/// Refuses now, not after a long search, a path that is sure to fail.
fn check(path: &Path) -> Result<(), Stop> {
    let usable = match path.is_dir() {
        true => Err(io::ErrorKind::IsADirectory.into()),
        false => fs::metadata(folder_of(path)).map(drop),
    };
    usable.map_err(|error| failure(path, &error))
}

/// The same for some files to write, none of which may replace another, or one in `taken`.
pub(super) fn check_files(paths: &[PathBuf], taken: &[PathBuf]) -> Result<(), Stop> {
    for (number, path) in paths.iter().enumerate() {
        check(path)?;
        if taken.iter().chain(&paths[..number]).any(|other| replaces(path, other)) {
            return Err(refusal(path, "the command has another use for this file"));
        }
    }
    Ok(())
}

/// Refuses a file that a pass would write anew for each part of a split input.
pub(super) fn check_shared_by_parts(paths: &[PathBuf]) -> Result<(), Stop> {
    match paths.iter().find(|path| regular_place(path).is_some()) {
        Some(path) => Err(refusal(path, "each part of the split input would replace it")),
        None => Ok(()),
    }
}

/// Whether writing to one path would replace the file at another.
pub(super) fn replaces(written: &Path, other: &Path) -> bool {
    regular_place(written)
        .is_some_and(|it| Some(it) == regular_place(other) || is_same_file(written, other))
}

/// Whether two paths lead to one file, as `/dev/stdin` does to a file that was redirected there.
#[cfg(unix)]
fn is_same_file(a: &Path, b: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    let identity = |path| fs::metadata(path).ok().map(|it| (it.dev(), it.ino()));
    identity(a).is_some_and(|a| Some(a) == identity(b))
}

/// Windows does not let a file be replaced while a shell holds it open.
#[cfg(not(unix))]
fn is_same_file(_: &Path, _: &Path) -> bool {
    false
}

/// The one name of a regular file, which need not exist yet.
fn regular_place(path: &Path) -> Option<PathBuf> {
    let path = follow_links(path).ok().filter(|it| it.is_file() || !it.exists())?;
    let place = folder_of(&path).canonicalize().ok()?.join(path.file_name()?);
    (!is_descriptor(&path)).then_some(place)
}

pub(super) fn refusal(path: &Path, cause: &str) -> Stop {
    failure(path, &io::Error::other(cause))
}

pub(super) fn to_stdout(text: &str) -> Result<(), Stop> {
    write_all(&mut io::stdout().lock(), &[text])
        .map_err(|error| failure(Path::new("<stdout>"), &error))
}

fn failure(path: &Path, error: &io::Error) -> Stop {
    match error.kind() {
        io::ErrorKind::BrokenPipe => Stop::PipeClosed,
        _ => Error::new(format!("cannot write '{}': {error}", path.display())).into(),
    }
}

/// A file that is ready to get its new text, and has not changed yet.
enum Staged<'a> {
    /// The new file, and the place that it is to take.
    Beside(NamedTempFile, PathBuf),
    InPlace(File, &'a [String]),
}

impl<'a> Staged<'a> {
    fn new(path: &Path, pieces: &'a [String]) -> io::Result<Self> {
        // Opening the old file also refuses one that is write-protected.
        let old = match OpenOptions::new().append(true).open(path) {
            Ok(file) => Some((file.metadata()?, file)),
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            Err(error) => return Err(error),
        };
        let target = follow_links(path)?;
        let permissions = match old {
            Some((old, file)) if !old.is_file() || is_descriptor(&target) => {
                return Ok(Self::InPlace(file, pieces));
            }
            old => old.map(|(old, _)| old.permissions()),
        };
        // Made with `File::create_new`, a new file has the permissions that the umask gives.
        let mut new =
            tempfile::Builder::new().make_in(folder_of(&target), |it| File::create_new(it))?;
        if let Some(permissions) = permissions {
            new.as_file().set_permissions(permissions)?;
        }
        write_all(new.as_file_mut(), pieces)?;
        new.as_file().sync_all()?;
        Ok(Self::Beside(new, target))
    }

    fn commit(self) -> io::Result<()> {
        match self {
            Self::Beside(new, target) => Ok(new.persist(target).map(drop)?),
            Self::InPlace(mut file, pieces) => write_all(&mut file, pieces),
        }
    }
}

fn write_all(file: &mut impl Write, pieces: &[impl AsRef<[u8]>]) -> io::Result<()> {
    pieces.iter().try_for_each(|piece| file.write_all(piece.as_ref()))?;
    file.flush()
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
