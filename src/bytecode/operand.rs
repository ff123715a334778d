//! Operands, typed by the role that they play.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    In,
    Out,
    InOut,
    Window,
    Const,
    Site,
    Jump,
    Number,
    /// A small enumeration or a set of flags.
    Choice,
}

pub trait Operand: Copy {
    const ROLE: Role;
    fn raw(self) -> u64;
    fn from_raw(raw: u64) -> Self;
}

macro_rules! wrapped_operands {
    ($($(#[$doc:meta])* $name:ident($inner:ty) as $role:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[repr(transparent)]
        pub struct $name(pub $inner);

        impl From<$inner> for $name {
            fn from(inner: $inner) -> Self {
                $name(inner)
            }
        }

        impl Operand for $name {
            const ROLE: Role = Role::$role;
            fn raw(self) -> u64 {
                self.0 as u64
            }
            fn from_raw(raw: u64) -> Self {
                $name(raw as $inner)
            }
        }
    )*};
}

wrapped_operands! {
    /// A register that is read. It is bound, unless the instruction says that it need not be.
    In(u16) as In;
    /// A register that is written.
    Out(u16) as Out;
    /// A register that is read, then written.
    InOut(u16) as InOut;
    /// The first of several consecutive registers.
    Window(u16) as Window;
    /// An index into the code's constants. Linking replaces it by the value.
    Const(u64) as Const;
    /// The index of the constant that names an attribute or a global. Linking replaces it by an inline cache.
    Site(u64) as Site;
    /// The index of an instruction. Linking replaces it by a distance in bytes.
    Jump(i32) as Jump;
    /// A comparison and the outcome on which to jump. The low bits are the orderings that pass.
    Test(u8) as Choice;
    /// Which optional parts `MakeFunction` takes. They lie in the order of these constants.
    FunctionParts(u8) as Choice;
}

impl From<Const> for Site {
    fn from(name: Const) -> Site {
        Site(name.0)
    }
}

impl FunctionParts {
    /// A tuple of default values.
    pub const DEFAULTS: u8 = 1;
    /// A dict of keyword-only defaults.
    pub const KEYWORD_DEFAULTS: u8 = 2;
    /// The `__annotate__` function.
    pub const ANNOTATE: u8 = 4;
    /// A tuple with a cell for each free variable.
    pub const CLOSURE: u8 = 8;
}

impl Test {
    pub const UNORDERED: u8 = 1;
    pub const LESS: u8 = 2;
    pub const GREATER: u8 = 4;
    pub const EQUAL: u8 = 8;

    /// Passes when `bool(lhs <operator> rhs) == expected`.
    #[inline]
    pub fn new(operator: CompareOp, expected: bool) -> Test {
        let holds = match operator {
            CompareOp::Lt => Test::LESS,
            CompareOp::Le => Test::LESS | Test::EQUAL,
            CompareOp::Eq => Test::EQUAL,
            CompareOp::Ne => Test::LESS | Test::GREATER | Test::UNORDERED,
            CompareOp::Gt => Test::GREATER,
            CompareOp::Ge => Test::GREATER | Test::EQUAL,
        };
        let passes = if expected { holds } else { !holds & 15 };
        Test(passes | (operator as u8) << 4 | u8::from(expected) << 7)
    }

    /// The bit of an ordering. `None` is unordered, as NaN is.
    #[inline(always)]
    pub fn bit_of(order: Option<std::cmp::Ordering>) -> u8 {
        1 << order.map_or(0, |order| u8::from(order.is_le()) + 2 * u8::from(order.is_ge()))
    }

    /// Whether it passes for two things of which `<=` and `>=` say this.
    #[inline(always)]
    pub fn passes(self, is_at_most: bool, is_at_least: bool) -> bool {
        self.0 >> (u8::from(is_at_most) + 2 * u8::from(is_at_least)) & 1 != 0
    }

    pub fn operator(self) -> CompareOp {
        CompareOp::from_raw(u64::from(self.0 >> 4 & 7))
    }

    pub fn expected(self) -> bool {
        self.0 >> 7 == 1
    }
}

impl Operand for u16 {
    const ROLE: Role = Role::Number;
    fn raw(self) -> u64 {
        self.into()
    }
    fn from_raw(raw: u64) -> Self {
        raw as u16
    }
}

impl Operand for bool {
    const ROLE: Role = Role::Choice;
    fn raw(self) -> u64 {
        self.into()
    }
    fn from_raw(raw: u64) -> Self {
        raw != 0
    }
}

macro_rules! choices {
    ($($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident),* $(,)? })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[repr(u8)]
        pub enum $name { $($(#[$variant_doc])* $variant),* }

        impl Operand for $name {
            const ROLE: Role = Role::Choice;
            fn raw(self) -> u64 {
                self as u64
            }
            fn from_raw(raw: u64) -> Self {
                [$($name::$variant),*][raw as usize]
            }
        }
    )*};
}
pub(super) use choices;

choices! {
    BinaryOp {
        Add, Subtract, Multiply, Divide, FloorDivide, Remainder, Power, MatrixMultiply,
        ShiftLeft, ShiftRight, And, Or, Xor,
    }
    UnaryOp { Negative, Positive, Invert }
    CompareOp { Lt, Le, Eq, Ne, Gt, Ge }
    /// The `!s`, `!r` or `!a` of a replacement field.
    Conversion { None, Str, Repr, Ascii }
    /// How the source wrote a binary operation.
    Form {
        Plain,
        /// `lhs += rhs`
        InPlace,
        /// `rhs + lhs`. Only `AddConst` and `MultiplyConst` take it, since numbers commute under them.
        Swapped,
    }
}
