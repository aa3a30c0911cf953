//! Every tmux command that forge-bash runs. None is in the path of an ordinary command.

use std::ffi::{OsStr, OsString};
use std::io;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, anyhow, bail, ensure};

use super::folder::{self, Folder};
use crate::exec::Variables;

const INSTALL: &str = "install tmux 3.2 or later with `apt install tmux`, `dnf install tmux` or \
    `brew install tmux`";

/// The pane option that marks a pane as ours, and holds its shell's folder.
const OWNER: &str = "@forge-bash-1";
const WINDOW_NAME: &str = "forge-bash";
const SCROLLBACK: &str = "20000";
const COLUMNS: &str = "200";
const ROWS: &str = "50";

/// Keeps a new pane open until its shell is started. With several words, no shell of the user's
/// choosing comes into it.
const PLACEHOLDER: [&str; 3] = ["/bin/sh", "-c", "read line"];

/// What a tmux.conf may have set that would break our window.
const WINDOW_OPTIONS: [[&str; 2]; 5] = [
    // Input piped to a dead pane crashes the tmux server.
    ["remain-on-exit", "off"],
    ["alternate-screen", "on"],
    ["synchronize-panes", "off"],
    ["allow-rename", "off"],
    ["automatic-rename", "off"],
];

const PATIENCE: Duration = Duration::from_secs(15);

/// One tmux server.
#[derive(Debug)]
pub struct Tmux {
    /// `-S PATH`, `-L NAME`, or nothing for the user's ordinary server.
    socket: Vec<OsString>,
    variables: Variables,
}

/// What exists of a session.
#[derive(Default)]
pub struct Found {
    pub session: Option<String>,
    /// The id of our pane in it, and its shell's folder.
    pub pane: Option<(String, Folder)>,
}

fn unavailable(error: io::Error) -> anyhow::Error {
    match error.kind() {
        io::ErrorKind::NotFound => anyhow!(
            "the terminal needs tmux, which is not on PATH; {INSTALL}. The forge-bash tool works \
             without it"
        ),
        _ => anyhow!("cannot run tmux: {error}"),
    }
}

impl Tmux {
    /// `socket` is a path, or a bare name as `tmux -L` takes.
    pub fn new(socket: Option<&Path>, mut variables: Variables) -> Self {
        let socket = match socket.filter(|socket| !socket.as_os_str().is_empty()) {
            Some(path) if path.as_os_str().as_bytes().contains(&b'/') => {
                vec!["-S".into(), std::path::absolute(path).unwrap_or(path.into()).into()]
            }
            Some(name) => vec!["-L".into(), name.into()],
            None => Vec::new(),
        };
        // tmux would take `TMUX` for its socket, also where it is meant as a session's name.
        variables.retain(|name, _| name != "TMUX" && name != "TMUX_PANE");
        Self { socket, variables }
    }

    /// A short name that tells this server from others.
    pub(super) fn key(&self) -> String {
        let mut parts: Vec<_> = self.socket.iter().map(|part| part.as_bytes()).collect();
        if parts.first().is_none_or(|flag| flag != b"-S") {
            parts.extend(self.variables.get(OsStr::new("TMUX_TMPDIR")).map(|it| it.as_bytes()));
        }
        folder::digest(&parts.join(&0))
    }

    /// The command that shows a session to a person, with our window selected.
    pub async fn attach(&self, name: &str, read_only: bool) -> anyhow::Result<Command> {
        let Found { session: Some(session), pane } = self.find(name).await? else {
            bail!("there is no session {name} yet; the agent's first terminal command starts it");
        };
        let mut command = self.command();
        if let Some((pane, _)) = pane {
            command.args(["select-window", "-t", &pane, ";"]);
        }
        // From a pane of the same server, attaching would show the session inside itself.
        let socket = self.run(&[&["display-message", "-p", "#{socket_path}"]]).await?;
        let own = std::env::var("TMUX").ok();
        let own = own.filter(|own| own.split(',').next() == Some(socket.trim_end()));
        let verb = if own.is_some() { "switch-client" } else { "attach-session" };
        command.args([verb, "-t", &session]).args(read_only.then_some("-r"));
        command.envs(own.map(|own| ("TMUX", own)));
        Ok(command)
    }

