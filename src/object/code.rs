//! Code objects. One is linked on its first call: its constants become objects, and its operands values and addresses.

use std::mem::MaybeUninit;

use dashu_int::{IBig, Sign, UBig};

use super::set::Hashed;
use super::*;
use crate::bytecode::{Body, Constant, Instruction, Note, Opcode, Operands, Role, Unit, flags};
use crate::heap::Marker;
use crate::os::codegen::load_widened;
use crate::sync::{Acquire, Arc, AtomicU8, AtomicU32, OnceLock, Relaxed, Release};
use crate::text::Text;

/// An instruction as it runs: an `Instruction` whose opcode may be rewritten under its readers.
#[repr(C, align(16))]
pub struct Op {
    opcode: AtomicU8,
    operands: [MaybeUninit<u8>; 15],
}

impl Op {
    #[inline(always)]
    pub fn opcode(&self) -> Opcode {
        // SAFETY: only opcodes are stored.
        unsafe { std::mem::transmute(self.opcode.load(Relaxed)) }
    }

    /// `opcode() as usize`
    #[inline(always)]
    pub fn opcode_index(&self) -> usize {
        load_widened(&self.opcode)
    }

    /// # Safety
    /// The new opcode takes the same operands.
    pub unsafe fn rewrite(&self, opcode: Opcode) {
        if self.opcode() != opcode {
            self.opcode.store(opcode as u8, Relaxed);
        }
    }

    /// The count in its note, which linking copies to the spare end of its operands.
    ///
    /// # Safety
    /// It is a `Yield` or a `Delegate`.
    #[inline(always)]
    pub unsafe fn live_registers(&self) -> usize {
        // SAFETY: the caller's, and `link` wrote them.
        u16::from_ne_bytes(unsafe { [self.operands[13].assume_init(), self.operands[14].assume_init()] }).into()
    }

    /// The operands, if it is any form of that instruction.
    #[inline(always)]
    pub fn of<T: Operands>(&self) -> Option<&T> {
        // SAFETY: the opcode says which operands these are.
        self.opcode().is_form_of(T::OPCODE).then(|| unsafe { self.operands() })
    }

    /// # Safety
    /// `T` is the instruction's struct of operands, or a prefix of it.
    #[inline(always)]
    pub unsafe fn operands<T>(&self) -> &T {
        // SAFETY: the caller's; the structs are packed.
        unsafe { &*self.operands.as_ptr().cast() }
    }
}

struct Linked {
    ops: Box<[Op]>,
    sites: Box<[Site]>,
    site_indices: Box<[u32]>,
    needs_closing: bool,
}

#[repr(C)]
pub struct Code {
    /// The count of arguments that need no binding. No call has this count until the code is linked.
    plain_argument_count: AtomicU32,
    register_count: AtomicU32,
    local_count: AtomicU32,
    /// The address of the first `Op`.
    entry: Scalar<usize>,
    /// The address of its one site if all that it does is `return self.name`, and otherwise 0.
    returned_attribute: Scalar<usize>,
    pub unit: Arc<Unit>,
    pub filename: Gc<Str>,
    pub name: Gc<Str>,
    pub qualified_name: Gc<Str>,
    pub doc: Value,
    /// The names of the locals, then the constants, which keep alive all that the linked code points to.
    objects: Field<Option<Gc<Tuple>>>,
    linked: OnceLock<Linked>,
}

impl Trace for Code {
    fn trace(&self, marker: &mut Marker) {
        [self.filename.value(), self.name.value(), self.qualified_name.value(), self.doc].trace(marker);
        self.objects.trace(marker);
    }
}

impl Code {
    /// `unit` is the compiler's, unchanged but for names, flags and constants of the same kinds.
    pub fn new(t: &Thread, unit: Arc<Unit>, filename: Gc<Str>) -> Gc<Code> {
        let name = Name::new(t, &*unit.name).string();
        t.new(Code {
            plain_argument_count: AtomicU32::new(u32::MAX),
            register_count: AtomicU32::new(0),
            local_count: AtomicU32::new(0),
            entry: Scalar::default(),
            returned_attribute: Scalar::default(),
            filename,
            name,
            qualified_name: if unit.name == unit.qualified_name { name } else { Str::new(t, &*unit.qualified_name) },
            doc: unit.doc.as_ref().map_or(Value::NONE, |doc| Str::new(t, Text::from_encoded(doc)).into()),
            objects: Field::default(),
            linked: OnceLock::new(),
            unit,
        })
    }

