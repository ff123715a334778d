//! The C library's resolver, and socket options by number.

use std::ffi::{CStr, c_char};
use std::net::SocketAddr;
use std::{mem, ptr};

use rustix::io::{Errno, Result};
use rustix::net::SocketAddrAny;

use super::clock::with_steady_environment;
use super::descriptor::checked;

pub struct Found {
    pub family: i32,
    pub kind: i32,
    pub protocol: i32,
    pub canonical_name: String,
    pub address: SocketAddr,
}

pub struct LookupError {
    pub code: i32,
    pub message: String,
}

/// # Safety
/// `text` is null, or a C string.
pub(super) unsafe fn copy_bytes(text: *const c_char) -> Vec<u8> {
    // SAFETY: the caller's.
    if text.is_null() { Vec::new() } else { unsafe { CStr::from_ptr(text) }.to_bytes().to_vec() }
}

fn lossy(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

fn resolve(call: impl FnOnce() -> i32) -> std::result::Result<(), LookupError> {
    match with_steady_environment(call) {
        0 => Ok(()),
        // SAFETY: the message is a constant string.
        code => Err(LookupError { code, message: lossy(&unsafe { copy_bytes(libc::gai_strerror(code)) }) }),
    }
}

/// `hints` are the family, the type, the protocol and the flags.
pub fn look_up(
    host: Option<&CStr>,
    service: Option<&CStr>,
    hints: [i32; 4],
) -> std::result::Result<Vec<Found>, LookupError> {
    let [ai_family, ai_socktype, ai_protocol, ai_flags] = hints;
    let [host, service] = [host, service].map(|name| name.map_or(ptr::null(), CStr::as_ptr));
    let mut list = ptr::null_mut();
    // SAFETY: the hints are plain data, and the names are C strings or null. The list is read only until it is freed,
    // and each of its addresses has the length that it states.
    unsafe {
        let hints = libc::addrinfo { ai_family, ai_socktype, ai_protocol, ai_flags, ..mem::zeroed() };
        resolve(|| libc::getaddrinfo(host, service, &hints, &mut list))?;
        let found = std::iter::successors(list.as_ref(), |entry| entry.ai_next.as_ref()).filter_map(|entry| {
            Some(Found {
                family: entry.ai_family,
                kind: entry.ai_socktype,
                protocol: entry.ai_protocol,
                canonical_name: lossy(&copy_bytes(entry.ai_canonname)),
                address: SocketAddrAny::read(entry.ai_addr.cast(), entry.ai_addrlen).try_into().ok()?,
            })
        });
        let found = found.collect();
        libc::freeaddrinfo(list);
        Ok(found)
    }
}

/// The names of the host and of the service.
pub fn name_of(address: SocketAddr, flags: i32) -> std::result::Result<(String, String), LookupError> {
    const ROOM: u32 = libc::NI_MAXHOST;
    let (address, mut names) = (SocketAddrAny::from(address), [[0; ROOM as usize]; 2]);
    let [host, service] = names.each_mut().map(|name| name.as_mut_ptr());
    // SAFETY: each pointer comes with its length, and a call that succeeds leaves two C strings.
    unsafe {
        resolve(|| libc::getnameinfo(address.as_ptr().cast(), address.addr_len(), host, ROOM, service, ROOM, flags))?;
        Ok((lossy(&copy_bytes(host)), lossy(&copy_bytes(service))))
    }
}

/// Whether the value of an option is plain data. Some hold addresses that the system would read or write through.
fn check_plain(level: i32, option: i32) -> Result<()> {
    const TCP_ZEROCOPY_RECEIVE: i32 = 35;
    match (level, option) {
        (libc::SOL_SOCKET, libc::SO_ATTACH_FILTER | libc::SO_ATTACH_REUSEPORT_CBPF) => Err(Errno::NOPROTOOPT),
        (libc::IPPROTO_TCP, TCP_ZEROCOPY_RECEIVE) | (libc::IPPROTO_IP | libc::IPPROTO_IPV6, 64..=65) => {
            Err(Errno::NOPROTOOPT)
        }
        (libc::SOL_SOCKET | libc::IPPROTO_IP | libc::IPPROTO_IPV6 | libc::IPPROTO_TCP | libc::IPPROTO_UDP, _) => Ok(()),
        _ => Err(Errno::NOPROTOOPT),
    }
}

pub fn option(fd: i32, level: i32, option: i32, size: usize) -> Result<Vec<u8>> {
    check_plain(level, option)?;
    // `SO_GET_FILTER` counts its length in words.
    let (mut value, mut len) = (vec![0u8; size * 8], size as libc::socklen_t);
    // SAFETY: the buffer has at least the stated length.
    checked(unsafe { libc::getsockopt(fd, level, option, value.as_mut_ptr().cast(), &mut len) })?;
    value.truncate(size.min(len as usize));
    Ok(value)
}

pub fn set_option(fd: i32, level: i32, option: i32, value: &[u8]) -> Result<()> {
    check_plain(level, option)?;
    // SAFETY: the buffer has at least the stated length, and is only read.
    checked(unsafe { libc::setsockopt(fd, level, option, value.as_ptr().cast(), value.len() as u32) }).map(drop)
}
