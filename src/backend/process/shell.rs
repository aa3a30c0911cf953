//! How bash is called: its path, its variables and its pipes.

use std::ffi::{CStr, CString, OsStr, OsString};
use std::fs::File;
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::Arc;

use rustix::process::Pid;

use super::script::Script;
use super::spawn::Program;
use crate::gate::Cleared;
use crate::guard::effects::Environment;
use crate::os::installed::InstalledBash;
use crate::os::variables::{Variables, find_program};

/// Copies its input with the `cat` named `$0`, until the file holds `$1` KiB or the disk is full.
/// Then it throws the rest away, as a closed pipe would kill the writer.
const SINK: &CStr = cr#"trap '' XFSZ; ulimit -f "$1"; "$0"; exec "$0" >/dev/null"#;

/// The settings that are the same for every command.
pub struct Shell {
    path: CString,
    name: CString,
    variables: Variables,
    assignments: Vec<CString>,
    environment: Arc<Environment>,
    null: File,
}

/// The server's ends of a command's pipes.
pub(super) struct Pipes {
    pub stdin: Option<OwnedFd>,
    pub stdout: OwnedFd,
    pub stderr: OwnedFd,
}

impl Shell {
    /// `program` is a path, or a name on the `PATH` of `variables`.
    pub fn new(program: &Path, variables: Variables) -> io::Result<Self> {
        let bash = InstalledBash::find(program, &variables)?;
        Ok(Self {
            path: c_string(&bash.path)?,
            name: c_string(program)?,
            assignments: assignments(&variables)?,
            environment: Arc::new(Environment::from_iter(&variables).with_old_bash(bash.is_old)),
            variables,
            null: File::options().read(true).write(true).open("/dev/null")?,
        })
    }

    /// Where the shell was found.
    pub fn path(&self) -> &Path {
        Path::new(OsStr::from_bytes(self.path.as_bytes()))
    }

    /// The variables that a command gets, for the check to see.
    pub fn environment(&self) -> Arc<Environment> {
        self.environment.clone()
    }

    /// Starts bash for a command. `own` has the variables for this command alone.
    pub(super) fn start(
        &self,
        cleared: &Cleared,
        script: Option<&Script>,
        own: &Variables,
    ) -> io::Result<(Pid, Pipes)> {
        let variables = &[&self.assignments[..], &assignments(own)?].concat();
        let request = cleared.request();
        let stdin = request.stdin.as_ref().map(|_| io::pipe()).transpose()?;
        let (stdout, stderr) = (io::pipe()?, io::pipe()?);
        let input = stdin.as_ref().map_or(self.null.as_fd(), |(reader, _)| reader.as_fd());
        let streams = [input, stdout.1.as_fd(), stderr.1.as_fd()];

        // A deleted directory can't be entered, only inherited.
        let inherit = !request.cwd.is_dir() && std::env::current_dir().is_err();
        let directory = (!inherit).then(|| c_string(&request.cwd)).transpose()?;
        let spawn = |script: &CStr, descriptors: &[BorrowedFd]| {
            // Started by its name, bash would search `PATH` for itself. The name is its `$0`.
            let arguments = &[&*self.path, c"-c", c"--", script, &self.name];
            let (path, directory) = (&self.path, directory.as_deref());
            Program { path, arguments, variables, directory, descriptors }.spawn()
        };
        let pid = match script {
            Some(script) => {
                spawn(script.loader(), &[streams[0], streams[1], streams[2], script.descriptor()])?
            }
            None => spawn(&c_string(&request.command)?, &streams)?,
        };
        let stdin = stdin.map(|(_, writer)| writer.into());
        Ok((pid, Pipes { stdin, stdout: stdout.0.into(), stderr: stderr.0.into() }))
    }

    /// Starts a process that reads `pipe` until its last writer is gone. It appends to `file`, if
    /// there is one, until that holds `cap` bytes.
    pub(super) fn start_sink(
        &self,
        pipe: BorrowedFd,
        file: Option<&File>,
        cap: u64,
    ) -> io::Result<Pid> {
        let cat = c_string(find_program(Path::new("cat"), &self.variables)?)?;
        let sink = Program {
            path: &self.path,
            arguments: &[c"bash", c"-c", SINK, &cat, &c_string((cap >> 10).to_string())?],
            variables: &[],
            directory: Some(c"/"),
            descriptors: &[pipe, file.unwrap_or(&self.null).as_fd(), self.null.as_fd()],
        };
        sink.spawn()
    }
}

pub(super) fn assignments(variables: &Variables) -> io::Result<Vec<CString>> {
    let joined = |(name, value): (&OsString, &OsString)| [&**name, value].join(OsStr::new("="));
    variables.iter().map(joined).map(c_string).collect()
}

pub(super) fn c_string(text: impl AsRef<OsStr>) -> io::Result<CString> {
    Ok(CString::new(text.as_ref().as_bytes())?)
}
