//! Translating `re._compiler`'s code into the matcher's instructions, checking it on the way.

use std::collections::HashMap;

use super::class::{Class, Definition, Fold};
use super::program::{Anchor, Greed, Label, Op, Register, group_register};
use super::sre::{self, InvalidCode, MAX_REPEAT, Reader, Result, require};
use crate::text::encode_code_point;

/// Each method that translates a construct returns whether it always consumes something.
pub(super) struct Compiler<'a> {
    pub ops: Vec<Op>,
    pub classes: Vec<Class>,
    pub registers: u32,
    pub groups: u32,
    class_by_code: HashMap<&'a [u32], u32>,
    is_text: bool,
}

impl<'a> Compiler<'a> {
    pub fn new(groups: u32, is_text: bool) -> Self {
        let registers = group_register(groups + 1);
        Self { ops: Vec::new(), classes: Vec::new(), registers, groups, class_by_code: HashMap::new(), is_text }
    }

    fn here(&self) -> Label {
        self.ops.len() as Label
    }

    /// Room for an instruction that is not known yet.
    fn placeholder(&mut self) -> Label {
        self.ops.push(Op::Fail);
        self.here() - 1
    }

    fn patch(&mut self, at: Label, op: Op) {
        self.ops[at as usize] = op;
    }

    fn register_pair(&mut self) -> Register {
        self.registers += 2;
        self.registers - 2
    }

    /// The register of a group that the code numbers from 0.
    fn group(&self, index: u32) -> Result<Register> {
        require(index < self.groups).map(|()| group_register(index + 1))
    }

    fn class(&mut self, code: &mut Reader<'a>) -> Result<u32> {
        let words = code.0;
        let definition = Definition::read(code)?;
        Ok(*self.class_by_code.entry(&words[..words.len() - code.0.len()]).or_insert_with(|| {
            self.classes.push(Class::new(definition, self.is_text));
            self.classes.len() as u32 - 1
        }))
    }

    /// Translates up to the end of the block, or a `SUCCESS` or `JUMP` that closes it.
    pub fn sequence(&mut self, code: &mut Reader<'a>) -> Result<bool> {
        // Code can nest as deeply as it is long.
        stacker::maybe_grow(64 << 10, 1 << 20, || {
            let mut consumes = false;
            while !matches!(code.0, [] | [sre::SUCCESS | sre::JUMP, ..]) {
                consumes |= self.item(code)?;
            }
            Ok(consumes)
        })
    }

    /// Translates a whole block, which ends with these words.
    fn block(&mut self, mut code: Reader<'a>, ending: &[u32]) -> Result<bool> {
        let consumes = self.sequence(&mut code)?;
        code.finish(ending).map(|()| consumes)
    }

    fn item(&mut self, code: &mut Reader<'a>) -> Result<bool> {
        let whole = *code;
        let op = match code.word()? {
            sre::LITERAL => return code.word().map(|c| self.literal(c)),
            sre::BRANCH => return self.branch(code),
            sre::GROUPREF_EXISTS => return self.conditional(code),
            sre::REPEAT_ONE => return self.run(code.block()?, Greed::Greedy),
            sre::MIN_REPEAT_ONE => return self.run(code.block()?, Greed::Lazy),
            sre::POSSESSIVE_REPEAT_ONE => return self.run(code.block()?, Greed::Possessive),
            opcode @ (sre::REPEAT | sre::POSSESSIVE_REPEAT) => return self.repeat(opcode, code),
            sre::ATOMIC_GROUP => return self.atomic(false, |this| this.block(code.block()?, &[sre::SUCCESS])),
            sre::ASSERT => return self.atomic(true, |this| this.look(code.block()?)),
            sre::ASSERT_NOT => return self.negative_look(code.block()?),
            sre::FAILURE => Op::Fail,
            sre::AT => Op::At(anchor(code.word()?)?),
            sre::MARK => {
                let mark = code.word()?;
                let start = self.group(mark / 2)?;
                if mark % 2 == 0 { Op::Open(start) } else { Op::Close(start + 1) }
            }
            sre::GROUPREF => Op::Backreference(self.group(code.word()?)?, Fold::None),
            sre::GROUPREF_IGNORE | sre::GROUPREF_LOC_IGNORE => {
                Op::Backreference(self.group(code.word()?)?, Fold::Ascii)
            }
            sre::GROUPREF_UNI_IGNORE => Op::Backreference(self.group(code.word()?)?, Fold::Unicode),
            _ => {
                *code = whole;
                Op::Char(self.class(code)?)
            }
        };
        self.ops.push(op);
        Ok(matches!(op, Op::Char(_)))
    }

    fn literal(&mut self, c: u32) -> bool {
        match c {
            ..=0x10_FFFF if self.is_text => {
                self.ops.extend(encode_code_point(c, &mut [0; 4]).as_bytes().iter().copied().map(Op::Byte));
            }
            _ => self.ops.push(u8::try_from(c).map_or(Op::Fail, Op::Byte)),
        }
        true
    }

