//! `select`: waiting for descriptors to be ready.

use std::collections::BTreeMap;
use std::os::fd::IntoRawFd;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, epoll};
use rustix::io::Errno;

use super::host::Capability;
use super::system::{self, Descriptor, Fd, Outcome, constants};
use super::time;
use crate::ops::native::prelude::*;
use crate::sync::Mutex;

pub static MODULE: ModuleDef = ModuleDef {
    name: "select",
    doc: "Waits for file descriptors to be ready.",
    members: &[FUNCTIONS],
    classes: &[&EPOLL],
    init: Some(|t, module| system::add_constants(t, module, CONSTANTS)),
};

const CONSTANTS: &[(&str, i64)] = constants! {
    PIPE_BUF POLLIN POLLPRI POLLOUT POLLERR POLLHUP POLLNVAL POLLRDNORM POLLRDBAND POLLWRNORM POLLWRBAND POLLRDHUP
    EPOLLIN EPOLLPRI EPOLLOUT EPOLLERR EPOLLHUP EPOLLRDHUP EPOLLET EPOLLONESHOT EPOLLEXCLUSIVE EPOLL_CLOEXEC
};

/// The longest that a waiting thread goes without looking for an interrupt.
const SLICE: Duration = Duration::from_millis(100);
const USUAL_EVENTS: u32 = (libc::POLLIN | libc::POLLPRI | libc::POLLOUT) as u32;

functions! { FUNCTIONS:
    const fn error(t) -> Gc<Type> { exceptions::OSError.get(t) }
    /// Return an object that descriptors can be registered with, and that waits for any of them.
    fn poll(t) -> Result<Gc<Poll>> { require_descriptors(t).map(|()| t.new(Poll::default())) }

    /// Wait until some of the files can be read, can be written or have an exception, and return lists of those.
    fn select(t, rlist: Value, wlist: Value, xlist: Value, timeout: Value = Value::NONE, /) -> Result<Value> {
        let negative = || error!(ValueError, "timeout must be non-negative");
        let timeout = timeout.not_none().map(|seconds| time::duration(t, seconds)?.ok_or_else(negative)).transpose()?;
        select(t, [ops::to_tuple(t, rlist)?, ops::to_tuple(t, wlist)?, ops::to_tuple(t, xlist)?], timeout)
    }
}

fn require_descriptors(t: &Thread) -> Result<()> {
    if Capability::Network.is_granted(t) { Ok(()) } else { Capability::Files.require(t) }
}

pub fn deadline_after(timeout: Option<Duration>) -> Option<Instant> {
    timeout.and_then(|timeout| Instant::now().checked_add(timeout))
}

/// Calls `check` with short timeouts until it counts something or the deadline passes.
fn wait(
    t: &Thread,
    deadline: Option<Instant>,
    mut check: impl FnMut(&Timespec) -> Outcome<usize> + Send,
) -> Result<bool> {
    let left = || deadline.map_or(SLICE, |deadline| deadline.saturating_duration_since(Instant::now()));
    loop {
        let slice = t.patience()?.unwrap_or(SLICE);
        if system::call(t, || check(&left().min(slice).try_into().unwrap_or_default()))? != 0 {
            return Ok(true);
        }
        t.poll()?;
        if left().is_zero() {
            return Ok(false);
        }
    }
}

/// As `wait`. A busy event loop gives no time on each of its turns, and that needs no clock.
fn wait_for(
    t: &Thread,
    timeout: Option<Duration>,
    mut check: impl FnMut(&Timespec) -> Outcome<usize> + Send,
) -> Result<()> {
    match timeout {
        Some(Duration::ZERO) => system::call(t, || check(&Timespec::default())).map(drop),
        _ => wait(t, deadline_after(timeout), check).map(drop),
    }
}

