//! Code as text, for people.

use std::fmt::{self, Display, Write};

use super::{Body, Constant, Form, Instruction, Opcode, Role};

impl Body {
    /// A line for each instruction: its source line, index, name and operands, then where its exceptions go.
    /// `opcode_at` gives the opcode that an index has now, which may be a specialized one.
    pub fn disassemble(&self, opcode_at: impl Fn(usize) -> Opcode) -> String {
        let mut listing = String::new();
        for (index, (&instruction, note)) in self.instructions.iter().zip(&self.notes).enumerate() {
            let (name, operands) = (opcode_at(index).name(), self.operands(index, instruction).join(", "));
            let mut line = format!("{:>4} {index:>5}  {name:<28} {operands}", note.span.line);
            if let Some(handler) = note.handler {
                line += &format!("  [on error: to {}]", handler.target);
            }
            listing.extend([line.trim_end(), "\n"]);
        }
        listing
    }

    fn operands(&self, index: usize, instruction: Instruction) -> Vec<String> {
        let mut operands = Vec::new();
        instruction.for_each_operand(|role, raw| match role {
            Role::In | Role::Out | Role::InOut | Role::Window => operands.push(self.register_name(index, raw as u16)),
            Role::Const | Role::Site => operands.push(self.constants[raw as usize].to_string()),
            Role::Jump => operands.push(format!("to {raw}")),
            Role::Number => operands.push(raw.to_string()),
            Role::Choice => {}
        });
        operands.extend(choices(instruction).filter(|text| !text.is_empty()));
        operands
    }

    fn register_name(&self, index: usize, register: u16) -> String {
        let local = self.locals.get(usize::from(register)).or_else(|| {
            let mut variables = self.comprehension_locals.iter();
            let found = variables.find(|it| it.register == register && it.instructions.contains(&(index as u32)));
            found.map(|it| &it.local)
        });
        local.map_or_else(|| format!("%{register}"), |local| local.name.to_string())
    }
}

/// The operands that are enumerations or flags.
fn choices(instruction: Instruction) -> Option<String> {
    use Instruction as I;
    let form = |form| if form == Form::Plain { String::new() } else { format!("{form:?}") };
    let binary = |operator, written| format!("{operator:?} {}", form(written)).trim_end().to_owned();
    let test = |test: super::Test| format!("if {:?} is {}", test.operator(), test.expected());
    let flag = |is_set, name: &str| if is_set { name.to_owned() } else { String::new() };
    Some(match instruction {
        I::Add(op) => form(op.form),
        I::Subtract(op) => form(op.form),
        I::Multiply(op) => form(op.form),
        I::Divide(op) => form(op.form),
        I::AddConst(op) => form(op.form),
        I::SubtractConst(op) => form(op.form),
        I::MultiplyConst(op) => form(op.form),
        I::Binary(op) => binary(op.operator, op.form),
        I::BinaryConst(op) => binary(op.operator, op.form),
        I::Unary(op) => format!("{:?}", op.operator),
        I::Compare(op) => format!("{:?}", op.operator),
        I::Is(op) => flag(!op.expected, "negated"),
        I::Contains(op) => flag(!op.expected, "negated"),
        I::JumpIf(op) => format!("if {}", op.expected),
        I::JumpIfNone(op) => format!("if {}", op.expected),
        I::JumpIfIs(op) => format!("if {}", op.expected),
        I::JumpIfCompare(op) => test(op.test),
        I::JumpIfCompareConst(op) => test(op.test),
        I::Format(op) => format!("{:?}", op.conversion),
        I::FormatWithSpec(op) => format!("{:?}", op.conversion),
        I::LoadSuperAttr(op) => flag(op.method, "method"),
        I::CallKeywords(op) => flag(op.method, "method"),
        I::CallIntrinsic(op) => format!("{:?}", op.intrinsic),
        I::MakeFunction(op) => format!("parts {:04b}", op.parts.0),
        _ => return None,
    })
}

impl Display for Constant {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let joined = |items: &[Constant]| items.iter().map(Constant::to_string).collect::<Vec<_>>().join(", ");
        match self {
            Constant::None => out.write_str("None"),
            Constant::Ellipsis => out.write_str("..."),
            Constant::Bool(value) => out.write_str(if *value { "True" } else { "False" }),
            Constant::Int(value) => write!(out, "{value}"),
            Constant::BigInt { negative, limbs } => {
                if *negative {
                    out.write_char('-')?;
                }
                out.write_str("0x")?;
                limbs.iter().rev().try_for_each(|limb| write!(out, "{limb:016x}"))
            }
            Constant::Float(value) => write!(out, "{value:?}"),
            Constant::Complex { real, imaginary } => write!(out, "({real}{imaginary:+}j)"),
            Constant::Str(text) | Constant::OddName(text) => {
                write!(out, "'{}'", String::from_utf8_lossy(text).escape_debug())
            }
            Constant::Bytes(bytes) => write!(out, "b'{}'", bytes.escape_ascii()),
            Constant::Tuple(items) => write!(out, "({}{})", joined(items), if items.len() == 1 { "," } else { "" }),
            Constant::FrozenSet(items) => write!(out, "frozenset({{{}}})", joined(items)),
            Constant::Slice(parts) => write!(out, "slice({})", joined(&parts[..])),
            Constant::Code(unit) => write!(out, "<code {}>", unit.qualified_name),
        }
    }
}
