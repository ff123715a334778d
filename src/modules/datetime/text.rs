//! The ISO 8601 forms, of which only the commonest are read here, and `repr`.

use super::clock::Time;
use super::date::Date;
use super::moment::DateTime;
use super::zone;
use crate::ops::native::prelude::*;

/// Appends the last `width` digits of `number`.
#[inline(always)]
pub fn push_digits(text: &mut String, number: impl Into<i32>, width: u32) {
    let number = number.into() as u32;
    (0..width).rev().for_each(|place| text.push(char::from(b'0' + (number / 10u32.pow(place) % 10) as u8)));
}

pub fn push_date(text: &mut String, date: Date) {
    push_digits(text, date.year, 4);
    for field in [date.month, date.day] {
        text.push('-');
        push_digits(text, field, 2);
    }
}

pub fn date(date: Date) -> String {
    let mut text = String::with_capacity(48);
    push_date(&mut text, date);
    text
}

/// Appends the first `len` characters of `HH:MM:SS.ffffff`.
pub fn push_clock(text: &mut String, time: Time, len: usize) {
    let end = text.len() + len;
    for (field, separator) in [(time.hour, ':'), (time.minute, ':'), (time.second, '.')] {
        push_digits(text, field, 2);
        text.push(separator);
    }
    push_digits(text, time.microsecond, 6);
    text.truncate(end);
}

pub fn push_time(text: &mut String, time: Time, precision: &str, utc_offset: Option<i128>) -> Result<()> {
    let len = match precision {
        "hours" => 2,
        "minutes" => 5,
        "seconds" => 8,
        "auto" if time.microsecond == 0 => 8,
        "milliseconds" => 12,
        "auto" | "microseconds" => 15,
        _ => raise!(ValueError, "Unknown timespec value"),
    };
    push_clock(text, time, len);
    text.extend(utc_offset.map(offset));
    Ok(())
}

pub fn offset(micros: i128) -> String {
    let size = Time::at(micros.abs(), None);
    let len = match (size.second, size.microsecond) {
        (0, 0) => 5,
        (_, 0) => 8,
        _ => 15,
    };
    let mut text = String::with_capacity(16);
    text.push(if micros < 0 { '-' } else { '+' });
    push_clock(&mut text, size, len);
    text
}

/// A call of `class`, as a `repr` shows it.
pub fn call(class: Gc<Type>, arguments: &str) -> String {
    class.native.map_or_else(|| format!("{}({arguments})", class.name()), |def| format!("{}({arguments})", def.name))
}

/// The `repr` of a date, a time or a datetime.
pub fn repr(t: &Thread, class: Gc<Type>, date: Option<Date>, time: Option<Time>) -> Result<String> {
    let day = date.iter().flat_map(|date| [date.year.into(), date.month.into(), date.day.into()]);
    let clock = time.iter().flat_map(|time| {
        let len = if time.microsecond != 0 { 4 } else { 2 + usize::from(time.second != 0) };
        [time.hour.into(), time.minute.into(), time.second.into(), time.microsecond].into_iter().take(len)
    });
    let mut arguments = String::with_capacity(64);
    for field in day.chain(clock) {
        arguments.push_str(if arguments.is_empty() { "" } else { ", " });
        push_digits(&mut arguments, field, field.max(1).ilog10() + 1);
    }
    let fold = if time.is_some_and(|time| time.fold == 1) { ", fold=1" } else { "" };
    let zone = time.and_then(|time| time.zone).map(|zone| ops::repr(t, zone)).transpose()?;
    let zone = zone.map(|zone| format!(", tzinfo={zone}")).unwrap_or_default();
    arguments.extend(if date.is_some() { [fold, &zone] } else { [&zone, fold] });
    Ok(call(class, &arguments))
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
