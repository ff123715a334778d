//! The ISO 8601 forms. Only the commonest are read here.

use super::clock::Time;
use super::date::Date;
use super::moment::DateTime;
use super::zone;
use crate::ops::native::prelude::*;

pub fn date(date: Date) -> String {
    format!("{:04}-{:02}-{:02}", date.year, date.month, date.day)
}

fn full_time(time: Time) -> String {
    format!("{:02}:{:02}:{:02}.{:06}", time.hour, time.minute, time.second, time.microsecond)
}

pub fn time(time: Time, precision: &str, utc_offset: Option<i128>) -> Result<String> {
    let mut text = full_time(time);
    text.truncate(match precision {
        "hours" => 2,
        "minutes" => 5,
        "seconds" => 8,
        "auto" if time.microsecond == 0 => 8,
        "milliseconds" => 12,
        "auto" | "microseconds" => 15,
        _ => raise!(ValueError, "Unknown timespec value"),
    });
    text.extend(utc_offset.map(offset));
    Ok(text)
}

pub fn offset(micros: i128) -> String {
    let size = Time::at(micros.abs(), None);
    let len = match (size.second, size.microsecond) {
        (0, 0) => 5,
        (_, 0) => 8,
        _ => 15,
    };
    format!("{}{}", if micros < 0 { '-' } else { '+' }, &full_time(size)[..len])
}

fn number(digits: &[u8]) -> Option<i32> {
    digits.iter().try_fold(0, |sum, digit| digit.is_ascii_digit().then(|| sum * 10 + i32::from(digit - b'0')))
}

pub fn parse_date(text: &[u8]) -> Option<Date> {
    let [_, _, _, _, b'-', _, _, b'-', _, _] = text else { return None };
    Date::new(number(&text[..4])?, number(&text[5..7])?, number(&text[8..])?).ok()
}

pub fn parse_moment(t: &Thread, text: &[u8]) -> Option<DateTime> {
    let (date, rest) = text.split_at_checked(10)?;
    let (clock, zone) = match *rest {
        [] => return Some(DateTime { date: parse_date(date)?, time: Time::at(0, None) }),
        [ref clock @ .., b'Z'] => (clock, Some(zone::utc(t))),
        [ref clock @ .., sign @ (b'+' | b'-'), a, b, b':', c, d] => {
            let micros = i128::from(number(&[a, b])? * 60 + number(&[c, d])?) * 60_000_000;
            (clock, Some(zone::fixed(t, if sign == b'-' { -micros } else { micros }).ok()?))
        }
        _ => (rest, None),
    };
    let [b'T' | b' ', _, _, b':', _, _, b':', _, _, fraction @ ..] = clock else { return None };
    let microsecond = match fraction {
        [] => 0,
        [b'.', digits @ ..] if (1..=6).contains(&digits.len()) => number(digits)? * 10_i32.pow(6 - digits.len() as u32),
        _ => return None,
    };
    let fields = [number(&clock[1..3])?, number(&clock[4..6])?, number(&clock[7..9])?, microsecond, 0];
    Some(DateTime { date: parse_date(date)?, time: Time::new(fields, zone).ok()? })
}
