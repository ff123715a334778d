//! Statements and patterns.

use ruff_python_ast::{self as ast, ElifElseClause, ExceptHandler, Expr, Pattern, Singleton, Stmt, TypeParam};
use ruff_text_size::{Ranged, TextRange, TextSize};

use super::{ABSENT, Step, Write, Writer, each, with, writers};
use crate::bytecode::Constant;
use crate::compile::recurse;

writers! { out;
    it: &Stmt => recurse(|| statement(out, it));
    it: &Pattern => recurse(|| pattern(out, it));
    it: &ast::Decorator => it.expression.write(out);
    it: &ast::Alias => node!(out, "alias", it.range, it.name, it.asname.as_ref());
    it: &ast::WithItem => node!(out, "withitem", None, it.context_expr, it.optional_vars.as_deref());
    it: &ast::MatchCase => node!(out, "match_case", None, it.pattern, it.guard.as_deref(), each(&it.body));
    it: &ExceptHandler => {
        let ExceptHandler::ExceptHandler(it) = it;
        node!(out, "ExceptHandler", it.range, it.type_.as_deref(), it.name.as_ref(), each(&it.body))
    };
    it: &TypeParam => match it {
        TypeParam::TypeVar(it) => node!(out, "TypeVar", it.range, it.name, it.bound.as_deref(), it.default.as_deref()),
        TypeParam::TypeVarTuple(it) => node!(out, "TypeVarTuple", it.range, it.name, it.default.as_deref()),
        TypeParam::ParamSpec(it) => node!(out, "ParamSpec", it.range, it.name, it.default.as_deref()),
    };
}

fn type_parameters(parameters: Option<&ast::TypeParams>) -> impl Write {
    each(parameters.into_iter().flat_map(|parameters| &parameters.type_params))
}

