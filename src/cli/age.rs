//! A length of time as an option gives it: `30d`.

use chrono::TimeDelta;

const SECONDS_IN: [(char, i64); 5] =
    [('s', 1), ('m', 60), ('h', 3600), ('d', 86_400), ('w', 604_800)];

const EXPECTED: &str = "expected a whole number and s, m, h, d or w, such as 30d";

pub fn age(text: &str) -> Result<TimeDelta, &'static str> {
    for (unit, seconds) in SECONDS_IN {
        if let Some(count) = text.strip_suffix(unit) {
            let count: u32 = count.parse().map_err(|_| EXPECTED)?;
            return TimeDelta::try_seconds(i64::from(count) * seconds).ok_or(EXPECTED);
        }
    }
    Err(EXPECTED)
}
