//! `pwd` and `grp`: the users and the groups of the system.

use super::host::Capability;
use super::path::{self, FsPath};
use crate::builtins::record::record;
use crate::ops::native::prelude::*;
use crate::os::users::{self, Key};

pub static PWD: ModuleDef = ModuleDef {
    name: "pwd",
    doc: "Looks up the users of the system.",
    members: &[USER_FUNCTIONS],
    classes: &[&USER.class],
    init: None,
};

pub static GRP: ModuleDef = ModuleDef {
    name: "grp",
    doc: "Looks up the groups of the system.",
    members: &[GROUP_FUNCTIONS],
    classes: &[&GROUP.class],
    init: None,
};

record! {
    /// What the system knows of a user.
    static USER = "pwd.struct_passwd" [pw_name, pw_passwd, pw_uid, pw_gid, pw_gecos, pw_dir, pw_shell];
    /// What the system knows of a group.
    static GROUP = "grp.struct_group" [gr_name, gr_passwd, gr_gid, gr_mem];
}

functions! { USER_FUNCTIONS:
    /// Return the user with this id.
    fn getpwuid(t, uid: Clamped, /) -> Result<Value> { by_id(t, "getpwuid(): uid", uid, user) }
    /// Return the user with this name.
    fn getpwnam(t, name: Gc<Str>, /) -> Result<Value> { by_name(t, "getpwnam(): name", name, user) }
}

functions! { GROUP_FUNCTIONS:
    /// Return the group with this id.
    fn getgrgid(t, id: Clamped) -> Result<Value> { by_id(t, "getgrgid(): gid", id, group) }
    /// Return the group with this name.
    fn getgrnam(t, name: Gc<Str>) -> Result<Value> { by_name(t, "getgrnam(): name", name, group) }
}

type Database = fn(&Thread, &Key) -> Result<Option<Value>>;

fn by_id(t: &Thread, subject: &str, Clamped(id): Clamped, find: Database) -> Result<Value> {
    Capability::Environment.require(t)?;
    let found = id.try_into().map_or(Ok(None), |id| find(t, &Key::Id(id)))?;
    found.ok_or_else(|| error!(KeyError, "{subject} not found: {id}"))
}

fn by_name(t: &Thread, subject: &str, name: Gc<Str>, find: Database) -> Result<Value> {
    Capability::Environment.require(t)?;
    match find(t, &Key::Name(FsPath::require(t, name.into())?.to_c_string()))? {
        Some(found) => Ok(found),
        None => raise!(KeyError, "{subject} not found: {}", ops::repr(t, name.into())?),
    }
}

fn user(t: &Thread, key: &Key) -> Result<Option<Value>> {
    let Some(user) = t.outside(|| users::find_user(key)) else { return Ok(None) };
    let text = |at: usize| path::decode(t, &user.texts[at]);
    let [id, group] = [user.id, user.group].map(|number| Value::small(number.into()));
    Ok(Some(USER.make(t, &[text(0)?, text(1)?, id, group, text(2)?, text(3)?, text(4)?])))
}

fn group(t: &Thread, key: &Key) -> Result<Option<Value>> {
    let Some(group) = t.outside(|| users::find_group(key)) else { return Ok(None) };
    let members = List::new(t);
    group.members.iter().try_for_each(|member| path::decode(t, member).map(|member| members.push(t, member)))?;
    let (name, password) = (path::decode(t, &group.name)?, path::decode(t, &group.password)?);
    Ok(Some(GROUP.make(t, &[name, password, Value::small(group.id.into()), members.into()])))
}
