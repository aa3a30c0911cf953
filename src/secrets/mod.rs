//! Finds secrets in text, and puts markers in their place.
//!
//! | File | Its job |
//! |---|---|
//! | `sources`, `env_files`, `listings`, `dotenv` | Collect the known values, from variables and `.env` files |
//! | `known` | Find those values, also encoded or in part |
//! | `forms`, `private_key` | Find what its own form gives away |
//! | `commands` | Find the passwords that only a command's text shows to be such |
//! | `rules` | The data behind all of them, from `policy/secrets.yaml` |
//! | `masker`, `marker` | Hide the secrets of one reply, and recognise a marker that comes back |

mod commands;
mod dotenv;
mod env_files;
mod forms;
mod known;
mod listings;
pub mod marker;
mod masker;
mod private_key;
mod rules;
mod sources;

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

pub use masker::Masker;
pub use sources::Secrets;

/// No piece of a secret that is this many bytes long may show.
const FRAGMENT: usize = 8;

#[derive(PartialEq)]
pub struct Secret {
    /// Its variable, or its kind.
    pub name: String,
    pub origin: Origin,
    value: String,
}

#[derive(PartialEq)]
pub enum Origin {
    Environment,
    File(PathBuf),
    Form,
}

/// A stretch of a text that is a secret, or a part or an encoding of one.
#[derive(Clone)]
pub struct Found {
    pub range: Range<usize>,
    pub secret: Arc<Secret>,
}

/// Whether the rest of a secret may follow a text.
#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    Whole,
    MayGoOn,
}

impl Found {
    /// The stretch, and the marker to put there.
    pub fn mask(self) -> (Range<usize>, String) {
        (self.range, self.secret.marker())
    }

    fn of_kind(name: &str, text: &str, range: Range<usize>) -> Self {
        let value = text[range.clone()].to_owned();
        Self { range, secret: Arc::new(Secret { name: name.into(), origin: Origin::Form, value }) }
    }
}

impl Ending {
    /// Output that stops in the middle of a line may have been cut there.
    pub fn of_output(text: &str) -> Self {
        if text.ends_with('\n') { Self::Whole } else { Self::MayGoOn }
    }

    /// Whether `text` breaks off at the offset `at`, by its end or by an ellipsis.
    fn breaks_off(self, text: &str, at: usize) -> bool {
        let rest = &text.as_bytes()[at..];
        rest.starts_with("…".as_bytes()) || (self == Self::MayGoOn && rest.is_empty())
    }
}

/// Sorts the secrets, and joins those that overlap. A variable's name says more than a kind, and wins.
fn merged(mut all: Vec<Found>) -> Vec<Found> {
    all.sort_by_key(|found| (found.range.start, usize::MAX - found.range.end));
    all.dedup_by(|next, kept| {
        let overlaps = next.range.start < kept.range.end;
        if overlaps {
            kept.range.end = kept.range.end.max(next.range.end);
            if kept.secret.origin == Origin::Form && next.secret.origin != Origin::Form {
                kept.secret = next.secret.clone();
            }
        }
        overlaps
    });
    all
}

/// `text` with each of the ranges, which are in order and apart, replaced.
pub fn replaced(text: &str, masks: &[(Range<usize>, String)]) -> String {
    let (mut result, mut done) = (String::new(), 0);
    for (range, marker) in masks {
        result.extend([&text[done..range.start], marker]);
        done = range.end;
    }
    result + &text[done..]
}

fn looks_random(text: &[u8]) -> bool {
    switches(text) >= (text.len() / 8).max(3)
}

/// How often `text` switches between digits, small letters and capitals. Generated text keeps
/// doing that, and words don't.
fn switches(text: &[u8]) -> usize {
    let is_switch = |pair: &&[u8]| match (pair[0], pair[1]) {
        (b'a'..=b'z', b'A'..=b'Z') => true,
        (b'0'..=b'9', other) | (other, b'0'..=b'9') => other.is_ascii_alphabetic(),
        _ => false,
    };
    text.windows(2).filter(is_switch).count()
}
