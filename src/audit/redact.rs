//! Takes secrets out of a command before it is recorded.

use regex::Regex;

/// The entry of the `redact` setting that stands for [`SECRETS`].
pub const BUILT_IN_SECRETS: &str = "secrets";

/// What a record has in place of a secret.
const REDACTED: &str = "[REDACTED]";

/// Stands in the patterns below for one shell word, bare or quoted.
const WORD: &str = r#"(?:"[^"]*"|'[^']*'|[^\s"';&|]+)"#;

/// Where a pattern has a group named `secret`, only that goes.
const SECRETS: &[&str] = &[
    // API_KEY=…, --password=…, ?token=…, "secret": "…"
    r#"(?i-u:secret|token|passw(?:or)?d|passphrase|credentials?|(?:api|access|private|secret)[_-]?key|_pass|_pwd)(?:[_-][A-Za-z0-9_-]*)?(?:=|["']?: *)(?<secret>{word})"#,
    r"--[a-z-]*(?:password|passphrase|token|secret|api-key) +(?<secret>{word})",
    r#"(?i-u:authorization): *(?:[A-Za-z]+ +)?(?<secret>[^\s"']+)"#,
    r"(?i-u:bearer) +(?<secret>[A-Za-z0-9._~+/=-]{8,})",
    // Passwords in a URL, and after the options that take one.
    r"://[^\s/:@]*:(?<secret>[^\s/]+)@",
    r#"curl [^\n|;]*?(?:-u|--user)[ =]*["']?[^\s:]+:(?<secret>[^\s"']+)"#,
    r"(?:sshpass +-p *|mysql[a-z]* (?:[^\n|;]*? )?-p)(?<secret>{word})",
    // Tokens that their issuers mark with a prefix.
    r"(?-u:\b)(?:gh[pousr]_|github_pat_|glpat-|sk-|[sr]k_(?:live|test)_|xox[a-z]-|npm_|hf_|pypi-|AIza)[A-Za-z0-9_-]{20,}",
    r"(?:AKIA|ASIA)[A-Z0-9]{16}",
    r"eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]*",
    r"(?s)-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(?:-----END [A-Z ]*PRIVATE KEY-----|$)",
];

pub struct Redactor {
    /// The `redact` setting that this was compiled from.
    pub setting: Vec<String>,
    patterns: Vec<Regex>,
}

impl Redactor {
    pub fn new(setting: &[String]) -> Result<Self, regex::Error> {
        let mut patterns = Vec::new();
        for entry in setting {
            if entry == BUILT_IN_SECRETS {
                for pattern in SECRETS {
                    patterns.push(Regex::new(&pattern.replace("{word}", WORD))?);
                }
            } else {
                patterns.push(Regex::new(entry)?);
            }
        }
        Ok(Self { setting: setting.to_vec(), patterns })
    }

    /// Every pattern sees the original text, so that one can't hide a secret from the next.
    pub fn apply(&self, text: &str) -> String {
        let matches = self.patterns.iter().flat_map(|pattern| pattern.captures_iter(text));
        let secrets = matches.filter_map(|found| found.name("secret").or(found.get(0)));
        let mut secrets: Vec<_> = secrets.filter(|secret| !secret.is_empty()).collect();
        secrets.sort_unstable_by_key(regex::Match::start);
        let (mut redacted, mut done) = (String::new(), 0);
        for secret in secrets {
            if secret.start() >= done {
                redacted.extend([&text[done..secret.start()], REDACTED]);
            }
            done = done.max(secret.end());
        }
        redacted + &text[done..]
    }
}
