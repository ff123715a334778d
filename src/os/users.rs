//! The system's databases of users and groups.

use std::ffi::CString;
use std::{mem, ptr};

use super::clock::with_steady_environment;
use super::network::copy_bytes;

pub enum Key {
    Id(u32),
    Name(CString),
}

pub struct User {
    pub id: u32,
    pub group: u32,
    /// The name, the password, the description, the home directory and the shell.
    pub texts: [Vec<u8>; 5],
}

pub struct Group {
    pub id: u32,
    pub name: Vec<u8>,
    pub password: Vec<u8>,
    pub members: Vec<Vec<u8>>,
}

pub fn find_user(key: &Key) -> Option<User> {
    let (mut strings, mut found) = (vec![0; 64 << 10], ptr::null_mut());
    let (room, size) = (strings.as_mut_ptr(), strings.len());
    // SAFETY: the entry is plain data. If it is found, its strings lie in the buffer, whose size the call is given.
    unsafe {
        let mut entry = mem::zeroed();
        with_steady_environment(|| match key {
            Key::Id(id) => libc::getpwuid_r(*id, &mut entry, room, size, &mut found),
            Key::Name(name) => libc::getpwnam_r(name.as_ptr(), &mut entry, room, size, &mut found),
        });
        let entry = found.as_ref()?;
        let texts = [entry.pw_name, entry.pw_passwd, entry.pw_gecos, entry.pw_dir, entry.pw_shell];
        Some(User { id: entry.pw_uid, group: entry.pw_gid, texts: texts.map(|text| copy_bytes(text)) })
    }
}

pub fn find_group(key: &Key) -> Option<Group> {
    let (mut strings, mut found) = (vec![0; 1 << 20], ptr::null_mut());
    let (room, size) = (strings.as_mut_ptr(), strings.len());
    // SAFETY: as for a user. The list of members lies in the buffer too, and ends with a null.
    unsafe {
        let mut entry = mem::zeroed();
        with_steady_environment(|| match key {
            Key::Id(id) => libc::getgrgid_r(*id, &mut entry, room, size, &mut found),
            Key::Name(name) => libc::getgrnam_r(name.as_ptr(), &mut entry, room, size, &mut found),
        });
        let entry = found.as_ref()?;
        let members = (0..).map(|at| entry.gr_mem.add(at).read_unaligned()).take_while(|member| !member.is_null());
        let [name, password] = [entry.gr_name, entry.gr_passwd].map(|text| copy_bytes(text));
        Some(Group { id: entry.gr_gid, name, password, members: members.map(|member| copy_bytes(member)).collect() })
    }
}