    #[inline(always)]
    pub fn has(&self, flag: u32) -> bool {
        self.unit.flags & flag != 0
    }

    /// The count of registers, if the code is linked and `count` positional arguments are exactly its parameters.
    #[inline(always)]
    pub fn register_count_if(&self, count: usize) -> Option<usize> {
        (self.plain_argument_count.load(Acquire) as usize == count).then(|| self.register_count())
    }

    /// The site of a function of one argument that only returns an attribute of it.
    #[inline(always)]
    pub fn returned_attribute(&self) -> Option<&Site> {
        self.register_count_if(1)?;
        // SAFETY: the code is linked, so that is 0 or a site of its own.
        unsafe { (self.returned_attribute.get() as *const Site).as_ref() }
    }

    /// The count that `register_count_if` accepts.
    #[inline(always)]
    pub fn plain_argument_count(&self) -> Option<usize> {
        Some(self.plain_argument_count.load(Acquire)).filter(|&count| count != u32::MAX).map(|count| count as usize)
    }

    /// Whether closing a suspended run of it could execute anything. Valid once linked.
    pub fn has_handlers(&self) -> bool {
        self.linked.get().is_some_and(|linked| linked.needs_closing)
    }

    /// Valid once linked, as are `local_count` and `entry`.
    #[inline(always)]
    pub fn register_count(&self) -> usize {
        self.register_count.load(Relaxed) as usize
    }

    #[inline(always)]
    pub fn local_count(&self) -> usize {
        self.local_count.load(Relaxed) as usize
    }

    #[inline(always)]
    pub fn entry(&self) -> *const Op {
        self.entry.get() as *const Op
    }

    #[inline]
    pub fn index_of(&self, pc: *const Op) -> usize {
        (pc as usize - self.entry.get()) / size_of::<Op>()
    }

    #[inline]
    pub fn note(&self, index: usize) -> &Note {
        &self.unit.body().notes[index]
    }

    /// The current form of an instruction.
    pub fn opcode_at(&self, index: usize) -> Opcode {
        self.linked
            .get()
            .map_or_else(|| self.unit.body().instructions[index].opcode(), |linked| linked.ops[index].opcode())
    }

    /// The inline caches, each with the index of its instruction. There are none before the first call.
    pub fn sites(&self) -> impl Iterator<Item = (usize, &Site)> {
        self.linked
            .get()
            .into_iter()
            .flat_map(|linked| linked.site_indices.iter().map(|&at| at as usize).zip(&linked.sites))
    }

    fn objects<'a>(&self, t: &Thread) -> &'a [Value] {
        let make = || {
            let body = self.unit.body();
            let constants = body.constants.iter().map(|constant| Code::object_for(t, constant, self.filename));
            let names = body.locals.iter().map(|local| Name::new(t, &*local.name).into());
            Values::collect(t, names.chain(constants)).into_tuple()
        };
        self.objects.get_or_init(make).items()
    }

    pub fn constants<'a>(&self, t: &Thread) -> &'a [Value] {
        &self.objects(t)[self.unit.body().locals.len()..]
    }

    /// Interned strings.
    #[inline]
    pub fn local_names<'a>(&self, t: &Thread) -> &'a [Value] {
        &self.objects(t)[..self.unit.body().locals.len()]
    }

    /// The names of the first `count` locals of code that is linked.
    #[inline(always)]
    pub fn parameter_names<'a>(&self, count: usize) -> &'a [Value] {
        self.objects.get().map_or(&[], |objects| &objects.items()[..count])
    }

