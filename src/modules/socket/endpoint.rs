//! The `socket` class.

use std::num::NonZero;
use std::time::Instant;

use rustix::event::PollFlags;
use rustix::io::Errno;
use rustix::net::{
    self, AddressFamily, Protocol, RecvFlags, SendFlags, Shutdown, SocketAddrAny, SocketFlags, SocketType,
};

use super::{Timeout, address};
use crate::builtins::buffer::{BytesLike, WritableBuffer};
use crate::modules::host::Capability;
use crate::modules::stoppable;
use crate::modules::system::{self, Descriptor, Fd, Outcome};
use crate::modules::{select, signal};
use crate::ops::native::prelude::*;
use crate::os::network;

traced! {
    pub struct Socket {
        descriptor: Descriptor,
        family: Scalar<i64>,
        kind: Scalar<i64>,
        protocol: Scalar<i64>,
        timeout: Scalar<i64>,
    }
}

class! {
    /// One end of a connection, or a place that datagrams come to.
    pub static SOCKET = "_socket.socket" for Socket, members [LIFE, CONNECTING, TRANSFER], flags [BASE];
}

methods! { LIFE:
    fn __new__(t, class: Gc<Type>, ..arguments) -> Result<Gc<Socket>> { t.new_as(class, Socket::unopened()) }

    fn __init__(t, this: Gc<Socket>, family: i32 = -1, r#type: i32 = -1, proto: i32 = -1, fileno: Option<Fd> = None)
    -> Result<()> {
        this.open(t, [family, r#type, proto], fileno)
    }

    fn close(t, this: Gc<Socket>) -> Result<()> { this.descriptor.close(t) }
    /// Give up the descriptor without closing it, and return it.
    fn detach(t, this: Gc<Socket>) -> i32 { this.descriptor.replace(None).map_or(-1, |fd| fd.0) }
    fn fileno(t, this: Gc<Socket>) -> i32 { this.fd().0 }
    get fn family(t, this: Gc<Socket>) -> i64 { this.family.get() }
    get fn r#type(t, this: Gc<Socket>) -> i64 { this.kind.get() }
    get fn proto(t, this: Gc<Socket>) -> i64 { this.protocol.get() }
    get fn timeout(t, this: Gc<Socket>) -> Option<f64> { this.timeout().in_seconds() }
    fn gettimeout(t, this: Gc<Socket>) -> Option<f64> { this.timeout().in_seconds() }
    fn settimeout(t, this: Gc<Socket>, timeout: Timeout, /) -> Result<()> { this.set_timeout(timeout) }
    fn getblocking(t, this: Gc<Socket>) -> bool { this.timeout.get() != 0 }
    fn setblocking(t, this: Gc<Socket>, flag: bool, /) -> Result<()> {
        this.set_timeout(if flag { Timeout::NONE } else { Timeout(0) })
    }

    fn getsockopt(t, this: Gc<Socket>, level: i32, option: i32, buffersize: i32 = 0, /) -> Result<Value> {
        match buffersize {
            0 => int_option(this.fd(), level, option)?.into_value(t),
            1..=1024 => network::option(this.fd().0, level, option, buffersize as usize)?.into_value(t),
            _ => raise!(OSError, "getsockopt buflen out of range"),
        }
    }

    fn setsockopt(t, this: Gc<Socket>, level: i32, option: i32, value: Value, /) -> Result<()> {
        let bytes = match value.is_int() {
            true => i32::require(t, value)?.to_ne_bytes().to_vec(),
            false => BytesLike::require(t, value)?.to_vec(),
        };
        Ok(network::set_option(this.fd().0, level, option, &bytes)?)
    }

    fn __repr__(t, this: Gc<Socket>) -> String {
        let (family, kind, protocol) = (this.family.get(), this.kind.get(), this.protocol.get());
        format!("<socket object, fd={}, family={family}, type={kind}, proto={protocol}>", this.fd().0)
    }

    fn __del__(t, this: Gc<Socket>) -> Result<()> {
        if this.descriptor.get().is_some() {
            system::warn_of_leak(t, "unclosed", this.into());
        }
        this.descriptor.close(t)
    }
}

methods! { CONNECTING:
    fn bind(t, this: Gc<Socket>, address: Value, /) -> Result<()> {
        Ok(net::bind(this.fd(), &this.parse(t, address)?)?)
    }
    fn listen(t, this: Gc<Socket>, backlog: i32 = 128, /) -> Result<()> { Ok(net::listen(this.fd(), backlog.max(0))?) }
    fn getsockname(t, this: Gc<Socket>) -> Result<Value> { address::to_value(t, Some(net::getsockname(this.fd())?)) }
    fn getpeername(t, this: Gc<Socket>) -> Result<Value> { address::to_value(t, net::getpeername(this.fd())?) }

    fn _accept(t, this: Gc<Socket>) -> Result<(i32, Value)> {
        let accept = |fd, _| net::acceptfrom_with(fd, SocketFlags::CLOEXEC);
        stoppable::await_input(t, this.fd())?;
        let (connection, peer) = this.when_ready(t, PollFlags::IN, this.deadline(), 0, accept)?;
        address::to_value(t, peer).map(|peer| (Fd::from(connection).0, peer))
    }

    fn connect(t, this: Gc<Socket>, address: Value, /) -> Result<()> {
        Ok(this.connect(t, address)?.ok_or_else(timed_out)??)
    }

    /// As connect, but return an error number, or 0.
    fn connect_ex(t, this: Gc<Socket>, address: Value, /) -> Result<i32> {
        Ok(this.connect(t, address)?.unwrap_or(Err(Errno::AGAIN)).err().map_or(0, Errno::raw_os_error))
    }

    fn shutdown(t, this: Gc<Socket>, how: i32, /) -> Result<()> {
        let side = [Shutdown::Read, Shutdown::Write, Shutdown::Both].get(how as usize).copied();
        Ok(net::shutdown(this.fd(), side.ok_or(Errno::INVAL)?)?)
    }
}

methods! { TRANSFER:
    fn recv(t, this: Gc<Socket>, bufsize: i64, flags: u32 = 0, /) -> Result<Vec<u8>> {
        Ok(this.receive(t, bufsize, flags)?.0)
    }

    fn recvfrom(t, this: Gc<Socket>, bufsize: i64, flags: u32 = 0, /) -> Result<(Vec<u8>, Value)> {
        let (bytes, sender) = this.receive(t, bufsize, flags)?;
        Ok((bytes, address::to_value(t, sender)?))
    }

    fn recv_into(t, this: Gc<Socket>, buffer: WritableBuffer, nbytes: i64 = 0, flags: u32 = 0) -> Result<usize> {
        Ok(this.receive_into(t, buffer, nbytes, flags)?.0)
    }

    fn recvfrom_into(t, this: Gc<Socket>, buffer: WritableBuffer, nbytes: i64 = 0, flags: u32 = 0) -> Result<Value> {
        let (count, sender) = this.receive_into(t, buffer, nbytes, flags)?;
        (count, address::to_value(t, sender)).into_value(t)
    }

    fn send(t, this: Gc<Socket>, data: BytesLike, flags: u32 = 0, /) -> Result<usize> {
        this.when_ready(t, PollFlags::OUT, this.deadline(), flags, |fd, flags| net::send(fd, &data, send_flags(flags)))
    }

    fn sendall(t, this: Gc<Socket>, data: BytesLike, flags: u32 = 0, /) -> Result<()> {
        let (deadline, mut rest) = (this.deadline(), data.as_slice());
        loop {
            let send = |fd, flags| net::send(fd, rest, send_flags(flags));
            rest = &rest[this.when_ready(t, PollFlags::OUT, deadline, flags, send)?..];
            if rest.is_empty() {
                return Ok(());
            }
            signal::poll_after_signal(t)?;
        }
    }

    /// Send a datagram to the address that is the last argument. Flags may come before it.
    fn sendto(t, this: Gc<Socket>, data: BytesLike, first: Value, second: Option<Value> = None, /) -> Result<usize> {
        let flags = second.map_or(Ok(0), |_| u32::require(t, first))?;
        let receiver = this.parse(t, second.unwrap_or(first))?;
        let send = |fd, flags| net::sendto(fd, &data, send_flags(flags), &receiver);
        this.when_ready(t, PollFlags::OUT, this.deadline(), flags, send)
    }
}

pub fn protocol(number: i32) -> Option<Protocol> {
    NonZero::new(number as u32).map(Protocol::from_raw)
}

/// A closed peer is an error, whatever the host does with `SIGPIPE`.
fn send_flags(flags: u32) -> SendFlags {
    SendFlags::from_bits_retain(flags) | SendFlags::NOSIGNAL
}

fn int_option(Fd(fd): Fd, level: i32, option: i32) -> Outcome<i32> {
    let mut bytes = network::option(fd, level, option, size_of::<i32>())?;
    bytes.resize(size_of::<i32>(), 0);
    Ok(bytes.try_into().map_or(0, i32::from_ne_bytes))
}

fn timed_out() -> Error {
    error!(TimeoutError, "timed out")
}

impl Socket {
    pub fn unopened() -> Socket {
        let (descriptor, timeout) = (Descriptor::new(None), Timeout::NONE.0.into());
        Socket { descriptor, family: 0.into(), kind: 0.into(), protocol: 0.into(), timeout }
    }

    /// -1 once it is closed, which the system refuses.
    fn fd(&self) -> Fd {
        self.descriptor.get().unwrap_or(Fd(-1))
    }

    fn timeout(&self) -> Timeout {
        Timeout(self.timeout.get())
    }

    fn deadline(&self) -> Option<Instant> {
        select::deadline_after(self.timeout().duration().filter(|timeout| !timeout.is_zero()))
    }

    fn set_timeout(&self, timeout: Timeout) -> Result<()> {
        self.timeout.set(timeout.0);
        Ok(rustix::io::ioctl_fionbio(self.fd(), timeout.0 >= 0)?)
    }

    fn parse(&self, t: &Thread, address: Value) -> Result<SocketAddrAny> {
        address::parse(t, self.family.get() as i32, address)
    }

    /// A family, a type or a protocol of -1 is that of the descriptor, or else the usual one.
    fn open(&self, t: &Thread, mut traits: [i32; 3], given: Option<Fd>) -> Result<()> {
        Capability::Network.require(t)?;
        if given.is_some_and(|fd| fd.0 < 0) {
            raise!(ValueError, "negative file descriptor");
        }
        let sources = [(libc::SO_DOMAIN, libc::AF_INET), (libc::SO_TYPE, libc::SOCK_STREAM), (libc::SO_PROTOCOL, 0)];
        for (number, (option, usual)) in traits.iter_mut().zip(sources) {
            let found = given.map_or(Ok(usual), |fd| int_option(fd, libc::SOL_SOCKET, option))?;
            *number = if *number == -1 { found } else { *number };
        }
        let [family, kind, number] = traits;
        let (domain, style) = (AddressFamily::from_raw(family as u16), SocketType::from_raw(kind as u32));
        let create = || system::call(t, || net::socket_with(domain, style, SocketFlags::CLOEXEC, protocol(number)));
        self.adopt(t, given.map_or_else(|| create().map(Fd::from), Ok)?, family, kind, number)
    }

    pub fn adopt(&self, t: &Thread, fd: Fd, family: i32, kind: i32, protocol: i32) -> Result<()> {
        self.descriptor.replace(Some(fd));
        self.family.set(family.into());
        self.kind.set((kind & !(libc::SOCK_NONBLOCK | libc::SOCK_CLOEXEC)).into());
        self.protocol.set(protocol.into());
        let timeout = if kind & libc::SOCK_NONBLOCK != 0 { Timeout(0) } else { Timeout::default(t) };
        if timeout.0 >= 0 { self.set_timeout(timeout) } else { Ok(()) }
    }

    fn becomes_ready(&self, t: &Thread, event: PollFlags, deadline: Option<Instant>) -> Result<bool> {
        Ok(select::poll(t, &[(self.fd(), event)], deadline)?.iter().any(|events| !events.is_empty()))
    }

    /// Whether it is a blocking socket that must not block in the system: see `stoppable`.
    fn must_poll(&self, t: &Thread) -> Result<bool> {
        Ok(self.timeout.get() < 0 && t.patience()?.is_some())
    }

    /// Makes a call with the `MSG_` flags, and with a deadline waits for `event` whenever it would block.
    fn when_ready<R>(
        &self,
        t: &Thread,
        event: PollFlags,
        deadline: Option<Instant>,
        flags: u32,
        mut call: impl FnMut(Fd, u32) -> Outcome<R> + Send,
    ) -> Result<R> {
        let polls = flags & (libc::MSG_DONTWAIT | libc::MSG_WAITALL) as u32 == 0 && self.must_poll(t)?;
        let flags = if polls { flags | libc::MSG_DONTWAIT as u32 } else { flags };
        loop {
            let fd = self.fd();
            match system::attempt(t, || call(fd, flags))? {
                Err(Errno::AGAIN) if polls || deadline.is_some() => {
                    self.becomes_ready(t, event, deadline)?.then_some(()).ok_or_else(timed_out)?;
                }
                outcome => return Ok(outcome?),
            }
        }
    }

    /// `None` if it times out.
    fn connect(&self, t: &Thread, address: Value) -> Result<Option<Outcome<()>>> {
        let (address, fd, deadline) = (self.parse(t, address)?, self.fd(), self.deadline());
        let polls = self.must_poll(t)?;
        let set_polling = |is_on| if polls { rustix::io::ioctl_fionbio(fd, is_on) } else { Ok(()) };
        set_polling(true)?;
        let outcome = t.outside(|| net::connect(fd, &address));
        set_polling(false)?;
        match outcome {
            // An interrupted attempt goes on in the background.
            Err(Errno::INTR) if self.timeout.get() != 0 => {}
            Err(Errno::INPROGRESS) if polls || deadline.is_some() => {}
            outcome => return Ok(Some(outcome)),
        }
        Ok(self.becomes_ready(t, PollFlags::OUT, deadline)?.then(|| net::sockopt::socket_error(fd)?))
    }

    fn receive(&self, t: &Thread, size: i64, flags: u32) -> Result<(Vec<u8>, Option<SocketAddrAny>)> {
        let size = usize::try_from(size).map_err(|_| error!(ValueError, "negative buffersize in recv"))?;
        t.reserve(size, 1)?;
        let mut room = Vec::<u8>::with_capacity(size);
        self.when_ready(t, PollFlags::IN, self.deadline(), flags, |fd, flags| {
            let flags = RecvFlags::from_bits_retain(flags);
            let ((filled, _), _, sender) = net::recvfrom(fd, &mut room.spare_capacity_mut()[..size], flags)?;
            Ok((filled.to_vec(), sender))
        })
    }

    fn receive_into(
        &self,
        t: &Thread,
        room: WritableBuffer,
        size: i64,
        flags: u32,
    ) -> Result<(usize, Option<SocketAddrAny>)> {
        if size > room.len() as i64 {
            raise!(ValueError, "buffer too small for requested bytes");
        }
        let (bytes, sender) = self.receive(t, if size == 0 { room.len() as i64 } else { size }, flags)?;
        room.write(t, 0, &bytes).map(|()| (bytes.len(), sender))
    }
}