fn statement(out: &mut Writer, statement: &Stmt) {
    let at = statement.range();
    let choose = |is_second: bool, classes: [&'static str; 2]| classes[usize::from(is_second)];
    match statement {
        Stmt::FunctionDef(it) => {
            let (class, at) =
                (choose(it.is_async, ["FunctionDef", "AsyncFunctionDef"]), undecorated(out, at, &it.decorator_list));
            let (decorators, generics) = (each(&it.decorator_list), type_parameters(it.type_params.as_deref()));
            node!(
                out,
                class,
                at,
                it.name,
                it.parameters,
                each(&it.body),
                decorators,
                it.returns.as_deref(),
                ABSENT,
                generics
            )
        }
        Stmt::ClassDef(it) => {
            let at = undecorated(out, at, &it.decorator_list);
            let (decorators, generics) = (each(&it.decorator_list), type_parameters(it.type_params.as_deref()));
            node!(
                out,
                "ClassDef",
                at,
                it.name,
                each(it.bases()),
                each(it.keywords()),
                each(&it.body),
                decorators,
                generics
            )
        }
        Stmt::Return(it) => node!(out, "Return", at, it.value.as_deref()),
        Stmt::Delete(it) => node!(out, "Delete", at, each(&it.targets)),
        Stmt::TypeAlias(it) => {
            node!(out, "TypeAlias", at, it.name, type_parameters(it.type_params.as_deref()), it.value)
        }
        Stmt::Assign(it) => node!(out, "Assign", at, each(&it.targets), it.value, ABSENT),
        Stmt::AugAssign(it) => node!(out, "AugAssign", at, it.target, it.op, it.value),
        Stmt::AnnAssign(it) => {
            node!(out, "AnnAssign", at, it.target, it.annotation, it.value.as_deref(), i64::from(it.simple))
        }
        Stmt::For(it) => {
            node!(
                out,
                choose(it.is_async, ["For", "AsyncFor"]),
                at,
                it.target,
                it.iter,
                each(&it.body),
                each(&it.orelse),
                ABSENT
            )
        }
        Stmt::While(it) => node!(out, "While", at, it.test, each(&it.body), each(&it.orelse)),
        Stmt::If(it) => branch(out, at, &it.test, &it.body, &it.elif_else_clauses),
        Stmt::With(it) => {
            node!(out, choose(it.is_async, ["With", "AsyncWith"]), at, each(&it.items), each(&it.body), ABSENT)
        }
        Stmt::Match(it) => node!(out, "Match", at, it.subject, each(&it.cases)),
        Stmt::Raise(it) => node!(out, "Raise", at, it.exc.as_deref(), it.cause.as_deref()),
        Stmt::Try(it) => {
            let class = choose(it.is_star, ["Try", "TryStar"]);
            node!(out, class, at, each(&it.body), each(&it.handlers), each(&it.orelse), each(&it.finalbody))
        }
        Stmt::Assert(it) => node!(out, "Assert", at, it.test, it.msg.as_deref()),
        Stmt::Import(it) => node!(out, "Import", at, each(&it.names)),
        Stmt::ImportFrom(it) => node!(out, "ImportFrom", at, it.module.as_ref(), each(&it.names), i64::from(it.level)),
        Stmt::Global(it) => node!(out, "Global", at, each(&it.names)),
        Stmt::Nonlocal(it) => node!(out, "Nonlocal", at, each(&it.names)),
        Stmt::Expr(it) => node!(out, "Expr", at, it.value),
        Stmt::Pass(_) => node!(out, "Pass", at),
        Stmt::Break(_) => node!(out, "Break", at),
        Stmt::Continue(_) => node!(out, "Continue", at),
        Stmt::IpyEscapeCommand(_) => out.source.error(at, "invalid syntax"),
    }
}

/// Python's node starts at its keyword, where Ruff's starts at its first decorator.
fn undecorated(out: &Writer, whole: TextRange, decorators: &[ast::Decorator]) -> TextRange {
    let Some(last) = decorators.last() else { return whole };
    let mut rest = out.source.slice(TextRange::new(last.end(), whole.end())).trim_start();
    while rest.starts_with('#') {
        rest = rest.split_once('\n').unwrap_or_default().1.trim_start();
    }
    TextRange::new(whole.end() - TextSize::of(rest), whole.end())
}

/// Each `elif` is an `If` inside the one before.
fn branch(out: &mut Writer, at: TextRange, test: &Expr, body: &[Stmt], clauses: &[ElifElseClause]) {
    let otherwise = with(|out| match clauses.split_first() {
        None => Step::List(0).write(out),
        Some((ElifElseClause { test: None, body, .. }, _)) => each(body).write(out),
        Some((ElifElseClause { test: Some(test), body, range, .. }, rest)) => {
            recurse(|| branch(out, TextRange::new(range.start(), at.end()), test, body, rest));
            Step::List(1).write(out);
        }
    });
    node!(out, "If", at, test, each(body), otherwise)
}

fn pattern(out: &mut Writer, pattern: &Pattern) {
    let at = pattern.range();
    match pattern {
        Pattern::MatchValue(it) => node!(out, "MatchValue", at, it.value),
        Pattern::MatchSingleton(it) => {
            node!(
                out,
                "MatchSingleton",
                at,
                (it.value != Singleton::None).then(|| Constant::Bool(it.value == Singleton::True))
            )
        }
        Pattern::MatchSequence(it) => node!(out, "MatchSequence", at, each(&it.patterns)),
        Pattern::MatchMapping(it) => {
            let (keys, patterns): (Vec<_>, Vec<_>) = it.key_pattern_pairs().unzip();
            node!(out, "MatchMapping", at, each(keys), each(patterns), it.rest())
        }
        Pattern::MatchClass(it) => {
            let (positional, keywords) = crate::compile::parse::class_pattern_parts(it);
            let (names, patterns) = (keywords.iter().map(|it| &it.attr), keywords.iter().map(|it| &it.pattern));
            node!(out, "MatchClass", at, it.cls, each(positional), each(names), each(patterns))
        }
        Pattern::MatchStar(it) => node!(out, "MatchStar", at, it.name.as_ref()),
        Pattern::MatchAs(it) => node!(out, "MatchAs", at, it.pattern.as_deref(), it.name.as_ref()),
        Pattern::MatchOr(it) => node!(out, "MatchOr", at, each(&it.patterns)),
    }
}
