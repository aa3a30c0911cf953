//! The options that choose which records are shown.

use chrono::{DateTime, Local, NaiveDate, NaiveDateTime, NaiveTime, Utc};
use regex::Regex;

use crate::audit::Outcome;
use crate::cli::age::age;

#[derive(clap::Args)]
pub struct Filter {
    /// Only records from then on: an age (30m, 2h, 7d), a local date or time, or an RFC 3339 time
    #[arg(long, global = true, value_name = "WHEN", value_parser = moment)]
    since: Option<DateTime<Utc>>,

    /// Only commands that match this regex
    #[arg(long, global = true, value_name = "REGEX", allow_hyphen_values = true)]
    grep: Option<Regex>,

    /// Only commands that ended with a code other than 0, or were cut short
    #[arg(long)]
    failed: bool,

    /// Only commands that were refused; with --failed, both kinds
    #[arg(long)]
    blocked: bool,
}

impl Filter {
    pub fn admits(&self, time: DateTime<Utc>, text: &str) -> bool {
        self.since.is_none_or(|since| time >= since)
            && self.grep.as_ref().is_none_or(|pattern| pattern.is_match(text))
    }

    pub fn asks_for_outcome(&self) -> bool {
        self.failed || self.blocked
    }

    pub fn admits_outcome(&self, outcome: &Outcome) -> bool {
        !self.asks_for_outcome()
            || (self.failed && outcome.failed())
            || (self.blocked && matches!(outcome, Outcome::Blocked { .. }))
    }
}

fn moment(text: &str) -> Result<DateTime<Utc>, &'static str> {
    let exact = || DateTime::parse_from_rfc3339(text).ok().map(|time| time.to_utc());
    let expected = "expected an age such as 30m, 2h or 7d, or a time such as 2026-03-01 14:30";
    let ago = age(text).ok().and_then(|age| Utc::now().checked_sub_signed(age));
    ago.or_else(exact).or_else(|| local(text)).ok_or(expected)
}

fn local(text: &str) -> Option<DateTime<Utc>> {
    let text = text.replace('T', " ");
    let time = NaiveDateTime::parse_from_str(&text, "%F %T")
        .or_else(|_| NaiveDateTime::parse_from_str(&text, "%F %R"))
        .or_else(|_| {
            NaiveDate::parse_from_str(&text, "%F").map(|day| day.and_time(NaiveTime::MIN))
        });
    Some(time.ok()?.and_local_timezone(Local).earliest()?.to_utc())
}
