//! `termios`: the settings of terminals.

use rustix::io::Errno;
use rustix::termios::{self, Action, QueueSelector, Winsize};

use super::host::Capability;
use super::os_error;
use super::system::{self, Fd, Outcome, constants};
use crate::ops::native::prelude::*;
use crate::os::terminal::{self, Settings};

pub static MODULE: ModuleDef = ModuleDef {
    name: "termios",
    doc: "Reads and changes the settings of terminals.",
    members: &[FUNCTIONS],
    classes: &[&ERROR],
    init: Some(|t, module| system::add_constants(t, module, CONSTANTS)),
};

class! {
    /// The system refused a call on a terminal.
    static ERROR = "termios.error", bases [exceptions::Exception], flags [BASE];
}

const CONSTANTS: &[(&str, i64)] = constants! {
    TCSANOW TCSADRAIN TCSAFLUSH TCIFLUSH TCOFLUSH TCIOFLUSH TCOOFF TCOON TCIOFF TCION
    IGNBRK BRKINT IGNPAR PARMRK INPCK ISTRIP INLCR IGNCR ICRNL IXON IXANY IXOFF IMAXBEL IUTF8
    OPOST ONLCR OCRNL ONOCR ONLRET OFILL OFDEL TABDLY TAB3 XTABS
    CSIZE CS5 CS6 CS7 CS8 CSTOPB CREAD PARENB PARODD HUPCL CLOCAL CRTSCTS CBAUD
    ISIG ICANON ECHO ECHOE ECHOK ECHONL ECHOCTL ECHOPRT ECHOKE FLUSHO NOFLSH TOSTOP PENDIN IEXTEN
    NCCS VINTR VQUIT VERASE VKILL VEOF VTIME VMIN VSTART VSTOP VSUSP VEOL VREPRINT VDISCARD VWERASE VLNEXT VEOL2
    B0 B50 B75 B110 B134 B150 B200 B300 B600 B1200 B1800 B2400 B4800 B9600 B19200 B38400 B57600 B115200 B230400
    FIONBIO FIONREAD TIOCGPGRP TIOCGWINSZ TIOCOUTQ TIOCSPGRP TIOCSWINSZ
};

functions! { FUNCTIONS:
    /// Return [iflag, oflag, cflag, lflag, ispeed, ospeed, cc].
    fn tcgetattr(t, fd: Value, /) -> Result<Gc<List>> { Ok(describe(t, &call(t, fd, |fd| terminal::settings(fd.0))?)) }

    /// Apply a list like that of tcgetattr(), at once or when the output has been sent.
    fn tcsetattr(t, fd: Value, when: i32, attributes: Value, /) -> Result<()> {
        let settings = parse(t, attributes)?;
        call(t, fd, |fd| terminal::change_settings(fd.0, when, &settings))
    }

    /// Wait until the output has been sent.
    fn tcdrain(t, fd: Value, /) -> Result<()> { call(t, fd, termios::tcdrain) }
    /// Send a break, of the usual length whatever the duration.
    fn tcsendbreak(t, fd: Value, duration: i32, /) -> Result<()> { call(t, fd, termios::tcsendbreak) }

    /// Discard the input, the output or both.
    fn tcflush(t, fd: Value, queue: i32, /) -> Result<()> {
        let queues = [QueueSelector::IFlush, QueueSelector::OFlush, QueueSelector::IOFlush];
        call(t, fd, |fd| termios::tcflush(fd, queues.into_iter().find(|&it| it as i32 == queue).ok_or(Errno::INVAL)?))
    }

    /// Suspend or resume the input or the output.
    fn tcflow(t, fd: Value, action: i32, /) -> Result<()> {
        let actions = [Action::OOff, Action::OOn, Action::IOff, Action::IOn];
        call(t, fd, |fd| termios::tcflow(fd, actions.into_iter().find(|&it| it as i32 == action).ok_or(Errno::INVAL)?))
    }

    /// Return the rows and the columns.
    fn tcgetwinsize(t, fd: Value, /) -> Result<(u16, u16)> {
        call(t, fd, termios::tcgetwinsize).map(|size| (size.ws_row, size.ws_col))
    }

    /// Set the rows and the columns.
    fn tcsetwinsize(t, fd: Value, winsize: Value, /) -> Result<()> {
        let [ws_row, ws_col] = parse_size(t, winsize)?;
        call(t, fd, |fd| termios::tcsetwinsize(fd, Winsize { ws_row, ws_col, ..termios::tcgetwinsize(fd)? }))
    }
}

fn call<R>(t: &Thread, file: Value, call: impl Fn(Fd) -> Outcome<R> + Sync) -> Result<R> {
    Capability::Files.require(t)?;
    let fd = Fd::of_file(t, file)?;
    system::attempt(t, || call(fd))?.map_err(|errno| {
        let code = errno.raw_os_error();
        Error::with_args(t, &ERROR, &[Value::small(code.into()), Str::new(t, &os_error::describe(code)).into()])
    })
}

fn describe(t: &Thread, settings: &Settings) -> Gc<List> {
    let is_count = |at| settings.flags[3] & libc::ICANON == 0 && matches!(at, libc::VMIN | libc::VTIME);
    let characters = settings.characters.into_iter().enumerate();
    let characters = characters
        .map(|(at, byte)| if is_count(at) { Value::small(byte.into()) } else { Bytes::new(t, &[byte]).into() });
    let characters = Values::collect(t, characters).into_list();
    let numbers = settings.flags.into_iter().chain(settings.speeds).map(|number| Value::small(number.into()));
    Values::collect(t, numbers.chain([characters.into()])).into_list()
}

fn parse(t: &Thread, attributes: Value) -> Result<Settings> {
    let items = |list: Value, len| list.cast::<List>().map(|list| list.to_values(t)).filter(|items| items.len() == len);
    let fields = items(attributes, 7).ok_or_else(|| error!(TypeError, "tcsetattr, arg 3: must be 7 element list"))?;
    let Some(given) = items(fields[6], libc::NCCS) else {
        raise!(TypeError, "tcsetattr: attributes[6] must be {} element list", libc::NCCS);
    };
    let mut characters = [0; libc::NCCS];
    for (character, &item) in characters.iter_mut().zip(given.iter()) {
        *character = match item.cast::<Bytes>().map(Gc::<Bytes>::as_slice) {
            Some(&[byte]) => byte,
            None if item.is_int() => ops::to_i64(t, item)? as u8,
            _ => raise!(TypeError, "tcsetattr: elements of attributes must be characters or integers"),
        };
    }
    let at = |index: usize| ops::to_i64(t, fields[index]).map(|number| number as u32);
    Ok(Settings { flags: [at(0)?, at(1)?, at(2)?, at(3)?], speeds: [at(4)?, at(5)?], characters })
}

fn parse_size(t: &Thread, size: Value) -> Result<[u16; 2]> {
    let &[rows, columns] = ops::to_tuple(t, size)?.items() else {
        raise!(TypeError, "tcsetwinsize, arg 2: must be a two-item sequence");
    };
    let narrow =
        |count| ops::to_i64(t, count)?.try_into().map_err(|_| error!(OverflowError, "winsize is out of range"));
    Ok([narrow(rows)?, narrow(columns)?])
}
