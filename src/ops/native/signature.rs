//! Binding the arguments of a call to the parameters of a native function.

use super::FromValue;
use crate::object::*;

pub struct Signature {
    name: &'static str,
    parameters: &'static [Parameter],
    /// 1 if the first parameter is the receiver, which messages do not count.
    receivers: usize,
    min_positional: usize,
    max_positional: usize,
    takes_rest: bool,
    takes_keywords: bool,
    needs_keyword: bool,
}

/// The arguments by parameter, taken one after another.
pub struct Bound<'a> {
    signature: &'static Signature,
    arguments: Arguments<'a>,
    values: &'a [Option<Value>],
    next: usize,
}

/// The `**kwargs` of a native function.
#[derive(Clone, Copy)]
pub struct Keywords<'a> {
    signature: &'static Signature,
    arguments: Arguments<'a>,
}

impl<'a> Keywords<'a> {
    pub fn iter(self) -> impl Iterator<Item = (Gc<Str>, Value)> + 'a {
        self.arguments.keywords().filter(move |&(name, _)| self.signature.position_of(name).is_none())
    }

    pub fn is_empty(self) -> bool {
        self.iter().next().is_none()
    }

    pub fn to_dict(self, t: &Thread) -> Result<Gc<Dict>> {
        let dict = Dict::with_capacity(t, self.arguments.names.len());
        self.iter().try_for_each(|(name, value)| dict.set(t, name.into(), value))?;
        Ok(dict)
    }
}

fn bare(name: &str) -> &str {
    name.strip_prefix("r#").unwrap_or(name)
}

impl Signature {
    pub const fn new(name: &'static str, kind: MemberKind, parameters: &'static [Parameter]) -> Signature {
        let receivers = if matches!(kind, MemberKind::Function | MemberKind::Constant) { 0 } else { 1 };
        let (mut min_positional, mut max_positional, mut at) = (0, 0, 0);
        let (mut takes_rest, mut takes_keywords, mut needs_keyword) = (false, false, false);
        while at < parameters.len() {
            let is_required = parameters[at].default.is_none();
            match parameters[at].mode {
                ParameterMode::PositionalOnly | ParameterMode::Either => {
                    max_positional += 1;
                    min_positional += is_required as usize;
                }
                ParameterMode::KeywordOnly => needs_keyword |= is_required,
                ParameterMode::Rest => takes_rest = true,
                ParameterMode::Keywords => takes_keywords = true,
                ParameterMode::Forward => (takes_rest, takes_keywords) = (true, true),
            }
            at += 1;
        }
        Signature {
            name,
            parameters,
            receivers,
            min_positional,
            max_positional,
            takes_rest,
            takes_keywords,
            needs_keyword,
        }
    }

