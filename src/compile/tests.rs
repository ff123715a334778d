//! The shape of the code, and the errors and warnings. The Python tests check what the code does.

use super::*;
use crate::bytecode::{Body, Constant, In, Instruction, flags, op};

fn attempt(source: &str) -> Result<Compiled, CompileError> {
    compile(source, Options::new(Mode::Exec))
}

fn module(source: &str) -> Arc<Unit> {
    let unit = attempt(source).unwrap().unit;
    unit.verify().unwrap();
    unit
}

fn first_function(unit: &Unit) -> Arc<Unit> {
    let code = |constant: &Constant| if let Constant::Code(unit) = constant { Some(unit.clone()) } else { None };
    unit.body().constants.iter().find_map(code).unwrap()
}

/// The instructions of `def f(a, b): body`, without their lines and indexes.
fn listing(body: &str) -> Vec<String> {
    let function = first_function(&module(&format!("def f(a, b):\n  {}", body.replace('\n', "\n  "))));
    let text = function.body().disassemble(|index| function.body().instructions[index].opcode());
    text.lines().map(|line| line.split_whitespace().skip(2).collect::<Vec<_>>().join(" ")).collect()
}

fn checks(body: &str) -> usize {
    listing(body).iter().filter(|line| line.starts_with("CHECK_BOUND")).count()
}

fn value(expression: &str) -> Constant {
    let unit = compile(expression, Options::new(Mode::Eval)).unwrap().unit;
    assert_eq!(unit.body().instructions.len(), 1, "{expression} is not folded");
    unit.body().constants[0].clone()
}

#[test]
fn locals_are_operands_and_destinations() {
    assert_eq!(
        listing("a = b - a\nreturn 2 * a"),
        ["SUBTRACT a, b, a", "MULTIPLY_CONST %2, a, 2, Swapped", "RETURN %2"]
    );
    assert_eq!(listing("a, b = b, a + b"), ["MOVE %2, b", "ADD b, a, b", "MOVE a, %2", "RETURN_CONST None"]);
}

#[test]
fn an_operand_is_copied_if_a_later_walrus_rebinds_it() {
    assert_eq!(listing("return a + (a := b)"), ["MOVE %2, a", "MOVE a, b", "ADD %2, %2, a", "RETURN %2"]);
    assert_eq!(listing("return (a := b) + a"), ["MOVE a, b", "ADD %2, a, a", "RETURN %2"]);
}

#[test]
fn a_turn_of_a_loop_takes_one_jump() {
    assert_eq!(
        listing("while a < b: a += 1"),
        ["GOTO to 2", "ADD_CONST a, a, 1, InPlace", "JUMP_IF_COMPARE a, b, to 1, if Lt is true", "RETURN_CONST None"]
    );
}

#[test]
fn a_plain_percent_format_builds_no_tuple() {
    assert_eq!(
        listing("return '%s=%r' % (a, b)"),
        ["FORMAT %2, a, Str", "LOAD_CONST %3, '='", "FORMAT %4, b, Repr", "BUILD_STRING %2, %2, 3", "RETURN %2"]
    );
}

#[test]
fn only_reads_that_can_fail_are_checked() {
    assert_eq!(checks("if a: x = 1\nelse: x = 2\nreturn x"), 0);
    assert_eq!(checks("if a: x = 1\nreturn x + x"), 1);
    assert_eq!(checks("for x in a: pass\nreturn x"), 1);
    assert_eq!(checks("while a: del b"), 1);
    assert_eq!(checks("try: x = a()\nexcept E: return x\nreturn x"), 1);
    assert_eq!(checks("try: a()\nexcept E as b: pass\nreturn b"), 1);
    assert_eq!(checks("with a: x = b()\nreturn x"), 1);
    assert_eq!(checks("return [x for x in a if [x for _ in b]]"), 0);
    assert_eq!(checks("return [0 for _ in a if [x for _ in b] for x in b]"), 1);
}

#[test]
fn an_interrupt_after_a_call_is_still_protected() {
    for body in ["try: a()\nfinally: b()", "try: return a()\nfinally: b()", "try: a()\nexcept E: pass", "with a: pass"]
    {
        let lines = listing(body);
        let call = lines.iter().position(|line| line.starts_with("CALL")).unwrap();
        assert!(lines[call + 1].contains("on error"), "{lines:#?}");
    }
}

#[test]
fn constants_are_folded_within_bounds() {
    assert_eq!(value("-7 // 2, -7 % 2, 1 / 4, 'a' * 2 + 'b'").to_string(), "(-4, 1, 0.25, 'aab')");
    assert_eq!(value("-9223372036854775808"), Constant::Int(i64::MIN));
    assert_eq!(value("2 ** 64"), value("0x1_0000_0000_0000_0000"));
    assert_eq!(value(r"'\ud800\ufffd\\ud800'"), Constant::Str(b"\xed\xa0\x80\xef\xbf\xbd\\ud800"[..].into()));
    for unfolded in ["1 / 0", "1 // 0", "1 << -1", "2 ** 1000", "'a' * 10 ** 9"] {
        assert!(listing(&format!("return {unfolded}")).len() > 1, "{unfolded}");
    }
}

#[test]
fn a_docstring_loses_its_margin() {
    let function = first_function(&module("def f():\r\n  ''' a\r\n\r\n    b\r\n  '''"));
    assert_eq!(function.doc.as_deref(), Some(&b"a\n\nb\n"[..]));
    assert_ne!(function.flags & flags::HAS_DOCSTRING, 0);
}

