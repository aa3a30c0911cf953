//! Builds random bash around `mark`, a harmless program.
//!
//! Bash runs these, so they are harmless by construction: no slash is ever written, so every path
//! stays in the scratch folder, and a script that could then spin or hang is never garbled.

use fastrand::Rng;

/// Where a script can stand. `¤` is the script, `§` the script as one quoted word, `¬` the script
/// escaped for backticks, and `№` a number that is new each time.
const PLACES: &[&str] = &[
    "¤; ¤",
    "¤\n¤",
    "¤\n\n# it's a note\n¤",
    "true && ¤",
    "false || ¤",
    "true &&\n¤",
    "echo a | ¤",
    "¤ | cat",
    "echo a | cat | cat\n¤",
    "true |& ¤",
    "{ ¤; } & wait",
    "{ ¤; }",
    "{\n¤\n} 2>f",
    "( ¤ )",
    "( ¤\n) >f",
    "! { ¤; }",
    "time { ¤; }",
    "coproc { ¤; }; wait",
    "if ¤; then :; fi",
    "if true; then ¤; else :; fi",
    "if false\nthen :\nelif true\nthen ¤\nfi",
    "if [[ a < b && ( -n a ) ]] then ¤; fi",
    "[[ a =~ ^(a|b#)$ ]] && ¤",
    "[ a = a ] && ¤",
    "for i in 1 2; do ¤; done",
    "for i in 1; { ¤; }",
    "set -- a; for i do ¤; done",
    "for ((n№ = 0; n№ < 1; n№++)); do ¤; done",
    "while true; do ¤; break; done",
    "case a in a) ¤;; esac",
    "case a in\n(b|a)\n¤\nesac",
    "case a in a) ;& b) ¤;; esac",
    "f№() { ¤; }; f№",
    "function f№ { ¤; }\nf№ a",
    "f№() if true; then ¤; fi; f№",
    "f№() ( ¤ ); f№",
    "echo $( ¤ )",
    "echo \"a $( ¤\n) b\"",
    "x=$( ¤ )",
    "export y=\"$( ¤ )\"",
    "a=(1 $( ¤ ))",
    "echo `¬`",
    "echo `true` `¬`",
    ": ${u:-$( ¤ )}",
    ": \"${u:-`¬`}\"",
    ": ${HOME#$( ¤ )}",
    ": $(( 1 + $( { ¤; } >f )0 ))",
    "(( $( { ¤; } >f )1 ))",
    "a[$( { ¤; } >f )1]=b",
    "[[ a == *$( ¤ )* ]]",
    "case $( ¤ ) in *) esac",
    "case a in $( ¤ )) esac",
    "for i in $( ¤ ); do :; done",
    "cat <( ¤ )",
    "cat < <( ¤ )",
    "cat <<< \"$( ¤ )\"",
    ": >\"f$( { ¤; } >f )\"",
    "{ cat <<E№\n  '$( ¤ )'\nE№\n}",
    "{ cat <<E№; eval §\nit's\nE№\n}",
    "{ cat <<-'E№'\n\t$(\n E№\n\tE№\n¤; }",
    "{ cat <<A№ <<B№\nB№\nA№\n\"\nB№\n¤; }",
    "{ bash <<'E№'\n¤\nE№\n}",
    "eval §",
    "bash -c §",
    "bash -ec -- § a",
    "bash <<< §",
    "echo § | bash",
    "printf '%s\\n' § | bash -s",
    "( trap § EXIT )",
    "source <(echo §)",
    "c№=§; eval \"$c№\"",
    "env A=1 bash -c §",
    "echo a | xargs -I% bash -c §",
];

const WRAPPERS: &[&str] = &[
    "",
    "",
    "",
    "",
    "x=1 ",
    "x=$y\\ z ",
    "a[1 + 1]=2 ",
    ">f ",
    "2>&1 <f ",
    "command ",
    "time -p ",
    "! ",
    "env ",
    "env -u A B=1 ",
    "timeout -s KILL 20 ",
    "nice -n 1 ",
    "nohup ",
    "$u ",
    "builtin command -- ",
];

/// The spellings of `mark`, after what must come before them.
const NAMES: &[(&str, &str)] = &[
    ("", "mark"),
    ("", "mark"),
    ("", "mark"),
    ("", "'mark'"),
    ("", "\\mark"),
    ("", "m\"a\"\\rk"),
    ("", "ma\\\nrk"),
    ("", "$'\\x6d\\141rk'"),
    ("", "{mark,}"),
    ("", "ma${u}rk"),
    ("", "${u:-mark}"),
    ("", "$(echo mark)"),
    ("", "`printf m%sk ar`"),
    ("v=mark; ", "$v"),
    ("v=(mark a); ", "\"${v[@]}\""),
    ("v=ma; v+=rk; ", "\"$v\""),
    ("v=a.mark; ", "${v#*.}"),
    ("v='mark  -r'; ", "$v"),
    ("set -- mark b; ", "\"$@\""),
    ("v=a; true && v=mark; ", "$v"),
    ("read v <<< mark; ", "$v"),
];