    fn branch(&mut self, code: &mut Reader<'a>) -> Result<bool> {
        let (mut consumes, mut exits) = (true, Vec::new());
        loop {
            let alternative = code.block()?;
            let is_last = code.eat(sre::FAILURE);
            let split = (!is_last).then(|| self.placeholder());
            let distance = *alternative.0.last().ok_or(InvalidCode)?;
            consumes &= self.block(alternative, &[sre::JUMP, distance])?;
            let Some(split) = split else { break };
            exits.push(self.placeholder());
            self.patch(split, Op::Split(split + 1, self.here()));
        }
        exits.into_iter().for_each(|exit| self.patch(exit, Op::Jump(self.here())));
        Ok(consumes)
    }

    fn conditional(&mut self, code: &mut Reader<'a>) -> Result<bool> {
        let (group, test) = (self.group(code.word()?)?, self.placeholder());
        let mut yes = code.block_with(2)?;
        let yes_consumes = self.sequence(&mut yes)?;
        let no = match *yes.0 {
            [] => &[],
            [sre::JUMP, distance @ (1..)] => code.take(distance as usize - 1)?,
            _ => return Err(InvalidCode),
        };
        let exit = self.placeholder();
        self.patch(test, Op::UnlessGroup(group, self.here()));
        let no_consumes = self.block(Reader(no), &[])?;
        self.patch(exit, Op::Jump(self.here()));
        Ok(yes_consumes && no_consumes)
    }

    fn run(&mut self, mut code: Reader<'a>, greed: Greed) -> Result<bool> {
        let (min, max) = code.range()?;
        let class = self.class(&mut code)?;
        self.ops.push(Op::Run { class, min, max, greed });
        code.finish(&[sre::SUCCESS]).map(|()| min > 0)
    }

    fn repeat(&mut self, opcode: u32, code: &mut Reader<'a>) -> Result<bool> {
        let mut body = code.block()?;
        let bounds = body.range()?;
        let turn = |this: &mut Self| this.block(body, &[]);
        match (opcode, code.word()?) {
            (sre::REPEAT, until @ (sre::MAX_UNTIL | sre::MIN_UNTIL)) => {
                self.looped(bounds, until == sre::MIN_UNTIL, turn)
            }
            (sre::POSSESSIVE_REPEAT, sre::SUCCESS) => {
                self.atomic(false, |this| this.looped(bounds, false, |this| this.atomic(false, turn)))
            }
            _ => Err(InvalidCode),
        }
    }

    fn looped(
        &mut self,
        (min, max): (u32, u32),
        is_lazy: bool,
        turn: impl FnOnce(&mut Self) -> Result<bool>,
    ) -> Result<bool> {
        let [entry, head, optional_turn] = [(); 3].map(|()| self.placeholder());
        let body = self.here();
        let consumes = turn(self)?;
        let exit = self.here() + 1;
        let choice = if is_lazy { Op::Split(exit, body) } else { Op::Split(body, exit) };
        let (first, last) = match (min, max) {
            (0, 1) => (choice, Op::Jump(exit)),
            // These need no count, and no check for an empty turn.
            (0, MAX_REPEAT) if consumes => (choice, choice),
            (1, MAX_REPEAT) if consumes => (Op::Jump(body), choice),
            _ => {
                let state = self.register_pair();
                self.patch(head, Op::Loop { state, min, max, is_lazy, exit });
                self.patch(optional_turn, Op::LoopTurn(state));
                (Op::LoopStart(state), Op::Jump(head))
            }
        };
        self.patch(entry, first);
        self.ops.push(last);
        Ok(consumes && min > 0)
    }

    fn atomic(&mut self, rewinds: bool, body: impl FnOnce(&mut Self) -> Result<bool>) -> Result<bool> {
        let entry = self.register_pair();
        self.ops.push(Op::Enter(entry));
        let consumes = body(self)?;
        self.ops.push(Op::Cut { entry, rewinds });
        Ok(consumes && !rewinds)
    }

    fn look(&mut self, mut code: Reader<'a>) -> Result<bool> {
        let behind = code.word()?;
        self.ops.extend((behind > 0).then_some(Op::Back(behind)));
        self.block(code, &[sre::SUCCESS])
    }

    /// If the body matches, the cut takes away the way round it.
    fn negative_look(&mut self, code: Reader<'a>) -> Result<bool> {
        let mut split = 0;
        self.atomic(false, |this| {
            split = this.placeholder();
            this.look(code)
        })?;
        self.ops.push(Op::Fail);
        self.patch(split, Op::Split(split + 1, self.here()));
        Ok(false)
    }
}

/// One of `re._constants.ATCODES`.
fn anchor(number: u32) -> Result<Anchor> {
    Ok(match number {
        0 | 2 => Anchor::Start,
        1 => Anchor::LineStart,
        5 => Anchor::EndOrFinalNewline,
        6 => Anchor::LineEnd,
        7 => Anchor::End,
        3 | 8 | 10 => Anchor::Boundary { is_unicode: number == 10, is_wanted: true },
        4 | 9 | 11 => Anchor::Boundary { is_unicode: number == 11, is_wanted: false },
        _ => return Err(InvalidCode),
    })
}