#[test]
fn future_annotations_are_normalized_text() {
    for (written, kept) in [
        ("dict[ str,(int)|None ]", "dict[str, int | None]"),
        ("(a+b)*-c**d", "(a + b) * -c ** d"),
        ("f(\"x\",*y,k=0x10)[1:,]", "f('x', *y, k=16)[1:,]"),
        ("lambda a,/,*,b=1e20:(a,b) if a else ()", "lambda a, /, *, b=1e+20: (a, b) if a else ()"),
    ] {
        let unit = module(&format!("from __future__ import annotations\nx: {written}"));
        assert!(unit.body().constants.contains(&literals::text(kept)), "{:?}", unit.body().constants);
    }
}

#[test]
fn errors_are_worded_as_in_cpython() {
    use ErrorKind::{Indentation, Syntax, Tab};
    for (source, kind, line, message) in [
        ("x = (1,\n", Syntax, 1, "'(' was never closed"),
        ("x = 1)", Syntax, 1, "unmatched ')'"),
        ("x = 'a", Syntax, 1, "unterminated string literal (detected at line 1)"),
        ("if x:\npass", Indentation, 2, "expected an indented block after 'if' statement on line 1"),
        ("if x:\n\ta\n        b", Tab, 3, "inconsistent use of tabs and spaces in indentation"),
        ("f() = 1", Syntax, 1, "cannot assign to function call here. Maybe you meant '==' instead of '='?"),
        ("print 1", Syntax, 1, "Missing parentheses in call to 'print'. Did you mean print(...)?"),
        ("'a' b'b'", Syntax, 1, "cannot mix bytes and nonbytes literals"),
        ("[*a for a in b]", Syntax, 1, "iterable unpacking cannot be used in comprehension"),
        ("lazy import x", Syntax, 1, "invalid syntax"),
        ("if 0:\n  return", Syntax, 2, "'return' outside function"),
        ("def f():\n  nonlocal x", Syntax, 2, "no binding for nonlocal 'x' found"),
        ("def f(x: (yield)): pass", Syntax, 1, "yield expression cannot be used within an annotation"),
        ("match x:\n  case [a] | [b]: pass", Syntax, 2, "alternative patterns bind different names"),
    ] {
        let error = attempt(source).unwrap_err();
        assert_eq!((error.kind, error.line, error.message.as_str()), (kind, line, message), "{source}");
    }
}

#[test]
fn error_columns_count_characters() {
    let error = attempt("é = 1; break\n").unwrap_err();
    assert_eq!((error.column, error.end_column, error.text.as_str()), (8, 13, "é = 1; break\n"));
}

#[test]
fn an_error_tells_whether_more_input_could_fix_it() {
    let is_incomplete = |source| compile(source, Options::new(Mode::Single)).unwrap_err().incomplete;
    for source in ["if x:", "if x:\n", "f(1,\n", "'''a\n", "x = \\\n", "try:\n  pass\n", "@f\n", "match x:\n"] {
        assert!(is_incomplete(source), "{source}");
    }
    for source in ["x = ", "'a\n", "f(1]", "if x:\npass", "a\nb\n"] {
        assert!(!is_incomplete(source), "{source}");
    }
}

#[test]
fn each_warning_is_given_once() {
    let source = "def f():\n  try: '\\d'\n  finally:\n    return x is 1\nassert (1, 2)\nr'\\d', '\\\\d'";
    let warnings = attempt(source).unwrap().warnings;
    let summary: Vec<_> = warnings.iter().map(|warning| (warning.line, &warning.message[..8])).collect();
    assert_eq!(summary, [(2, "\"\\d\" is "), (4, "'return'"), (4, "\"is\" wit"), (5, "assertio")]);
}

#[test]
fn huge_displays_and_calls_need_few_registers() {
    for (open, item, close) in [("[", "a,", "]"), ("(", "a,", ")"), ("{", "a:a,", "}"), ("f(", "a,", ")")] {
        assert!(module(&[open, &item.repeat(70_000), close].concat()).body().register_count < 100, "{open}");
    }
}

#[test]
fn excessive_nesting_is_an_error() {
    let chain = "1+".repeat(200_000) + "1";
    let places =
        ["#", "f'{a:{#}}'", "def f[T=#](): pass", "lambda a=#: 0", "class A(k=#): pass", "{#: 0}", "@#\ndef f(): pass"];
    let finally: String = (0..40).map(|depth| format!("{0}try: a\n{0}finally:\n", " ".repeat(depth))).collect();
    let others = [
        "-".repeat(100_000) + "1",
        "lambda:".repeat(1000) + "1",
        finally + &" ".repeat(40) + "a",
        "a,".repeat(70_000) + "= b",
    ];
    for source in places.map(|place| place.replace('#', &chain)).iter().chain(&others) {
        assert_eq!(attempt(source).unwrap_err().kind, ErrorKind::TooDeep, "{}", &source[..20]);
    }
    let error = attempt(&"[".repeat(100_000)).unwrap_err();
    assert_eq!((error.message.as_str(), error.column), ("too many nested parentheses", 201));
}

#[test]
fn the_verifier_catches_broken_code() {
    let function = first_function(&module("def f(a): return a.x + g()"));
    let problem = |damage: fn(&mut Body)| {
        let mut body = function.body().clone();
        damage(&mut body);
        Unit { body: body.into(), ..(*function).clone() }.verify().unwrap_err()
    };
    let clobber = |body: &mut Body| {
        let Instruction::Call(call) = &mut body.instructions[2] else { panic!("the third instruction is the call") };
        call.window.0 -= 1;
    };
    assert!(problem(clobber).contains("register 1 may be"));
    assert!(problem(|body| body.instructions[0] = op::Return { src: In(1) }.into()).contains("register 1 may be"));
    assert!(problem(|body| body.notes[1].live_registers = 1).contains("not live"));
    assert!(problem(|body| body.instructions[4] = op::MakeGenerator {}.into()).contains("falls off the end"));
}
