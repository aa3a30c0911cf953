//! Builds random bash around `mark`, a harmless program, from the forms in `places.rs` and
//! `words.rs`. In a form, `¤` is a script, `§` a script as one quoted word, `¬` a script escaped for
//! backticks, and `№` a number that is new each time.
//!
//! Bash runs these, so they are harmless by construction: no path leaves the scratch folder, and a
//! script that is garbled has no slash that could make one, and nothing that could spin or hang.

use fastrand::Rng;

use super::places::PLACES;
use super::words::{ARGUMENTS, MENTIONS, NAMES, WRAPPERS};

const GARBLE: &[&str] = &[
    "'", "\"", "`", "\\", "\\\n", "\n", " ", "\t", "\r", "#", ";", "&", "|", "(", ")", "{", "}",
    "[", "]", "$", "<", ">", "=", "!", "$(", "${", "<<", "-", "1", "é",
];

const UNSAFE_TO_GARBLE: &[&str] = &["/", "while", "for ((", "coproc"];

const ONLY_IN_BASH_5_3: &[&str] = &["${ ", "${|", "${\n"];

/// The bash that will run the scripts.
#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    Older,
    Bash53,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// `mark` stands only where it is data.
    Mentions,
    Runs,
    /// Like `Runs`, but then a character or two is inserted or removed.
    Garbled,
}

pub struct Script {
    pub text: String,
    pub kind: Kind,
}

pub fn script(seed: u64, dialect: Dialect) -> Script {
    let mut rng = Rng::with_seed(seed);
    let kind = match rng.u8(0..10) {
        0..2 => Kind::Mentions,
        2..7 => Kind::Runs,
        _ => Kind::Garbled,
    };
    let mut left_out = Vec::new();
    if kind == Kind::Garbled {
        left_out.extend(UNSAFE_TO_GARBLE);
    }
    if dialect == Dialect::Older {
        left_out.extend(ONLY_IN_BASH_5_3);
    }
    let depth = rng.usize(0..4);
    let mut writer = Writer { rng, kind, left_out, numbers: 0 };
    let mut text = writer.script(depth);
    if kind == Kind::Garbled {
        writer.garble(&mut text);
    }
    Script { text, kind }
}

struct Writer {
    rng: Rng,
    kind: Kind,
    /// A form that holds one of these isn't used.
    left_out: Vec<&'static str>,
    numbers: usize,
}

impl Writer {
    fn allows(&self, form: &str) -> bool {
        !self.left_out.iter().any(|text| form.contains(text))
    }

    fn pick(&mut self, forms: &[&'static str]) -> &'static str {
        let allowed: Vec<_> = forms.iter().filter(|form| self.allows(form)).collect();
        self.rng.choice(allowed).unwrap()
    }

    fn script(&mut self, depth: usize) -> String {
        if depth > 0 {
            let place = self.pick(PLACES);
            self.fill(place, |writer| writer.script(depth - 1))
        } else if self.kind == Kind::Mentions {
            self.pick(MENTIONS).into()
        } else {
            self.command()
        }
    }

    fn command(&mut self) -> String {
        let is_allowed =
            |(setting, name): &&(&str, &str)| self.allows(setting) && self.allows(name);
        let names: Vec<_> = NAMES.iter().filter(is_allowed).collect();
        let &(setting, name) = self.rng.choice(names).unwrap();
        let mut words = vec![name];
        for _ in 0..self.rng.usize(0..4) {
            words.push(self.pick(ARGUMENTS));
        }
        let command = self.pick(WRAPPERS).replace('¤', &words.join(" "));
        self.fill(setting, |_| command.clone())
    }

    /// Replaces the signs in `form`, with a script from `inner` for each that stands for one.
    fn fill(&mut self, form: &str, inner: impl Fn(&mut Self) -> String) -> String {
        self.numbers += 1;
        let number = self.numbers.to_string();
        let filled = form.chars().map(|sign| match sign {
            '¤' => inner(self),
            '§' => format!("'{}'", inner(self).replace('\'', r"'\''")),
            '¬' => inner(self).replace('\\', r"\\").replace('`', r"\`").replace('$', r"\$"),
            '№' => number.clone(),
            other => other.into(),
        });
        filled.collect()
    }

    fn garble(&mut self, text: &mut String) {
        for _ in 0..self.rng.usize(1..3) {
            let at = text.floor_char_boundary(self.rng.usize(0..text.len()));
            if self.rng.bool() {
                text.insert_str(at, self.pick(GARBLE));
            } else {
                text.remove(at);
            }
        }
        assert!(!text.contains('/'));
    }
}
