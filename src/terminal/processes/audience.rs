//! What a program makes of the text that it is given, by its name.

use super::Process;

/// From the least to the most closely checked.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Audience {
    /// Known not to be a shell, so that rules about shell commands say nothing about its input.
    Language,
    /// Passes it to another machine or a container.
    Remote,
    /// Might pass it to a shell here.
    Other,
    /// An interactive shell inside ours.
    Shell,
}

/// Languages whose line editor indents each new line by itself.
const INDENTING: &str = "python ipython bpython pypy irb ruby julia";

/// Programs by name, without any version at its end.
const KNOWN: &[(Audience, &str)] = &[
    (Audience::Language, INDENTING),
    (Audience::Language, "node nodejs deno bun lua luajit php"),
    (Audience::Language, "R ghci ghc erl beam.smp iex jshell octave bc dc gdb lldb"),
    (Audience::Language, "psql mysql mariadb sqlite duckdb redis-cli valkey-cli mongosh"),
    (Audience::Language, "vi vim vim.basic vim.tiny vim.nox vim.gtk view nvim nano pico emacs"),
    (Audience::Language, "emacs-nox ed micro hx helix kak joe less more most top htop"),
    (Audience::Remote, "ssh autossh mosh-client telnet docker docker-compose podman nerdctl"),
    (Audience::Remote, "kubectl oc"),
    (Audience::Shell, "sh bash rbash dash ash zsh ksh mksh yash fish csh tcsh"),
];

impl Process {
    /// As [`Self::named`], but a shell that runs a script reads no commands.
    pub(super) fn audience(&self) -> Audience {
        match self.named() {
            Audience::Shell if !self.is_interactive() => Audience::Other,
            audience => audience,
        }
    }

    pub(super) fn named(&self) -> Audience {
        let look_up = |name| KNOWN.iter().find(|(_, names)| lists(names, name));
        self.names().find_map(look_up).map_or(Audience::Other, |&(audience, _)| audience)
    }

    pub(super) fn indents_by_itself(&self) -> bool {
        self.names().any(|name| lists(INDENTING, name))
    }

    /// The kernel's name for the process, and then its own: a runtime may rename its main thread.
    fn names(&self) -> impl Iterator<Item = &str> {
        let own = self.arguments.first().and_then(|path| path.rsplit('/').next());
        [self.name.as_str()].into_iter().chain(own)
    }

    /// Whether a shell with these arguments reads commands from the terminal.
    fn is_interactive(&self) -> bool {
        let mut words = self.arguments.iter().skip(1);
        while let Some(word) = words.next() {
            if ["--rcfile", "--init-file", "-o", "+o", "-O", "+O"].contains(&word.as_str()) {
                words.next();
            } else if !word.starts_with(['-', '+']) {
                return false;
            }
        }
        true
    }
}

fn lists(names: &str, name: &str) -> bool {
    let name = name.trim_start_matches('-');
    let name = name.trim_end_matches(|it: char| it.is_ascii_digit() || it == '.');
    names.split(' ').any(|known| known.eq_ignore_ascii_case(name))
}
