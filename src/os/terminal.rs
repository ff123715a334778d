//! Terminals, in the C library's terms, which are the ones that Python programs use.

use std::{mem, ptr};

use rustix::io::{Errno, FdFlags, Result, fcntl_setfd};

use super::descriptor::{borrow, checked};

/// The size of what `request` may read or write.
pub const REQUEST_ROOM: usize = 1024;

pub struct Settings {
    /// For input, output, control and the line discipline.
    pub flags: [u32; 4],
    /// For input and output.
    pub speeds: [u32; 2],
    pub characters: [u8; libc::NCCS],
}

fn read(fd: i32) -> Result<libc::termios> {
    // SAFETY: the struct is plain numbers, and the call only fills it.
    unsafe {
        let mut raw = mem::zeroed();
        checked(libc::tcgetattr(fd, &mut raw)).map(|_| raw)
    }
}

pub fn settings(fd: i32) -> Result<Settings> {
    let raw = read(fd)?;
    // SAFETY: the calls only read the struct.
    let speeds = unsafe { [libc::cfgetispeed(&raw), libc::cfgetospeed(&raw)] };
    Ok(Settings { flags: [raw.c_iflag, raw.c_oflag, raw.c_cflag, raw.c_lflag], speeds, characters: raw.c_cc })
}

pub fn change_settings(fd: i32, when: i32, settings: &Settings) -> Result<()> {
    let mut raw = read(fd)?;
    [raw.c_iflag, raw.c_oflag, raw.c_cflag, raw.c_lflag] = settings.flags;
    raw.c_cc = settings.characters;
    // SAFETY: the calls touch only the struct.
    unsafe {
        checked(libc::cfsetispeed(&mut raw, settings.speeds[0]))?;
        checked(libc::cfsetospeed(&mut raw, settings.speeds[1]))?;
        checked(libc::tcsetattr(fd, when, &raw)).map(drop)
    }
}

/// The two ends of a new pseudo-terminal, which child processes do not inherit.
pub fn open_pair() -> Result<(i32, i32)> {
    let (mut controller, mut device) = (-1, -1);
    // SAFETY: the call fills the two numbers, and takes null for the rest.
    checked(unsafe { libc::openpty(&mut controller, &mut device, ptr::null_mut(), ptr::null(), ptr::null()) })?;
    [controller, device].into_iter().try_for_each(|fd| fcntl_setfd(borrow(fd), FdFlags::CLOEXEC))?;
    Ok((controller, device))
}

/// `ioctl`, for the requests whose argument is known to be a few plain numbers.
pub fn request(fd: i32, request: u32, room: &mut [u8; REQUEST_ROOM]) -> Result<i32> {
    use libc::{FIONBIO, FIONREAD, TIOCGPGRP, TIOCGWINSZ, TIOCOUTQ, TIOCSPGRP, TIOCSWINSZ};
    match request as libc::Ioctl {
        // SAFETY: each of these reads or writes at most eight bytes.
        known @ (FIONBIO | FIONREAD | TIOCGPGRP | TIOCGWINSZ | TIOCOUTQ | TIOCSPGRP | TIOCSWINSZ) => unsafe {
            checked(libc::ioctl(fd, known, room.as_mut_ptr()))
        },
        _ => Err(Errno::NOTTY),
    }
}