    pub(super) async fn find(&self, name: &str) -> anyhow::Result<Found> {
        let format = format!("#{{session_id}}:#{{pane_id}}:#{{session_name}}:#{{{OWNER}}}");
        let output = self.output(&[&["list-panes", "-a", "-F", &format]], Path::new("/")).await?;
        // A failure means that no server runs. Any other cause shows when one is started.
        let mut found = Found::default();
        for line in output.stdout.split(|&byte| byte == b'\n') {
            let fields: Vec<_> = line.splitn(4, |&byte| byte == b':').collect();
            if let [session, pane, named, owner] = fields[..]
                && named == name.as_bytes()
            {
                let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
                found.session = Some(text(session));
                if !owner.is_empty() && found.pane.is_none() {
                    found.pane = Some((text(pane), Folder::at(OsStr::from_bytes(owner))));
                }
            }
        }
        Ok(found)
    }

    /// Adds a window to `session`, or makes the session `name` with it. Returns the pane's id.
    pub(super) async fn new_pane(
        &self,
        name: &str,
        session: Option<&str>,
        directory: &Path,
    ) -> anyhow::Result<String> {
        let window = ["new-window", "-d", "-P", "-F", "#{pane_id}", "-n", WINDOW_NAME];
        // The limit is an option of the session, which a pane reads when it is made.
        let limit = |session, lines| vec!["set-option", "-t", session, "history-limit", lines];
        let Some(session) = session else {
            let new = ["new-session", "-d", "-s", name, "-x", COLUMNS, "-y", ROWS, "-P", "-F"];
            let new = [&new[..], &["#{session_id} #{window_id}"], &PLACEHOLDER].concat();
            let exact = format!("={name}:");
            let keep = ["set-option", "-t", &exact, "destroy-unattached", "off"];
            let ids = self.run_in(&[&new, &keep], directory).await?;
            let ids = ids.lines().find(|line| line.starts_with('$'));
            let (session, first) = ids.and_then(|it| it.split_once(' ')).context("no session")?;
            let replace = [&window[..], &["-k", "-t", first], &PLACEHOLDER].concat();
            return pane_id(self.run(&[&limit(session, SCROLLBACK), &replace]).await.context(
                "the new tmux session is gone at once (is `exit-unattached` on in tmux.conf?)",
            )?);
        };
        let theirs = self.run(&[&["show-options", "-qv", "-t", session, "history-limit"]]).await?;
        let restore = match theirs.trim() {
            "" => vec!["set-option", "-u", "-t", session, "history-limit"],
            lines => limit(session, lines),
        };
        let target = format!("{session}:");
        let add = [&window[..], &["-t", &target], &PLACEHOLDER].concat();
        pane_id(self.run(&[&limit(session, SCROLLBACK), &add, &restore]).await?)
    }

    /// Replaces whatever runs in `pane` with `program`, and gives it a relay.
    pub(super) async fn start(
        &self,
        pane: &str,
        folder: &Folder,
        program: &[&OsStr],
    ) -> anyhow::Result<()> {
        let words = |words: &[&str]| words.iter().map(OsString::from).collect::<Vec<_>>();
        let options = WINDOW_OPTIONS.iter();
        let mut commands: Vec<_> = options
            .map(|[name, value]| words(&["set-option", "-w", "-t", pane, name, value]))
            .collect();
        // This also makes the size manual, so a person who attaches doesn't shrink the window.
        commands.push(words(&["resize-window", "-t", pane, "-x", COLUMNS, "-y", ROWS]));
        let mut own = words(&["set-option", "-p", "-t", pane, OWNER]);
        own.push(folder.path().into());
        let mut respawn = words(&["respawn-pane", "-k", "-t", pane]);
        respawn.extend(program.iter().map(OsString::from));
        // tmux reads no output between commands, so the relay misses none.
        commands.extend([own, respawn, pipe(pane, folder)?]);
        self.run(&commands.iter().map(Vec::as_slice).collect::<Vec<_>>()).await.map(drop)
    }

    /// Gives a living shell a new relay.
    pub(super) async fn reconnect(&self, pane: &str, folder: &Folder) -> anyhow::Result<()> {
        self.run(&[&pipe(pane, folder)?]).await.map(drop)
    }

    /// The last `count` lines of the scrollback and the screen, with wrapped rows joined.
    pub(super) async fn lines(&self, pane: &str, count: usize) -> anyhow::Result<String> {
        let mut rows = count;
        loop {
            let size = ["display-message", "-p", "-t", pane, "#{history_size}"];
            let start = format!("-{rows}");
            let capture = ["capture-pane", "-p", "-J", "-t", pane, "-S", &start];
            let text = self.run(&[&size, &capture]).await?;
            let (history, text) = text.split_once('\n').unwrap_or_default();
            // The first line may be the end of a wrapped one, so one more is needed.
            let enough = text.trim_end().lines().nth(count).is_some();
            if enough || history.parse().is_ok_and(|history| rows >= history) || text.is_empty() {
                return Ok(last_lines(text, count));
            }
            rows = rows.saturating_mul(4);
        }
    }