    /// `filename` is for a constant that is code.
    pub fn object_for(t: &Thread, constant: &Constant, filename: Gc<Str>) -> Value {
        let all = |constants: &[Constant]| {
            Values::collect(t, constants.iter().map(|inner| Code::object_for(t, inner, filename)))
        };
        match constant {
            Constant::None => Value::NONE,
            Constant::Ellipsis => Value::ELLIPSIS,
            &Constant::Bool(truth) => Value::bool(truth),
            &Constant::Int(int) => Value::int(t, int),
            Constant::BigInt { negative, limbs } => {
                Value::from_big(t, &IBig::from_parts(Sign::from(*negative), UBig::from_words(limbs)))
            }
            &Constant::Float(float) => Value::float(float),
            &Constant::Complex { real, imaginary } => t.new(Complex { real, imaginary }).into(),
            Constant::Str(text)
                if text.iter().all(|&byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | 128..)) =>
            {
                Name::new(t, Text::from_encoded(text)).into()
            }
            Constant::OddName(text) => Name::new(t, Text::from_encoded(text)).into(),
            Constant::Str(text) => Str::new(t, Text::from_encoded(text)).into(),
            Constant::Bytes(bytes) => Bytes::new(t, bytes).into(),
            Constant::Tuple(items) => all(items).into_tuple().into(),
            Constant::FrozenSet(members) => {
                let set = Set::new_frozen(t);
                // Constants hash and compare without fail, unless nested too deeply for the stack to have compiled them.
                let _ = all(members).iter().try_for_each(|&key| set.add_hashed(t, Hashed::new(t, key)?).map(drop));
                set.into()
            }
            Constant::Slice(parts) => {
                let parts = all(&parts[..]);
                t.new(Slice { start: parts[0], stop: parts[1], step: parts[2] }).into()
            }
            Constant::Code(unit) => Code::new(t, unit.clone(), filename).into(),
        }
    }

    /// May be a safepoint the first time.
    #[inline]
    pub fn link(&self, t: &Thread) {
        if !self.is_linked() {
            self.link_now(t);
        }
    }

    #[inline(always)]
    pub fn is_linked(&self) -> bool {
        self.entry.get() != 0
    }

    #[cold]
    fn link_now(&self, t: &Thread) {
        let (body, constants) = (self.unit.body(), self.constants(t));
        let linked = self.linked.get_or_init(|| link(body, constants));
        t.mutator.charge(size_of_val(&*linked.ops) * 4 + size_of_val(&*linked.sites));
        self.register_count.store(body.register_count.into(), Relaxed);
        self.local_count.store(body.locals.len() as u32, Relaxed);
        self.entry.set(linked.ops.as_ptr() as usize);
        if let [Instruction::LoadAttr(load), Instruction::Return(end)] = body.instructions[..]
            && ({ load.object.0 }, { load.dst.0 }) == (0, end.src.0)
        {
            self.returned_attribute.set(linked.sites.as_ptr() as usize);
        }
        if self.has(flags::OPTIMIZED)
            && !self.has(flags::VARARGS | flags::VARKEYWORDS)
            && self.unit.keyword_only_count == 0
        {
            self.plain_argument_count.store(self.unit.positional_count.into(), Release);
        }
    }
}

fn link(Body { instructions, notes, .. }: &Body, constants: &[Value]) -> Linked {
    let needs_closing = notes.iter().any(|note| note.handler.is_some());
    let (mut sites, mut site_indices) = (Vec::new(), Vec::new());
    for (index, instruction) in instructions.iter().enumerate() {
        instruction.for_each_operand(|role, raw| {
            if role == Role::Site {
                let name = constants[raw as usize].cast().and_then(Name::of);
                sites.push(Site::new(name.expect("a site names an identifier, and those are interned")));
                site_indices.push(index as u32);
            }
        });
    }
    let sites = sites.into_boxed_slice();
    let mut next_site = sites.iter().map(|site| std::ptr::from_ref(site) as u64);
    let ops = instructions.iter().enumerate().map(|(index, instruction)| {
        let linked = instruction.map_operands(|role, raw| match role {
            Role::Const => constants[raw as usize].bits(),
            Role::Site => next_site.next().unwrap_or_default(),
            Role::Jump => raw.wrapping_sub(index as u64).wrapping_mul(size_of::<Op>() as u64),
            _ => raw,
        });
        // SAFETY: an instruction is an opcode byte, then its operands.
        let mut op = unsafe { std::mem::transmute::<Instruction, Op>(linked) };
        if matches!(linked.opcode(), Opcode::Yield | Opcode::Delegate) {
            op.operands[13..].copy_from_slice(&notes[index].live_registers.to_ne_bytes().map(MaybeUninit::new));
        }
        op
    });
    Linked { ops: ops.collect(), sites, site_indices: site_indices.into(), needs_closing }
}
