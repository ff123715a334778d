//! Clocks, and the C library's calendar and time zones.

use std::cell::Cell;
use std::ffi::{CStr, CString, OsStr};
use std::{mem, ptr};

use rustix::fs::Timespec;
use rustix::io::{Errno, Result};

use super::descriptor::checked;
use crate::sync::{Acquire, AtomicU64, Mutex, Release, RwLock};

/// Held by whatever has the C library read or change the zone.
static ZONE: Mutex<()> = Mutex::new(());
/// Goes up when the zone changes.
static ZONE_NUMBER: AtomicU64 = AtomicU64::new(1);

unsafe extern "C" {
    fn tzset();
}

#[inline]
fn ask(call: unsafe extern "C" fn(i32, *mut libc::timespec) -> i32, clock: i32) -> Result<Timespec> {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: both calls that are passed here take any number, and only fill the struct.
    checked(unsafe { call(clock, &mut time) }).map(|_| Timespec { tv_sec: time.tv_sec, tv_nsec: time.tv_nsec })
}

#[inline]
pub fn now(clock: i32) -> Result<Timespec> {
    ask(libc::clock_gettime, clock)
}

pub fn resolution(clock: i32) -> Result<Timespec> {
    ask(libc::clock_getres, clock)
}

/// A moment in the calendar. The fields count as C's do: years from 1900, months and days of the year from 0, and days
/// of the week from Sunday.
#[derive(Clone, Default)]
pub struct Civil {
    /// Year, month, day, hour, minute, second, day of the week, day of the year, and whether it is summer time.
    pub fields: [i32; 9],
    pub zone: Option<CString>,
    /// Seconds east of UTC.
    pub offset: i64,
}

fn with_broken_down<R>(seconds: i64, is_local: bool, read: impl FnOnce(&libc::tm) -> R) -> Result<R> {
    let (_zone, convert) = (ZONE.lock(), if is_local { libc::localtime_r } else { libc::gmtime_r });
    // SAFETY: the struct is plain data, which the call only fills.
    unsafe {
        let mut time = mem::zeroed();
        convert(&seconds, &mut time).as_ref().map(read).ok_or(Errno::OVERFLOW)
    }
}

impl Civil {
    fn to_system(&self) -> libc::tm {
        let [tm_year, tm_mon, tm_mday, tm_hour, tm_min, tm_sec, tm_wday, tm_yday, tm_isdst] = self.fields;
        let (tm_zone, tm_gmtoff) = (self.zone.as_deref().map_or(ptr::null(), CStr::as_ptr), self.offset);
        libc::tm { tm_year, tm_mon, tm_mday, tm_hour, tm_min, tm_sec, tm_wday, tm_yday, tm_isdst, tm_gmtoff, tm_zone }
    }

    pub fn at(seconds: i64, is_local: bool) -> Result<Civil> {
        let (time, zone) = with_broken_down(seconds, is_local, |time| {
            // SAFETY: the name lasts while the zone's lock is held.
            (*time, (!time.tm_zone.is_null()).then(|| unsafe { CStr::from_ptr(time.tm_zone) }.to_owned()))
        })?;
        let libc::tm { tm_year, tm_mon, tm_mday, tm_hour, tm_min, tm_sec, tm_wday, tm_yday, tm_isdst, .. } = time;
        let fields = [tm_year, tm_mon, tm_mday, tm_hour, tm_min, tm_sec, tm_wday, tm_yday, tm_isdst];
        Ok(Civil { fields, zone, offset: time.tm_gmtoff })
    }

    /// Seconds since the epoch, taking this as local time.
    pub fn to_seconds(&self) -> Option<i64> {
        let (_zone, mut time) = (ZONE.lock(), libc::tm { tm_wday: -1, ..self.to_system() });
        // SAFETY: the call takes any fields, and sets the day of the week only if it succeeds.
        let seconds = unsafe { libc::mktime(&mut time) };
        (time.tm_wday != -1).then_some(seconds)
    }

    /// `strftime`. A width that asks for more than 256 bytes for each byte of the pattern gives nothing.
    pub fn format(&self, pattern: &CStr) -> Vec<u8> {
        let (_zone, time, mut output) = (ZONE.lock(), self.to_system(), Vec::new());
        while output.len() <= 256 * pattern.count_bytes() {
            output.resize(output.len() * 2 + 1024, 0);
            // SAFETY: the call gets the buffer's size, and the zone's name outlives it.
            let len = unsafe { libc::strftime(output.as_mut_ptr().cast(), output.len(), pattern.as_ptr(), &time) };
            if len > 0 {
                output.truncate(len);
                return output;
            }
        }
        Vec::new()
    }
}

/// How many seconds local clocks are ahead of UTC at a timestamp. A thread remembers its last answer for today and for
/// yesterday, so that asking the time again within a second takes no lock.
pub fn local_offset(seconds: i64) -> Result<i64> {
    thread_local!(static KNOWN: [Cell<((u64, i64), i64)>; 2] = const { [const { Cell::new(((0, 0), 0)) }; 2] });
    KNOWN.with(|known| {
        let (slot, question) = (&known[(seconds / 86_400) as usize % 2], (ZONE_NUMBER.load(Acquire), seconds));
        if slot.get().0 != question {
            slot.set((question, with_broken_down(seconds, true, |time| time.tm_gmtoff)?));
        }
        Ok(slot.get().1)
    })
}

/// Runs a call of the C library that reads the environment.
pub(super) fn with_steady_environment<R>(call: impl FnOnce() -> R) -> R {
    let _reading = ENVIRONMENT.read();
    call()
}

static ENVIRONMENT: RwLock<()> = RwLock::new(());

/// Changes the zone of the whole process, which the C library takes only from the variable `TZ`.
pub fn set_zone(name: Option<&OsStr>) {
    let _locks = (ENVIRONMENT.write(), ZONE.lock());
    // SAFETY: Rust's own readers of the environment take its lock, and this crate's calls into C take one of these two.
    // A host whose other threads read the environment from C must not grant `Processes`.
    unsafe {
        name.map_or_else(|| std::env::remove_var("TZ"), |name| std::env::set_var("TZ", name));
        tzset();
    }
    ZONE_NUMBER.fetch_add(1, Release);
}
