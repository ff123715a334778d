//! `Value`, `Thread`, and the layout of every core object. Nothing here looks up a special method.
//!
//! Rooting: the runtime's Rust frames are scanned conservatively, so a `Value` in a local, or a slice into an object, keeps
//! that object alive. A `Value` in a `Vec`, `Box` or `HashMap` does not: across a safepoint, use [`Values`].

mod array;
mod builtin;
mod bytearray;
mod bytes;
mod class;
mod code;
mod collect;
mod descriptor;
mod dict;
mod error;
mod exception;
pub mod exceptions;
mod frame;
mod frame_object;
mod function;
mod gc;
mod generator;
mod instance;
mod intern;
mod kind;
mod list;
mod number;
mod range;
mod runtime;
mod set;
mod site;
mod statics;
mod string;
mod thread;
mod trace;
mod tuple;
mod value;
mod watch;
mod weak;

pub use array::{Array, Values};
pub use builtin::*;
pub use bytearray::{ByteArray, ByteGuard};
pub use bytes::Bytes;
pub use class::*;
pub use code::{Code, Op};
pub use collect::Finalization;
pub use descriptor::*;
pub use dict::{Dict, End, Table};
pub use error::{Error, Result};
pub use exception::{Exception, Traceback};
pub use frame::{CallStack, Frame, Registers, frame_flags};
pub use frame_object::{FrameObject, FrameView};
pub use function::{Cell, Function, Method, Module};
pub use gc::{Field, Gc, Object, Pointer, Scalar};
pub use generator::{Flavour, Generator, Resumed};
pub use instance::{Instance, Shape, Slot};
pub use intern::Name;
pub use kind::{Kind, classes};
pub use list::{List, ListGuard};
pub use number::{Complex, Float, Int, Integer};
pub use range::{Range, Slice};
pub use runtime::{Config, Hooks, Runtime};
pub use set::{Hashed, Set};
pub use site::{MissReason, Site};
pub use statics::{PerRuntime, PerThread, StaticId};
pub use string::{Str, hash_bytes, set_hash_seed};
pub use thread::{Thread, ThreadHandle, requests};
pub use trace::Trace;
pub use tuple::Tuple;
pub use value::Value;
pub use watch::{Change, WatchId};
pub use weak::WeakRef;

pub(crate) use error::{error, raise};
pub(crate) use intern::name;
pub(crate) use trace::traced;
