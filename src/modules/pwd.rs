//! `pwd`: the users of the system.

use super::host::Capability;
use super::path::{self, FsPath};
use crate::builtins::record::record;
use crate::ops::native::prelude::*;
use crate::os::users::{self, Key};

pub static MODULE: ModuleDef = ModuleDef {
    name: "pwd",
    doc: "Looks up the users of the system.",
    members: &[FUNCTIONS],
    classes: &[&USER.class],
    init: None,
};

record! {
    /// What the system knows of a user.
    static USER = "pwd.struct_passwd" [pw_name, pw_passwd, pw_uid, pw_gid, pw_gecos, pw_dir, pw_shell];
}

functions! { FUNCTIONS:
    /// Return the user with this id.
    fn getpwuid(t, uid: Clamped, /) -> Result<Value> {
        let user = uid.0.try_into().map_or(Ok(None), |id| find(t, &Key::Id(id)))?;
        user.ok_or_else(|| error!(KeyError, "getpwuid(): uid not found: {}", uid.0))
    }

    /// Return the user with this name.
    fn getpwnam(t, name: Gc<Str>, /) -> Result<Value> {
        match find(t, &Key::Name(FsPath::require(t, name.into())?.to_c_string()))? {
            Some(user) => Ok(user),
            None => raise!(KeyError, "getpwnam(): name not found: {}", ops::repr(t, name.into())?),
        }
    }
}

fn find(t: &Thread, key: &Key) -> Result<Option<Value>> {
    Capability::Environment.require(t)?;
    let Some(user) = t.outside(|| users::find(key)) else { return Ok(None) };
    let text = |at: usize| path::decode(t, &user.texts[at]);
    let [id, group] = [user.id, user.group].map(|number| Value::small(number.into()));
    Ok(Some(USER.make(t, &[text(0)?, text(1)?, id, group, text(2)?, text(3)?, text(4)?])))
}