/// The events that each descriptor has, of those that it is watched for. All are empty if the deadline passes.
pub fn poll(t: &Thread, watched: &[(Fd, PollFlags)], deadline: Option<Instant>) -> Result<Vec<PollFlags>> {
    let mut entries: Vec<_> = watched.iter().map(|(fd, events)| PollFd::new(fd, *events)).collect();
    wait(t, deadline, |slice| rustix::event::poll(&mut entries, Some(slice)))?;
    Ok(entries.iter().map(PollFd::revents).collect())
}

fn select(t: &Thread, groups: [Gc<Tuple>; 3], timeout: Option<Duration>) -> Result<Value> {
    require_descriptors(t)?;
    let mut watched = Vec::new();
    for (group, events) in groups.iter().zip([PollFlags::IN, PollFlags::OUT, PollFlags::PRI]) {
        for file in group.iter() {
            scratch::push(&mut watched, (Fd::of_file(t, file)?, events));
        }
    }
    let events = poll(t, &watched, deadline_after(timeout))?;
    if events.iter().any(|events| events.contains(PollFlags::NVAL)) {
        return Err(Errno::BADF.into());
    }
    let mut events = events.into_iter();
    let mut ready = |group: Gc<Tuple>, wanted: PollFlags| {
        Values::collect(t, group.iter().filter(|_| events.next().is_some_and(|had| had.intersects(wanted)))).into_list()
    };
    let readable = ready(groups[0], PollFlags::IN | PollFlags::HUP | PollFlags::ERR);
    (readable, ready(groups[1], PollFlags::OUT | PollFlags::ERR), ready(groups[2], PollFlags::PRI)).into_value(t)
}

fn pairs(t: &Thread, events: impl Iterator<Item = (i32, u32)>) -> Gc<List> {
    let pair = |(fd, events): (i32, u32)| Tuple::new(t, &[Value::small(fd.into()), Value::small(events.into())]).into();
    Values::collect(t, events.map(pair)).into_list()
}

traced! {
    #[derive(Default)]
    pub struct Poll {
        watched: Mutex<BTreeMap<i32, PollFlags>>,
    }

    pub struct Epoll {
        descriptor: Descriptor,
    }
}

class! {
    static POLL = "select.poll" for Poll, members [POLL_METHODS];
    /// A set of descriptors that the system watches, at a cost that does not grow with their number.
    static EPOLL = "select.epoll" for Epoll, members [EPOLL_METHODS];
}

methods! { POLL_METHODS:
    fn register(t, this: Gc<Poll>, fd: Value, eventmask: u32 = USUAL_EVENTS, /) -> Result<()> {
        let (Fd(fd), events) = (Fd::of_file(t, fd)?, poll_flags(eventmask)?);
        this.watched.lock().insert(fd, events);
        Ok(())
    }

    fn modify(t, this: Gc<Poll>, fd: Value, eventmask: u32, /) -> Result<()> {
        let (Fd(fd), events) = (Fd::of_file(t, fd)?, poll_flags(eventmask)?);
        let known = this.watched.lock().get_mut(&fd).map(|watched| *watched = events);
        Ok(known.ok_or(Errno::NOENT)?)
    }

    fn unregister(t, this: Gc<Poll>, fd: Value, /) -> Result<()> {
        let Fd(fd) = Fd::of_file(t, fd)?;
        this.watched.lock().remove(&fd).map(drop).ok_or_else(|| Error::key(t, Value::small(fd.into())))
    }

    /// Wait for at most `timeout` milliseconds, and return a list of descriptors with their events.
    fn poll(t, this: Gc<Poll>, timeout: Value = Value::NONE, /) -> Result<Gc<List>> {
        let timeout = timeout.not_none().map(|time| time::duration(t, time)).transpose()?.flatten();
        let watched: Vec<_> = this.watched.lock().iter().map(|(&fd, &events)| (Fd(fd), events)).collect();
        let events = poll(t, &watched, deadline_after(timeout.map(|time| time / 1000)))?;
        let all = watched.iter().zip(events).map(|((fd, _), events)| (fd.0, events.bits().into()));
        Ok(pairs(t, all.filter(|&(_, events)| events != 0)))
    }
}

