//! Starts a program in a session of its own, with `posix_spawn`.
//!
//! The standard library can only make a session from a `pre_exec` hook, which costs a full `fork`.

#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_char, c_int, c_short};
use std::mem::MaybeUninit;
use std::os::fd::{AsRawFd, BorrowedFd};
use std::{io, ptr};

use libc::{posix_spawn_file_actions_t, posix_spawnattr_t};
use rustix::process::Pid;

#[cfg(not(target_vendor = "apple"))]
const SETSID: c_short = libc::POSIX_SPAWN_SETSID as c_short;
#[cfg(target_vendor = "apple")]
const SETSID: c_short = 0x0400;

unsafe extern "C" {
    // In glibc 2.29, musl 1.1.24 and macOS 10.15; the libc crate doesn't declare it for all three.
    fn posix_spawn_file_actions_addchdir_np(
        actions: *mut posix_spawn_file_actions_t,
        path: *const c_char,
    ) -> c_int;
}

pub struct Program<'a> {
    pub path: &'a CStr,
    pub arguments: &'a [&'a CStr],
    /// Each is `NAME=value`.
    pub variables: &'a [CString],
    /// `None` is this process's own.
    pub directory: Option<&'a CStr>,
    /// Become the program's descriptors 0, 1, 2 and so on.
    pub descriptors: &'a [BorrowedFd<'a>],
}

impl Program<'_> {
    /// The child has no controlling terminal, and no signal ignored or blocked. The caller reaps it.
    pub fn spawn(&self) -> io::Result<Pid> {
        let arguments = null_terminated(self.arguments.iter().copied());
        let variables = null_terminated(self.variables.iter().map(CString::as_c_str));
        let (mut actions, mut attributes) = (MaybeUninit::uninit(), MaybeUninit::uninit());
        let (actions, attributes) = (actions.as_mut_ptr(), attributes.as_mut_ptr());
        let mut signals = MaybeUninit::uninit();
        let signals = signals.as_mut_ptr();
        let flags =
            SETSID | (libc::POSIX_SPAWN_SETSIGDEF | libc::POSIX_SPAWN_SETSIGMASK) as c_short;
        let mut pid = 0;

        // SAFETY: each structure is initialised before its first use, stays where it is, and is
        // destroyed once, after its last. Strings and arrays are terminated and outlive the calls.
        unsafe {
            checked(libc::posix_spawn_file_actions_init(actions))?;
            let _actions = Initialised(actions, libc::posix_spawn_file_actions_destroy);
            checked(libc::posix_spawnattr_init(attributes))?;
            let _attributes: Initialised<posix_spawnattr_t> =
                Initialised(attributes, libc::posix_spawnattr_destroy);

            for (target, source) in (0..).zip(self.descriptors) {
                checked(libc::posix_spawn_file_actions_adddup2(
                    actions,
                    source.as_raw_fd(),
                    target,
                ))?;
            }
            if let Some(directory) = self.directory {
                checked(posix_spawn_file_actions_addchdir_np(actions, directory.as_ptr()))?;
            }
            libc::sigfillset(signals);
            checked(libc::posix_spawnattr_setsigdefault(attributes, signals))?;
            libc::sigemptyset(signals);
            checked(libc::posix_spawnattr_setsigmask(attributes, signals))?;
            checked(libc::posix_spawnattr_setflags(attributes, flags))?;

            let (path, argv, envp) = (self.path.as_ptr(), arguments.as_ptr(), variables.as_ptr());
            checked(libc::posix_spawn(&mut pid, path, actions, attributes, argv, envp))?;
        }
        Pid::from_raw(pid).ok_or_else(|| io::Error::other("posix_spawn gave no process id"))
    }
}

/// Undoes an inherited "ignore" of SIGCHLD, under which the system discards children's exit codes.
/// Call it before any handler is set.
pub fn keep_exit_codes() {
    // SAFETY: the default disposition runs no code of ours.
    unsafe { libc::signal(libc::SIGCHLD, libc::SIG_DFL) };
}

/// A C structure and the function that destroys it.
struct Initialised<T>(*mut T, unsafe extern "C" fn(*mut T) -> c_int);

impl<T> Drop for Initialised<T> {
    fn drop(&mut self) {
        // SAFETY: made only just after the structure was initialised, and dropped before it is.
        unsafe { (self.1)(self.0) };
    }
}

fn null_terminated<'a>(strings: impl Iterator<Item = &'a CStr>) -> Vec<*mut c_char> {
    strings.map(|string| string.as_ptr().cast_mut()).chain([ptr::null_mut()]).collect()
}

/// These calls return the error number itself.
fn checked(code: c_int) -> io::Result<()> {
    if code == 0 { Ok(()) } else { Err(io::Error::from_raw_os_error(code)) }
}
