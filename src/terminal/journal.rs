//! The command file: how a command reaches the shell, and how its end is recorded exactly once.
//!
//! It holds fields that each end with a NUL: `+SERIAL`, the text to show, the command, the id of
//! its `start` record, and the tool. The `+` turns into `-` when a server takes on the `finish`
//! record; from then on the shell won't run the command either.

use std::fs::File;
use std::io;
use std::os::unix::fs::{FileExt, MetadataExt};

use super::folder::{self, Folder, Lock};
use crate::gate::Cleared;

/// A longer command is cut short on the screen.
const LONGEST_SHOWN: usize = 4000;

pub struct Journal(File);

/// What a `finish` record repeats from the `start`.
pub struct Entry {
    pub command: String,
    pub id: String,
    pub tool: String,
}

impl Journal {
    pub fn open(folder: &Folder) -> io::Result<Self> {
        folder.open(folder::COMMAND).map(Self)
    }

    /// Addresses a command to the prompt `serial`.
    pub fn write(&self, serial: u64, cleared: &Cleared) -> io::Result<()> {
        let request = cleared.request();
        let (shown, command, id) = (shown(&request.command), &request.command, cleared.id());
        let content = format!("+{serial}\0{shown}\0{command}\0{id}\0{}\0", request.tool);
        folder::overwrite(&self.0, content.as_bytes()).inspect_err(|_| {
            let _ = self.0.write_all_at(b"-", 0);
        })
    }

    /// The serial of the command that has no `finish` record yet.
    pub fn pending(&self) -> Option<u64> {
        self.head().and_then(|(sign, serial)| (sign == b'+').then_some(serial))
    }

    /// The last prompt that any server addressed a command to.
    pub fn addressed(&self) -> Option<u64> {
        self.head().map(|(_, serial)| serial)
    }

    fn head(&self) -> Option<(u8, u64)> {
        let mut head = [0; 24];
        self.0.read_at(&mut head, 0).ok()?;
        let serial = head[1..].split(|&byte| byte == 0).next()?;
        Some((head[0], str::from_utf8(serial).ok()?.parse().ok()?))
    }

    /// Takes on the `finish` record of the command `serial`, unless another server has.
    pub fn claim(&self, serial: u64) -> Option<Entry> {
        let _lock = Lock::briefly(&self.0).ok()?;
        self.pending().filter(|&pending| pending == serial)?;
        self.entry().filter(|_| self.0.write_all_at(b"-", 0).is_ok())
    }

    pub fn entry(&self) -> Option<Entry> {
        let mut content = vec![0; self.0.metadata().ok()?.len() as usize];
        self.0.read_exact_at(&mut content, 0).ok()?;
        let fields = content.split(|&byte| byte == 0).skip(2);
        let mut fields = fields.map(|field| String::from_utf8_lossy(field).into_owned());
        Some(Entry { command: fields.next()?, id: fields.next()?, tool: fields.next()? })
    }

    /// Someone deleted the folder, so the shell can't be reached any more.
    pub fn is_deleted(&self) -> bool {
        self.0.metadata().is_ok_and(|file| file.nlink() == 0)
    }
}

/// The command as a person sees it. Its control characters must not act on the terminal.
fn shown(command: &str) -> String {
    let mut shown = String::new();
    for character in command.trim_end().chars() {
        if shown.len() >= LONGEST_SHOWN {
            return format!("{shown} [... {} in all]", crate::format::size(command.len() as u64));
        }
        match character {
            '\n' | '\t' => shown.push(character),
            _ if character.is_control() => shown.extend(character.escape_default()),
            _ => shown.push(character),
        }
    }
    shown
}
