//! A length of time as an option gives it: `30d`.

use chrono::TimeDelta;

pub fn age(text: &str) -> Result<TimeDelta, &'static str> {
    let units = [('s', 1), ('m', 60), ('h', 3600), ('d', 86_400), ('w', 604_800)];
    let age = units.into_iter().find_map(|(unit, seconds)| {
        let count: u32 = text.strip_suffix(unit)?.parse().ok()?;
        TimeDelta::try_seconds(i64::from(count) * seconds)
    });
    age.ok_or("expected a whole number and s, m, h, d or w, such as 30d")
}
