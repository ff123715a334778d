//! Looking up hosts and services, and spelling IP addresses.

use std::ffi::{CStr, CString};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

use rustix::io::Errno;

use super::address;
use crate::builtins::buffer::BytesLike;
use crate::builtins::codec;
use crate::modules::host::Capability;
use crate::modules::path;
use crate::ops::native::prelude::*;
use crate::os::network::{self, Found, LookupError};

class! {
    pub static LOOKUP_ERROR = "socket.gaierror", bases [exceptions::OSError], flags [BASE];
    pub static HOST_ERROR = "socket.herror", bases [exceptions::OSError], flags [BASE];
}

functions! { pub FUNCTIONS:
    /// Return the name of this machine.
    fn gethostname(t) -> Result<Value> {
        Capability::Network.require(t)?;
        path::decode(t, rustix::system::uname().nodename().to_bytes())
    }

    /// Return the IPv4 address of a host.
    fn gethostbyname(t, host: Value, /) -> Result<String> { Ok(address::resolve(t, libc::AF_INET, host)?.to_string()) }

    /// Return the name of a host, its other names and its addresses.
    fn gethostbyaddr(t, host: Value, /) -> Result<(String, Gc<List>, Gc<List>)> {
        let ip = address::resolve(t, libc::AF_UNSPEC, host)?;
        let (name, _) = name_of(t, SocketAddr::new(ip, 0), libc::NI_NAMEREQD, &HOST_ERROR)?;
        Ok((name, List::new(t), List::from_slice(t, &[ip.to_string().into_value(t)?])))
    }

    /// Return the family, type, protocol, canonical name and address of each way to reach a service on a host.
    fn getaddrinfo(t, host: Value, port: Value, family: i32 = 0, r#type: i32 = 0, proto: i32 = 0, flags: i32 = 0)
    -> Result<Gc<List>> {
        let host = host.not_none().map(|host| host_name(t, host)).transpose()?;
        let (service, mut all) = (port.not_none().map(|port| service_name(t, port)).transpose()?, Values::new(t));
        for found in look_up(t, host.as_deref(), service.as_deref(), [family, r#type, proto, flags])? {
            let address = address::internet_value(t, found.address)?;
            all.push((found.family, found.kind, found.protocol, found.canonical_name, address).into_value(t)?);
        }
        Ok(all.into_list())
    }

    /// Return the names of the host and the service at an address.
    fn getnameinfo(t, sockaddr: Value, flags: i32, /) -> Result<(String, String)> {
        name_of(t, address::parse_internet(t, libc::AF_UNSPEC, sockaddr)?, flags, &LOOKUP_ERROR)
    }

    /// Return the port of a service.
    fn getservbyname(t, servicename: Gc<Str>, protocolname: &str = "tcp", /) -> Result<u16> {
        let kind = if protocolname == "udp" { libc::SOCK_DGRAM } else { libc::SOCK_STREAM };
        let found = look_up(t, None, Some(&service_name(t, servicename.into())?), [libc::AF_INET, kind, 0, 0])?;
        found.first().map(|first| first.address.port()).ok_or_else(|| error!(OSError, "service/proto not found"))
    }

    /// Return the four bytes of an IPv4 address.
    fn inet_aton(t, ip_addr: &str, /) -> Result<Vec<u8>> { pack(libc::AF_INET, ip_addr, "inet_aton") }
    /// Return the bytes of an address.
    fn inet_pton(t, af: i32, ip: &str, /) -> Result<Vec<u8>> { pack(af, ip, "inet_pton") }
    /// Return the text of an IPv4 address.
    fn inet_ntoa(t, packed_ip: BytesLike, /) -> Result<String> {
        unpack(libc::AF_INET, &packed_ip).ok_or_else(|| error!(OSError, "packed IP wrong length"))
    }

    /// Return the text of an address.
    fn inet_ntop(t, af: i32, packed_ip: BytesLike, /) -> Result<String> {
        unpack(af, &packed_ip).ok_or_else(|| error!(ValueError, "invalid length of packed IP address string"))
    }
}

fn pack(family: i32, text: &str, function: &str) -> Result<Vec<u8>> {
    match (family, text.parse()) {
        (libc::AF_INET, Ok(IpAddr::V4(ip))) => Ok(ip.octets().into()),
        (libc::AF_INET6, Ok(IpAddr::V6(ip))) => Ok(ip.octets().into()),
        (libc::AF_INET | libc::AF_INET6, _) => raise!(OSError, "illegal IP address string passed to {function}"),
        _ => Err(Errno::AFNOSUPPORT.into()),
    }
}

fn unpack(family: i32, bytes: &[u8]) -> Option<String> {
    match family {
        libc::AF_INET => Some(Ipv4Addr::from_octets(bytes.try_into().ok()?).to_string()),
        libc::AF_INET6 => Some(Ipv6Addr::from_octets(bytes.try_into().ok()?).to_string()),
        _ => None,
    }
}

pub fn host_name(t: &Thread, host: Value) -> Result<CString> {
    let bytes = match host.cast::<Str>() {
        Some(name) if name.is_ascii() => name.as_bytes(),
        Some(name) => codec::encode(t, name, "idna", "strict")?.as_slice(),
        None => BytesLike::require(t, host)?.as_slice(),
    };
    CString::new(bytes).map_err(|_| error!(TypeError, "host name must not contain null character"))
}

fn service_name(t: &Thread, service: Value) -> Result<CString> {
    let spelled = match ops::optional_index(t, service)? {
        Some(port) => ops::str(t, port)?.into(),
        None if matches!(service.kind(), Kind::Str | Kind::Bytes) => service,
        None => raise!(OSError, "Int or String expected"),
    };
    path::FsPath::require(t, spelled).map(path::FsPath::to_c_string)
}

fn failure(t: &Thread, class: &'static ClassDef, error: &LookupError) -> Error {
    ops::instantiate_error(t, class, &[Value::small(error.code.into()), Str::new(t, &error.message).into()])
}

/// `hints` are the family, the type, the protocol and the flags.
pub fn look_up(t: &Thread, host: Option<&CStr>, service: Option<&CStr>, hints: [i32; 4]) -> Result<Vec<Found>> {
    Capability::Network.require(t)?;
    t.outside(|| network::look_up(host, service, hints)).map_err(|error| failure(t, &LOOKUP_ERROR, &error))
}

fn name_of(t: &Thread, address: SocketAddr, flags: i32, class: &'static ClassDef) -> Result<(String, String)> {
    Capability::Network.require(t)?;
    t.outside(|| network::name_of(address, flags)).map_err(|error| failure(t, class, &error))
}
