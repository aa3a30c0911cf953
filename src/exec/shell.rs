//! How bash is called: its path, its environment, its pipes, and how the command reaches it.

use std::collections::BTreeMap;
use std::ffi::{CString, OsStr, OsString};
use std::fs::File;
use std::io::{self, Seek, Write};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustix::fs::Access;
use rustix::process::Pid;

use super::spawn::Program;
use crate::effects::Environment;
use crate::gate::Cleared;

pub type Variables = BTreeMap<OsString, OsString>;

/// No one is there to page, edit or answer, so programs are told not to wait for it.
const UNATTENDED: &[(&str, &str)] = &[
    ("PAGER", "cat"),
    ("GIT_PAGER", "cat"),
    ("GH_PAGER", "cat"),
    ("MANPAGER", "cat"),
    ("SYSTEMD_PAGER", "cat"),
    ("AWS_PAGER", ""),
    ("EDITOR", "false"),
    ("VISUAL", "false"),
    // Git keeps the message that it proposed, as a rebase needs, and refuses an empty one.
    ("GIT_EDITOR", "true"),
    ("GIT_SEQUENCE_EDITOR", "true"),
    ("GIT_TERMINAL_PROMPT", "0"),
    ("GCM_INTERACTIVE", "never"),
    ("SSH_ASKPASS_REQUIRE", "never"),
    ("DEBIAN_FRONTEND", "noninteractive"),
];

/// They describe forge-bash's own directory, and bash sets them afresh.
const DIRECTORY_VARIABLES: [&str; 2] = ["PWD", "OLDPWD"];

/// Searched after `PATH`, which a client may have left out.
const SYSTEM_FOLDERS: [&str; 2] = ["/usr/bin", "/bin"];

/// Runs a command that is too long for an argument, from descriptor 3. It lands in the variable
/// where `bash -c` keeps its command, and the descriptor is closed, so the command sees no change.
const FROM_DESCRIPTOR: &std::ffi::CStr =
    cr#"IFS= read -r -d '' BASH_EXECUTION_STRING <&3; exec 3<&-; eval -- "$BASH_EXECUTION_STRING""#;

/// All that is the same for every command, worked out once.
pub struct Shell {
    path: CString,
    name: CString,
    variables: Variables,
    assignments: Vec<CString>,
    environment: Arc<Environment>,
    null: File,
}

/// This side of a command's streams.
pub(super) struct Pipes {
    pub stdin: Option<OwnedFd>,
    pub stdout: OwnedFd,
    pub stderr: OwnedFd,
}

impl Shell {
    /// `program` is a path, or a name on the `PATH` of `variables`.
    pub fn new(program: &Path, mut variables: Variables) -> io::Result<Self> {
        variables.retain(|name, _| !DIRECTORY_VARIABLES.iter().any(|dropped| name == dropped));
        variables.extend(UNATTENDED.iter().map(|(name, value)| (name.into(), value.into())));
        Ok(Self {
            path: c_string(locate(program, &variables)?)?,
            name: c_string(program)?,
            assignments: assignments(&variables)?,
            environment: Arc::new(variables.iter().collect()),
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

    pub(super) fn start(&self, cleared: &Cleared) -> io::Result<(Pid, Pipes)> {
        let request = cleared.request();
        let stdin = request.stdin.as_ref().map(|_| io::pipe()).transpose()?;
        let (stdout, stderr) = (io::pipe()?, io::pipe()?);
        let input = stdin.as_ref().map_or(self.null.as_fd(), |(reader, _)| reader.as_fd());
        let streams = [input, stdout.1.as_fd(), stderr.1.as_fd()];

        // A deleted directory can't be entered, only inherited.
        let inherit = !request.cwd.is_dir() && std::env::current_dir().is_err();
        let directory = (!inherit).then(|| c_string(&request.cwd)).transpose()?;
        let spawn = |script, descriptors| {
            let arguments = &[self.name.as_c_str(), c"-c", c"--", script];
            let (path, variables, directory) =
                (&self.path, &self.assignments, directory.as_deref());
            Program { path, arguments, variables, directory, descriptors }.spawn()
        };
        let command = c_string(&request.command)?;
        let pid = match spawn(&command, &streams) {
            Err(error) if error.kind() == io::ErrorKind::ArgumentListTooLong => {
                let mut script = nameless_file()?;
                script.write_all(command.as_bytes())?;
                script.rewind()?;
                spawn(FROM_DESCRIPTOR, &[streams[0], streams[1], streams[2], script.as_fd()])?
            }
            spawned => spawned?,
        };
        let stdin = stdin.map(|(_, writer)| writer.into());
        Ok((pid, Pipes { stdin, stdout: stdout.0.into(), stderr: stderr.0.into() }))
    }

    /// Starts a `cat` that throws away what comes through `pipe` until its last writer is gone.
    pub(super) fn start_sink(&self, pipe: BorrowedFd) -> io::Result<Pid> {
        let sink = Program {
            path: &c_string(locate(Path::new("cat"), &self.variables)?)?,
            arguments: &[c"cat"],
            variables: &self.assignments,
            directory: Some(c"/"),
            descriptors: &[pipe, self.null.as_fd(), self.null.as_fd()],
        };
        sink.spawn()
    }
}

/// A relative folder on `PATH` is passed over: a cloned repository must not supply the shell.
pub(super) fn locate(program: &Path, variables: &Variables) -> io::Result<PathBuf> {
    let runnable =
        |path: &PathBuf| path.is_file() && rustix::fs::access(path, Access::EXEC_OK).is_ok();
    let found = if program.components().count() > 1 {
        std::path::absolute(program).ok().filter(runnable)
    } else {
        let listed = variables.get(OsStr::new("PATH")).into_iter().flat_map(std::env::split_paths);
        let folders = listed.filter(|folder| folder.is_absolute());
        let folders = folders.chain(SYSTEM_FOLDERS.map(PathBuf::from));
        folders.map(|folder| folder.join(program)).find(runnable)
    };
    found.ok_or_else(|| io::Error::other(format!("no program {} was found", program.display())))
}

pub(super) fn assignments(variables: &Variables) -> io::Result<Vec<CString>> {
    let joined = |(name, value): (&OsString, &OsString)| [&**name, value].join(OsStr::new("="));
    variables.iter().map(joined).map(c_string).collect()
}

pub(super) fn c_string(text: impl AsRef<OsStr>) -> io::Result<CString> {
    Ok(CString::new(text.as_ref().as_bytes())?)
}

/// In memory where the system can, so that a full disk doesn't stop a command.
pub(super) fn nameless_file() -> io::Result<File> {
    #[cfg(target_os = "linux")]
    if let Ok(memory) = rustix::fs::memfd_create("forge-bash", rustix::fs::MemfdFlags::CLOEXEC) {
        return Ok(memory.into());
    }
    tempfile::tempfile()
}