    #[inline(always)]
    pub fn bind<'a>(&'static self, arguments: Arguments<'a>, room: &'a mut [Option<Value>]) -> Result<Bound<'a>> {
        let count = arguments.values.len();
        let is_plain = arguments.names.is_empty() && !self.needs_keyword;
        let values = if is_plain && count >= self.min_positional && (self.takes_rest || count <= self.max_positional) {
            &arguments.as_bound()[..count.min(self.max_positional)]
        } else {
            self.bind_in_full(arguments.values, arguments.names, room)?;
            room
        };
        Ok(Bound { signature: self, arguments, values, next: 0 })
    }

    fn position_of(&self, keyword: Gc<Str>) -> Option<usize> {
        let is_named =
            |parameter: &Parameter| matches!(parameter.mode, ParameterMode::Either | ParameterMode::KeywordOnly);
        let mut candidates = self.parameters.iter().enumerate().skip(self.receivers);
        candidates
            .find(|(_, parameter)| is_named(parameter) && keyword.text() == bare(parameter.name))
            .map(|(at, _)| at)
    }

    #[inline(never)]
    fn bind_in_full(&self, values: &[Value], names: &[Value], room: &mut [Option<Value>]) -> Result<()> {
        let arguments = Arguments { values, names };
        let (name, given) = (self.shown_name(arguments), arguments.as_bound());
        if given.len() > self.max_positional && !self.takes_rest {
            return Err(self.wrong_count(arguments));
        } else if arguments.values.len() > self.parameters.len()
            && !self.takes_keywords
            && !self.takes_rest
            && !self.is_positional_only()
        {
            let [max, count] = [self.parameters.len(), arguments.values.len()].map(|n| n - self.receivers);
            let kind = if given.len() == self.receivers { "keyword " } else { "" };
            raise!(
                TypeError,
                "{name}() takes at most {max} {kind}argument{} ({count} given)",
                if max == 1 { "" } else { "s" }
            );
        }
        let taken = given.len().min(self.max_positional);
        room[..taken].copy_from_slice(&given[..taken]);
        for (keyword, value) in arguments.keywords() {
            match self.position_of(keyword) {
                Some(at) if room[at].replace(value).is_none() => {}
                Some(at) => {
                    let position = at + 1 - self.receivers;
                    raise!(TypeError, "argument for {name}() given by name ('{keyword}') and position ({position})");
                }
                None if self.takes_keywords => {}
                None if self.is_wrapper() => raise!(TypeError, "wrapper {name}() takes no keyword arguments"),
                None if self.is_positional_only() => {
                    raise!(TypeError, "{}() takes no keyword arguments", self.qualified_name(arguments))
                }
                None => raise!(TypeError, "{name}() got an unexpected keyword argument '{keyword}'"),
            }
        }
        let unfilled = self
            .parameters
            .iter()
            .enumerate()
            .filter(|&(at, parameter)| room[at].is_none() && parameter.default.is_none());
        for (at, parameter) in unfilled {
            let missing = bare(parameter.name);
            match parameter.mode {
                ParameterMode::KeywordOnly => {
                    raise!(TypeError, "{name}() missing required keyword-only argument '{missing}'")
                }
                ParameterMode::Either if at >= self.receivers => {
                    raise!(
                        TypeError,
                        "{name}() missing required argument '{missing}' (pos {})",
                        at + 1 - self.receivers
                    )
                }
                ParameterMode::PositionalOnly | ParameterMode::Either => return Err(self.wrong_count(arguments)),
                _ => {}
            }
        }
        Ok(())
    }

    fn is_positional_only(&self) -> bool {
        let mut modes = self.parameters.iter().skip(self.receivers).map(|parameter| parameter.mode);
        modes.all(|mode| matches!(mode, ParameterMode::PositionalOnly | ParameterMode::Rest))
    }

    /// Whether it is a special method with fixed operands, whose errors are worded as those of CPython's slot wrappers.
    fn is_wrapper(&self) -> bool {
        let takes_anything = matches!(self.name, "__init__" | "__call__");
        self.receivers == 1 && is_slot_name(self.name) && !takes_anything && self.is_positional_only()
    }

    /// What errors call it: a constructor goes by the name of its native class.
    fn shown_name(&self, arguments: Arguments) -> impl std::fmt::Display {
        let (name, receiver) = (bare(self.name), arguments.positional().first().copied());
        std::fmt::from_fn(move |formatter| {
            let class = match name {
                "__new__" => receiver.and_then(Value::cast::<Type>),
                "__init__" => receiver.map(|receiver| receiver.class(Thread::current())),
                _ => None,
            };
            let native = class.and_then(|class| class.mro().iter().find_map(|class| class.native));
            formatter.write_str(native.map_or(name, |def| def.split_name().1))
        })
    }

    /// `list.append`. A signature does not know its class, so that is found from the receiver.
    #[cold]
    fn qualified_name(&self, arguments: Arguments) -> String {
        let (t, name) = (Thread::current(), bare(self.name));
        let receiver = arguments.positional().first().filter(|_| self.receivers == 1 && !name.starts_with("__"));
        let classes =
            receiver.into_iter().flat_map(|receiver| receiver.cast::<Type>().into_iter().chain([receiver.class(t)]));
        let owner = classes
            .flat_map(|class| class.mro())
            .find(|class| !class.is_mutable() && class.dict().get_str(t, name).is_some());
        owner.map_or_else(|| self.shown_name(arguments).to_string(), |owner| format!("{}.{name}", owner.name()))
    }

    #[cold]
    fn wrong_count(&self, arguments: Arguments) -> Error {
        let (name, qualified, count) =
            (self.shown_name(arguments), self.qualified_name(arguments), arguments.positional().len());
        let [given, min, max] =
            [count, self.min_positional, self.max_positional].map(|n| n.saturating_sub(self.receivers));
        let (bound, expected) = match () {
            _ if min == max && !self.takes_rest => ("", min),
            _ if given < min => ("at least ", min),
            _ => ("at most ", max),
        };
        let plural = if expected == 1 { "" } else { "s" };
        match (bound, expected) {
            _ if self.is_wrapper() && min < max => error!(TypeError, "expected {min} or {max} arguments, got {given}"),
            _ if self.is_wrapper() => error!(TypeError, "expected {expected} argument{plural}, got {given}"),
            _ if !self.is_positional_only()
                && (self.name != "__new__" || self.max_positional < self.parameters.len()) =>
            {
                error!(TypeError, "{name}() takes {bound}{expected} positional argument{plural} ({given} given)")
            }
            ("", 0) => error!(TypeError, "{qualified}() takes no arguments ({given} given)"),
            ("", 1) => error!(TypeError, "{qualified}() takes exactly one argument ({given} given)"),
            _ => error!(TypeError, "{name} expected {bound}{expected} argument{plural}, got {given}"),
        }
    }

    #[cold]
    #[inline(never)]
    fn wrong_type(&self, arguments: Arguments, at: usize, expected: &str, given: Value) -> Error {
        let (name, given) =
            (self.shown_name(arguments), if given.is_none() { "None".to_owned() } else { given.type_name() });
        let which = match &self.parameters[at] {
            _ if at < self.receivers => {
                return error!(
                    TypeError,
                    "descriptor '{name}' requires a '{expected}' object but received a '{given}'"
                );
            }
            Parameter { mode: ParameterMode::PositionalOnly, .. } if self.parameters.len() == self.receivers + 1 => {
                String::new()
            }
            Parameter { mode: ParameterMode::PositionalOnly, .. } => format!(" {}", at + 1 - self.receivers),
            Parameter { name, .. } => format!(" '{}'", bare(name)),
        };
        error!(TypeError, "{name}() argument{which} must be {expected}, not {given}")
    }
}

impl<'a> Bound<'a> {
    #[inline(always)]
    pub fn optional<T: FromValue>(&mut self, t: &Thread) -> Result<Option<T>> {
        let at = self.next;
        self.next += 1;
        let Some(&Some(value)) = self.values.get(at) else { return Ok(None) };
        T::from_value(t, value)?
            .map(Some)
            .ok_or_else(|| self.signature.wrong_type(self.arguments, at, T::expected(), value))
    }

    #[inline(always)]
    pub fn required<T: FromValue>(&mut self, t: &Thread) -> Result<T> {
        Ok(self.optional(t)?.expect("binding checked that it was given"))
    }

    #[inline(always)]
    pub fn rest(&mut self) -> Arguments<'a> {
        self.next += 1;
        let taken = self.arguments.positional().len().min(self.signature.max_positional);
        Arguments { values: &self.arguments.values[taken..], names: self.arguments.names }
    }

    #[inline(always)]
    pub fn keywords(&mut self) -> Keywords<'a> {
        Keywords { signature: self.signature, arguments: self.arguments }
    }
}
