//! Socket addresses, to and from their Python forms.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV6};

use rustix::net::{SocketAddrAny, SocketAddrUnix};

use super::names;
use crate::builtins::buffer::BytesLike;
use crate::modules::path::{self, FsPath};
use crate::ops::native::prelude::*;

pub fn parse(t: &Thread, family: i32, address: Value) -> Result<SocketAddrAny> {
    match family {
        libc::AF_UNIX => parse_unix(t, address).map(Into::into),
        libc::AF_INET | libc::AF_INET6 => parse_internet(t, family, address).map(Into::into),
        _ => raise!(OSError, "bad family"),
    }
}

fn parse_unix(t: &Thread, address: Value) -> Result<SocketAddrUnix> {
    let bytes = match address.cast::<Str>() {
        Some(string) => crate::builtins::codec::basic::encode_utf8(t, string, "surrogateescape")?.into(),
        None => BytesLike::require(t, address)?,
    };
    let parsed = match bytes.as_slice() {
        [] => Ok(SocketAddrUnix::new_unnamed()),
        [0, name @ ..] => SocketAddrUnix::new_abstract_name(name),
        _ => {
            // Such an address is a file.
            crate::modules::host::Capability::Files.require(t)?;
            SocketAddrUnix::new(FsPath::require(t, Bytes::new(t, &bytes).into())?.name)
        }
    };
    parsed.map_err(|_| error!(OSError, "AF_UNIX path too long"))
}

/// `AF_UNSPEC` takes either kind.
pub fn parse_internet(t: &Thread, family: i32, address: Value) -> Result<SocketAddr> {
    let (name, longest) = if family == libc::AF_INET { ("AF_INET", 2) } else { ("AF_INET6", 4) };
    let Some(parts) = address.cast::<Tuple>() else {
        raise!(TypeError, "{name} address must be tuple, not {}", address.type_name());
    };
    let (&[host, port, ref extra @ ..], true) = (parts.items(), parts.len() <= longest) else {
        raise!(TypeError, "{name} address must be a tuple of a host and a port");
    };
    let port = ops::to_clamped(t, port)?.try_into().map_err(|_| error!(OverflowError, "port must be 0-65535."))?;
    let number = |at: usize| extra.get(at).map_or(Ok(0), |&given| u32::require(t, given));
    match (resolve(t, family, host)?, number(0)?) {
        (_, 0x10_0000..) => raise!(OverflowError, "flowinfo must be 0-1048575."),
        (IpAddr::V6(ip), flow) => Ok(SocketAddrV6::new(ip, port, flow, number(1)?).into()),
        (ip, _) => Ok(SocketAddr::new(ip, port)),
    }
}

pub fn resolve(t: &Thread, family: i32, host: Value) -> Result<IpAddr> {
    let host = names::host_name(t, host)?;
    let written = host.to_str().ok().and_then(|text| text.parse::<IpAddr>().ok());
    match (host.as_bytes(), written) {
        (b"", _) if family == libc::AF_INET6 => Ok(Ipv6Addr::UNSPECIFIED.into()),
        (b"", _) => Ok(Ipv4Addr::UNSPECIFIED.into()),
        (b"<broadcast>", _) => Ok(Ipv4Addr::BROADCAST.into()),
        (_, Some(ip)) if family == libc::AF_UNSPEC || ip.is_ipv4() == (family == libc::AF_INET) => Ok(ip),
        _ => {
            let found = names::look_up(t, Some(&host), None, [family, 0, 0, 0])?;
            found.first().map(|first| first.address.ip()).ok_or_else(|| error!(OSError, "unknown address family"))
        }
    }
}

pub fn internet_value(t: &Thread, address: SocketAddr) -> Result<Value> {
    match address {
        SocketAddr::V4(v4) => (v4.ip().to_string(), v4.port()).into_value(t),
        SocketAddr::V6(v6) => (v6.ip().to_string(), v6.port(), v6.flowinfo(), v6.scope_id()).into_value(t),
    }
}

pub fn to_value(t: &Thread, address: Option<SocketAddrAny>) -> Result<Value> {
    let Some(address) = address else { return Ok(Value::NONE) };
    if let Ok(internet) = SocketAddr::try_from(address.clone()) {
        return internet_value(t, internet);
    }
    if address.addr_len() as usize <= size_of::<libc::sa_family_t>() {
        return "".into_value(t);
    }
    let unix = SocketAddrUnix::try_from(address)?;
    match unix.abstract_name() {
        Some(name) => [&[0], name].concat().into_value(t),
        None => path::decode(t, unix.path_bytes().unwrap_or_default()),
    }
}
