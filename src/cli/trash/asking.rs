//! rm's `-f`, `-i`, `-I` and `--interactive`, each of which overrides those before it.

use std::io::{self, BufRead, Write};

use clap::{Arg, ArgAction, ArgMatches, Command, ValueEnum};

use crate::cli::tell;

/// The combined effect of the flags, applied in order.
#[derive(Default)]
pub struct Asking {
    pub when: When,
    /// A missing path is no error.
    pub force: bool,
    /// At least one of the flags was given.
    pub is_given: bool,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum When {
    #[default]
    #[value(aliases = ["no", "none"])]
    Never,
    Once,
    #[value(alias = "yes")]
    Always,
}

const FORCE: &str = "force";
const EACH: &str = "each";
const ONCE: &str = "once";
const INTERACTIVE: &str = "interactive";

/// Asks as rm does, with or without a terminal: on stderr, for a line on stdin. No line means no.
pub fn confirm(question: &str) -> bool {
    let _ = write!(io::stderr(), "forge-bash: {question}? ");
    let mut answer = Vec::new();
    let _ = io::stdin().lock().read_until(b'\n', &mut answer);
    if answer.is_empty() {
        tell("no answer came, so no");
    }
    matches!(answer.first(), Some(b'y' | b'Y'))
}

// Written out because the derived form forgets the order of flags.
impl clap::Args for Asking {
    fn augment_args(command: Command) -> Command {
        let flag = |id, when| {
            let arg = Arg::new(id).action(ArgAction::Append).num_args(0);
            arg.value_parser(clap::value_parser!(When)).default_missing_value(when)
        };
        command.args([
            flag(FORCE, "never").short('f').long(FORCE).help("Ignore paths that don't exist"),
            flag(EACH, "always").short('i').help("Ask about each path, and read stdin"),
            flag(ONCE, "once").short('I').help("Ask once, with -r or more than three paths"),
            flag(INTERACTIVE, "always")
                .long(INTERACTIVE)
                .num_args(0..=1)
                .require_equals(true)
                .value_name("WHEN")
                .help("Ask never, once as with -I, or always as with -i"),
        ])
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for Asking {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut given = Vec::new();
        for id in [FORCE, EACH, ONCE, INTERACTIVE] {
            if let (Some(positions), Some(values)) = (matches.indices_of(id), matches.get_many(id))
            {
                given.extend(positions.zip(values).map(|(position, &when)| (position, id, when)));
            }
        }
        given.sort_by_key(|&(position, ..)| position);
        let mut asking = Self { is_given: !given.is_empty(), ..Self::default() };
        for (_, id, when) in given {
            // As in GNU rm, a flag that asks also undoes an earlier `-f`.
            asking.when = when;
            if id == FORCE {
                asking.force = true;
            } else if when != When::Never {
                asking.force = false;
            }
        }
        Ok(asking)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}