    /// The screen as it looks, cut to its last `count` rows.
    pub(super) async fn screen(&self, pane: &str, count: usize) -> anyhow::Result<String> {
        Ok(last_lines(&self.run(&[&["capture-pane", "-p", "-t", pane]]).await?, count))
    }

    /// The working directory of the program in the foreground.
    pub(super) async fn directory(&self, pane: &str) -> Option<PathBuf> {
        let path =
            self.run(&[&["display-message", "-p", "-t", pane, "#{pane_current_path}"]]).await;
        Some(PathBuf::from(path.ok()?.trim_end_matches('\n'))).filter(|path| path.is_absolute())
    }

    fn command(&self) -> Command {
        let mut command = Command::new("tmux");
        // A client may pass no locale, and tmux would then replace all that isn't ASCII.
        command.env_clear().envs(&self.variables).arg("-u").args(&self.socket);
        command
    }

    async fn run(&self, commands: &[&[impl AsRef<OsStr>]]) -> anyhow::Result<String> {
        self.run_in(commands, Path::new("/")).await
    }

    async fn run_in(
        &self,
        commands: &[&[impl AsRef<OsStr>]],
        directory: &Path,
    ) -> anyhow::Result<String> {
        let output = self.output(commands, directory).await?;
        let complaint = String::from_utf8_lossy(&output.stderr);
        // tmux exits with 0 when it can't create its socket.
        let failed =
            !output.status.success() || (output.stdout.is_empty() && !complaint.is_empty());
        ensure!(!failed, "tmux failed: {}", complaint.trim());
        let text = String::from_utf8(output.stdout);
        Ok(text.unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned()))
    }

    async fn output(
        &self,
        commands: &[&[impl AsRef<OsStr>]],
        directory: &Path,
    ) -> anyhow::Result<std::process::Output> {
        let mut command = tokio::process::Command::from(self.command());
        for words in commands {
            command.args(words.iter().map(|word| literal(word.as_ref()))).arg(";");
        }
        command.current_dir(directory).stdin(Stdio::null()).kill_on_drop(true);
        let output = tokio::time::timeout(PATIENCE, command.output()).await;
        output.map_err(|_| anyhow!("the tmux server doesn't answer"))?.map_err(unavailable)
    }
}

fn pane_id(printed: String) -> anyhow::Result<String> {
    let id = printed.lines().find(|line| line.starts_with('%'));
    id.map(str::to_owned).context("tmux made no pane")
}

/// tmux takes a `;` at the end of any argument for the end of the command.
fn literal(word: &OsStr) -> OsString {
    match word.as_bytes().strip_suffix(b";") {
        Some(rest) => OsString::from_vec([rest, b"\\;"].concat()),
        None => word.into(),
    }
}

/// The command that starts a relay. Its text passes through strftime, tmux's formats and `sh`.
fn pipe(pane: &str, folder: &Folder) -> anyhow::Result<Vec<OsString>> {
    let binary = std::env::current_exe().context("cannot find the forge-bash binary")?;
    // Linux adds this to the path once an upgrade has replaced the file.
    let binary = binary.as_os_str().as_bytes();
    let binary = binary.strip_suffix(b" (deleted)").unwrap_or(binary);
    let words = [binary, b"relay", folder.path().as_os_str().as_bytes()];
    // The relay takes no settings, and those of whoever started tmux might not parse.
    let mut text = b"exec /usr/bin/env -i ".to_vec();
    for byte in words.map(super::launch::quoted).join(&b' ') {
        text.extend(std::iter::repeat_n(byte, if matches!(byte, b'%' | b'#') { 2 } else { 1 }));
    }
    text.extend(b" '#{pane_id}' '#{pane_tty}'");
    let words = ["pipe-pane", "-I", "-O", "-t", pane].map(OsString::from);
    Ok(words.into_iter().chain([OsString::from_vec(text)]).collect())
}

/// Without the blanks that pad rows and the empty rows below the cursor.
fn last_lines(text: &str, count: usize) -> String {
    let lines: Vec<_> = text.trim_end().lines().rev().take(count).map(str::trim_end).collect();
    lines.into_iter().rev().flat_map(|line| [line, "\n"]).collect()
}