const ARGUMENTS: &[&str] = &[
    "a",
    "-rf",
    "--long=a",
    "'a b'",
    "\"a'b\"",
    "a\\ b",
    "''",
    "\"\"a",
    "a#b",
    "\\#",
    "$'a\\tb\\\\'",
    "{a,b}c",
    "{1..3}",
    "{a}",
    "a\\\nb",
    "\"a\nb\"",
    "é",
    "\"\\a\\$\\\"\"",
    "a$",
    "==",
    "=~",
    "]",
    "}",
    "{",
    "!",
    "done",
    "x=1",
    ">f",
    "2>&1",
    "0<f",
    "<<<a",
    "\"${u:-a b}\"",
    "${u:-a b}",
    "\"$(echo a  b)\"",
    "$(echo a  b)",
    "'*'",
];

/// Commands that only mention `mark`.
const MENTIONS: &[&str] = &[
    "echo mark",
    "echo '$(mark)'",
    "echo \"\\$(mark); mark\"",
    "echo \\`mark\\`",
    "x=mark",
    "a=(mark)",
    "echo a\\; mark",
    "{ : # ; mark\n}",
    "command -v mark",
    "cat <<< mark",
    "echo $'\\'; mark'",
    "((mark))",
    "{ cat <<'E'\n$(mark)\nE \nmark\nE\n}",
    "{ cat <<E\n\\$(mark)\nmark\nE\n}",
    "case a in mark) esac",
    "for mark in mark; do :; done",
    "echo ${u:-'$(mark)'}",
    "env -u mark true",
    "[[ mark ]]",
    "echo a \\\nmark",
];

const GARBLE: &[&str] = &[
    "'", "\"", "`", "\\", "\\\n", "\n", " ", "\t", "\r", "#", ";", "&", "|", "(", ")", "{", "}",
    "[", "]", "$", "<", ">", "=", "!", "$(", "${", "<<", "-", "1", "é",
];

pub struct Script {
    pub text: String,
    /// `mark` stands only where it is data.
    pub is_harmless: bool,
    pub is_garbled: bool,
}

struct Writer {
    rng: Rng,
    numbers: usize,
    is_harmless: bool,
}

pub fn script(seed: u64) -> Script {
    let mut rng = Rng::with_seed(seed);
    let (kind, depth) = (rng.u8(0..10), rng.usize(0..4));
    let mut writer = Writer { rng, numbers: 0, is_harmless: kind < 2 };
    let mut text = writer.script(depth);
    let is_garbled =
        kind >= 7 && !["while", "for ((", "coproc"].iter().any(|may_hang| text.contains(may_hang));
    for _ in 0..if is_garbled { writer.rng.usize(1..3) } else { 0 } {
        let at = text.floor_char_boundary(writer.rng.usize(0..text.len()));
        match writer.rng.bool() {
            true => text.insert_str(at, writer.pick(GARBLE)),
            false => drop(text.remove(at)),
        }
    }
    assert!(!text.contains('/'));
    Script { text, is_harmless: writer.is_harmless, is_garbled }
}

impl Writer {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn script(&mut self, depth: usize) -> String {
        if depth == 0 {
            return self.command();
        }
        self.numbers += 1;
        let number = self.numbers.to_string();
        let fill = self.pick(PLACES).chars().map(|c| match c {
            '¤' => self.script(depth - 1),
            '§' => format!("'{}'", self.script(depth - 1).replace('\'', r"'\''")),
            '¬' => {
                self.script(depth - 1).replace('\\', r"\\").replace('`', r"\`").replace('$', r"\$")
            }
            '№' => number.clone(),
            other => other.into(),
        });
        fill.collect()
    }

    fn command(&mut self) -> String {
        if self.is_harmless {
            return self.pick(MENTIONS).into();
        }
        let (before, name) = self.pick(NAMES);
        let mut command = [before, self.pick(WRAPPERS), name].concat();
        for _ in 0..self.rng.usize(0..4) {
            command.extend([" ", self.pick(ARGUMENTS)]);
        }
        if before.is_empty() { command } else { format!("{{ {command}; }}") }
    }
}