fn poll_flags(mask: u32) -> Result<PollFlags> {
    let too_large = |_| error!(OverflowError, "Python int too large for C unsigned short");
    mask.try_into().map(PollFlags::from_bits_retain).map_err(too_large)
}

methods! { EPOLL_METHODS:
    fn __new__(t, class: Gc<Type>, sizehint: i32 = -1, flags: i32 = 0) -> Result<Gc<Epoll>> {
        require_descriptors(t)?;
        if sizehint == 0 || sizehint < -1 {
            raise!(ValueError, "negative sizehint");
        }
        let fd = system::call(t, || epoll::create(epoll::CreateFlags::CLOEXEC))?.into_raw_fd();
        t.new_as(class, Epoll { descriptor: Descriptor::new(Some(Fd(fd))) })
    }

    fn register(t, this: Gc<Epoll>, fd: Value, eventmask: i64 = USUAL_EVENTS.into()) -> Result<()> {
        let (fd, events) = (Fd::of_file(t, fd)?, epoll::EventFlags::from_bits_retain(eventmask as u32));
        Ok(epoll::add(this.fd()?, fd, epoll::EventData::new_u64(fd.0 as u64), events)?)
    }

    fn modify(t, this: Gc<Epoll>, fd: Value, eventmask: i64) -> Result<()> {
        let (fd, events) = (Fd::of_file(t, fd)?, epoll::EventFlags::from_bits_retain(eventmask as u32));
        Ok(epoll::modify(this.fd()?, fd, epoll::EventData::new_u64(fd.0 as u64), events)?)
    }

    fn unregister(t, this: Gc<Epoll>, fd: Value) -> Result<()> { Ok(epoll::delete(this.fd()?, Fd::of_file(t, fd)?)?) }

    /// Wait for at most `timeout` seconds, and return a list of descriptors with their events.
    fn poll(t, this: Gc<Epoll>, timeout: Value = Value::NONE, maxevents: i32 = -1) -> Result<Gc<List>> {
        let timeout = timeout.not_none().map(|time| time::duration(t, time)).transpose()?.flatten();
        let room = match maxevents {
            -1 => 1023,
            ..=0 => raise!(ValueError, "maxevents must be greater than 0, got {maxevents}"),
            count => count.min(1 << 16) as usize,
        };
        let (fd, mut found) = (this.fd()?, Vec::new());
        wait_for(t, timeout, |slice| wait_once(fd, slice, room, &mut found))?;
        Ok(pairs(t, found.into_iter()))
    }

    fn fileno(t, this: Gc<Epoll>) -> Result<i32> { Ok(this.fd()?.0) }
    fn close(t, this: Gc<Epoll>) -> Result<()> { this.descriptor.close(t) }
    get fn closed(t, this: Gc<Epoll>) -> bool { this.descriptor.get().is_none() }
    fn __enter__(t, this: Gc<Epoll>) -> Result<Gc<Epoll>> { this.fd().map(|_| this) }
    fn __exit__(t, this: Gc<Epoll>, *exception) -> Result<()> { this.descriptor.close(t) }
    fn __del__(t, this: Gc<Epoll>) -> Result<()> { this.descriptor.close(t) }
}

fn wait_once(fd: Fd, timeout: &Timespec, room: usize, found: &mut Vec<(i32, u32)>) -> Outcome<usize> {
    let mut events = Vec::with_capacity(room);
    epoll::wait(fd, rustix::buffer::spare_capacity(&mut events), Some(timeout))?;
    found.extend(events.iter().map(|&epoll::Event { flags, data, .. }| (data.u64() as i32, flags.bits())));
    Ok(found.len())
}

impl Epoll {
    fn fd(&self) -> Result<Fd> {
        self.descriptor.get().ok_or_else(|| error!(ValueError, "I/O operation on closed epoll object"))
    }
}
