//! Expressions, and the parameters and operators in them.

use ruff_python_ast::{self as ast, BoolOp, CmpOp, Expr, ExprContext, Operator, UnaryOp};
use ruff_text_size::{Ranged, TextRange};

use super::{ABSENT, Step, Write, Writer, each, strings, with, writers};
use crate::bytecode::Constant;
use crate::compile::{literals, recurse};

/// Ruff's variants have the names of Python's classes.
macro_rules! shared {
    ($($kind:ident: $($variant:ident)+;)+) => {
        writers! { out;
            $(it: $kind => Step::Shared(match it { $($kind::$variant => stringify!($variant)),+ }).write(out);)+
        }
    };
}

shared! {
    BoolOp: And Or;
    Operator: Add Sub Mult MatMult Div Mod Pow LShift RShift BitOr BitXor BitAnd FloorDiv;
    UnaryOp: Invert Not UAdd USub;
    CmpOp: Eq NotEq Lt LtE Gt GtE Is IsNot In NotIn;
    ExprContext: Load Store Del Invalid;
}

writers! { out;
    it: &Expr => recurse(|| expression(out, it));
    it: &ast::Keyword => node!(out, "keyword", it.range, it.arg.as_ref(), it.value);
    it: &ast::Comprehension => {
        node!(out, "comprehension", None, it.target, it.iter, each(&it.ifs), i64::from(it.is_async))
    };
    it: &ast::ParameterWithDefault => it.parameter.write(out);
    it: &ast::Parameter => {
        node!(out, "arg", TextRange::new(it.name.start(), it.end()), it.name, it.annotation.as_deref(), ABSENT)
    };
    it: &ast::Parameters => {
        let defaults = it.posonlyargs.iter().chain(&it.args).filter_map(|it| it.default.as_deref());
        let keyword_defaults = it.kwonlyargs.iter().map(|it| it.default.as_deref());
        node!(
            out, "arguments", None, each(&it.posonlyargs), each(&it.args), it.vararg.as_deref(), each(&it.kwonlyargs),
            each(keyword_defaults), it.kwarg.as_deref(), each(defaults)
        )
    };
}

fn expression(out: &mut Writer, expression: &Expr) {
    let at = expression.range();
    match expression {
        Expr::BoolOp(it) => node!(out, "BoolOp", at, it.op, each(&it.values)),
        Expr::Named(it) => node!(out, "NamedExpr", at, it.target, it.value),
        Expr::BinOp(it) => node!(out, "BinOp", at, it.left, it.op, it.right),
        Expr::UnaryOp(it) => node!(out, "UnaryOp", at, it.op, it.operand),
        Expr::Lambda(it) => node!(out, "Lambda", at, it.parameters.as_deref().unwrap_or(&Default::default()), it.body),
        Expr::If(it) => node!(out, "IfExp", at, it.test, it.body, it.orelse),
        Expr::Dict(it) => node!(out, "Dict", at, each(it.iter_keys()), each(it.iter_values())),
        Expr::Set(it) => node!(out, "Set", at, each(&it.elts)),
        Expr::ListComp(it) => node!(out, "ListComp", at, it.elt, each(&it.generators)),
        Expr::SetComp(it) => node!(out, "SetComp", at, it.elt, each(&it.generators)),
        Expr::DictComp(it) => node!(out, "DictComp", at, it.key.as_deref(), it.value, each(&it.generators)),
        Expr::Generator(it) => generator(out, it, at),
        Expr::Await(it) => node!(out, "Await", at, it.value),
        Expr::Yield(it) => node!(out, "Yield", at, it.value.as_deref()),
        Expr::YieldFrom(it) => node!(out, "YieldFrom", at, it.value),
        Expr::Compare(it) => {
            node!(out, "Compare", at, it.first_operand(), each(it.ops.iter().copied()), each(it.comparators()))
        }
        Expr::Call(it) => {
            let arguments = it.arguments.args.iter().map(|argument| {
                with(move |out| match argument {
                    // It takes the call's parentheses for its own.
                    Expr::Generator(inner) if !inner.parenthesized => generator(out, inner, it.arguments.range()),
                    _ => argument.write(out),
                })
            });
            node!(out, "Call", at, it.func, each(arguments), each(&it.arguments.keywords))
        }
        Expr::FString(it) => strings::f_string(out, it),
        Expr::TString(it) => strings::t_string(out, it),
        Expr::StringLiteral(it) => {
            let text = Constant::Str(literals::string(&out.source, it).into());
            node!(out, "Constant", at, text, it.value.is_unicode().then_some("u"))
        }
        Expr::BytesLiteral(it) => node!(out, "Constant", at, Constant::Bytes(it.value.bytes().collect()), ABSENT),
        Expr::NumberLiteral(it) => node!(out, "Constant", at, literals::number(&out.source, &it.value, at), ABSENT),
        Expr::BooleanLiteral(it) => node!(out, "Constant", at, Constant::Bool(it.value), ABSENT),
        Expr::NoneLiteral(_) => node!(out, "Constant", at, Constant::None, ABSENT),
        Expr::EllipsisLiteral(_) => node!(out, "Constant", at, Constant::Ellipsis, ABSENT),
        Expr::Attribute(it) => node!(out, "Attribute", at, it.value, it.attr, it.ctx),
        Expr::Subscript(it) => node!(out, "Subscript", at, it.value, it.slice, it.ctx),
        Expr::Starred(it) => node!(out, "Starred", at, it.value, it.ctx),
        Expr::Name(it) => node!(out, "Name", at, it.id.as_str(), it.ctx),
        Expr::List(it) => node!(out, "List", at, each(&it.elts), it.ctx),
        Expr::Tuple(it) => node!(out, "Tuple", at, each(&it.elts), it.ctx),
        Expr::Slice(it) => node!(out, "Slice", at, it.lower.as_deref(), it.upper.as_deref(), it.step.as_deref()),
        Expr::IpyEscapeCommand(_) => out.source.error(at, "invalid syntax"),
    }
}

fn generator(out: &mut Writer, generator: &ast::ExprGenerator, at: TextRange) {
    node!(out, "GeneratorExp", at, generator.elt, each(&generator.generators))
}
