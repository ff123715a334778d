//! `_socket`: Internet and Unix sockets.

mod address;
mod endpoint;
mod names;

use std::time::Duration;

use rustix::net::{self, AddressFamily, SocketFlags, SocketType};

use self::endpoint::{Socket, protocol};
use super::host::Capability;
use super::system::{self, Fd, constants};
use super::time;
use crate::ops::native::prelude::*;
use crate::os::descriptor;

pub static MODULE: ModuleDef = ModuleDef {
    name: "_socket",
    doc: "The sockets and name lookups behind the socket module.",
    members: &[FUNCTIONS, names::FUNCTIONS],
    classes: &[&endpoint::SOCKET, &names::LOOKUP_ERROR, &names::HOST_ERROR],
    init: Some(|t, module| system::add_constants(t, module, CONSTANTS)),
};

const CONSTANTS: &[(&str, i64)] = constants! {
    AF_UNSPEC AF_UNIX AF_INET AF_INET6 SOCK_STREAM SOCK_DGRAM SOCK_RAW SOCK_RDM SOCK_SEQPACKET
    SOCK_CLOEXEC SOCK_NONBLOCK
    SOL_SOCKET SOMAXCONN SO_ACCEPTCONN SO_BROADCAST SO_DEBUG SO_DOMAIN SO_DONTROUTE SO_ERROR SO_KEEPALIVE SO_LINGER
    SO_OOBINLINE SO_PEERCRED SO_PROTOCOL SO_RCVBUF SO_RCVLOWAT SO_RCVTIMEO SO_REUSEADDR SO_REUSEPORT SO_SNDBUF
    SO_SNDLOWAT SO_SNDTIMEO SO_TYPE SHUT_RD SHUT_WR SHUT_RDWR SOL_IP SOL_TCP SOL_UDP
    MSG_DONTROUTE MSG_DONTWAIT MSG_EOR MSG_MORE MSG_NOSIGNAL MSG_OOB MSG_PEEK MSG_TRUNC MSG_WAITALL
    IPPROTO_IP IPPROTO_ICMP IPPROTO_TCP IPPROTO_UDP IPPROTO_IPV6 IPPROTO_ICMPV6 IPPROTO_RAW IPPROTO_SCTP
    IP_ADD_MEMBERSHIP IP_DROP_MEMBERSHIP IP_MULTICAST_IF IP_MULTICAST_LOOP IP_MULTICAST_TTL IP_TOS IP_TTL IPV6_V6ONLY
    INADDR_ANY INADDR_BROADCAST INADDR_LOOPBACK INADDR_NONE
    TCP_CORK TCP_KEEPCNT TCP_KEEPIDLE TCP_KEEPINTVL TCP_MAXSEG TCP_NODELAY TCP_QUICKACK TCP_USER_TIMEOUT
    AI_ADDRCONFIG AI_ALL AI_CANONNAME AI_NUMERICHOST AI_NUMERICSERV AI_PASSIVE AI_V4MAPPED
    NI_DGRAM NI_MAXHOST NI_NAMEREQD NI_NOFQDN NI_NUMERICHOST NI_NUMERICSERV
    EAI_AGAIN EAI_BADFLAGS EAI_FAIL EAI_FAMILY EAI_MEMORY EAI_NODATA EAI_NONAME EAI_SERVICE EAI_SOCKTYPE EAI_SYSTEM
};

/// The timeout of new sockets, in nanoseconds.
static DEFAULT_TIMEOUT: PerRuntime<Value> = PerRuntime::new();

functions! { FUNCTIONS:
    const fn error(t) -> Gc<Type> { exceptions::OSError.get(t) }
    const fn timeout(t) -> Gc<Type> { exceptions::TimeoutError.get(t) }
    const fn SocketType(t) -> Gc<Type> { endpoint::SOCKET.get(t) }
    const fn has_ipv6(t) -> bool { true }

    /// Return the timeout of new sockets.
    fn getdefaulttimeout(t) -> Option<f64> { Timeout::default(t).in_seconds() }
    /// Set the timeout of new sockets.
    fn setdefaulttimeout(t, timeout: Timeout, /) -> () { DEFAULT_TIMEOUT.set(t, Value::int(t, timeout.0)) }

    /// Return two sockets that are connected to each other.
    fn socketpair(t, family: i32 = libc::AF_UNIX, r#type: i32 = libc::SOCK_STREAM, proto: i32 = 0, /) -> Result<Value> {
        Capability::Network.require(t)?;
        let (domain, kind) = (AddressFamily::from_raw(family as u16), SocketType::from_raw(r#type as u32));
        let (first, second) = system::call(t, || net::socketpair(domain, kind, SocketFlags::CLOEXEC, protocol(proto)))?;
        let wrap = |fd: std::os::fd::OwnedFd| {
            let socket = t.new_as(endpoint::SOCKET.get(t), Socket::unopened())?;
            socket.adopt(t, fd.into(), family, r#type, proto).map(|()| socket)
        };
        (wrap(first), wrap(second)).into_value(t)
    }

    /// Close the descriptor of a socket.
    fn close(t, fd: Fd, /) -> Result<()> {
        Capability::Network.require(t).and_then(|()| system::call(t, || descriptor::close(fd.0)))
    }

    /// Return another descriptor for the same socket.
    fn dup(t, fd: Fd, /) -> Result<i32> {
        Capability::Network.require(t)?;
        Ok(Fd::from(system::call(t, || rustix::io::fcntl_dupfd_cloexec(fd, 0))?).0)
    }

    fn htons(t, integer: usize, /) -> Result<u16> { narrow(integer).map(u16::to_be) }
    fn ntohs(t, integer: usize, /) -> Result<u16> { narrow(integer).map(u16::from_be) }
    fn htonl(t, integer: usize, /) -> Result<u32> { narrow(integer).map(u32::to_be) }
    fn ntohl(t, integer: usize, /) -> Result<u32> { narrow(integer).map(u32::from_be) }
}

fn narrow<T: TryFrom<usize>>(integer: usize) -> Result<T> {
    integer.try_into().map_err(|_| error!(OverflowError, "Python int too large for {} bits", size_of::<T>() * 8))
}

/// In nanoseconds. A socket with a negative one blocks; with any other, its descriptor does not.
#[derive(Clone, Copy)]
struct Timeout(i64);

impl Timeout {
    const NONE: Timeout = Timeout(-1);

    fn default(t: &Thread) -> Timeout {
        DEFAULT_TIMEOUT.get(t).and_then(Value::as_i64).map_or(Timeout::NONE, Timeout)
    }

    fn duration(self) -> Option<Duration> {
        self.0.try_into().ok().map(Duration::from_nanos)
    }

    fn in_seconds(self) -> Option<f64> {
        (self.0 >= 0).then(|| self.0 as f64 / 1e9)
    }
}

impl FromValue for Timeout {
    fn from_value(t: &Thread, value: Value) -> Result<Option<Timeout>> {
        if value.is_none() {
            return Ok(Some(Timeout::NONE));
        }
        let duration = time::duration(t, value)?.ok_or_else(|| error!(ValueError, "Timeout value out of range"))?;
        Ok(Some(Timeout(duration.as_nanos() as i64)))
    }
}
