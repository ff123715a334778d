//! Functions: the frame of any piece of code, and `def` and `lambda`.

use std::sync::Arc;

use ruff_python_ast::{self as ast, Decorator, Parameters};
use ruff_text_size::{Ranged, TextRange, TextSize};

use super::{Generator, Register};
use crate::bytecode::{Body, Constant, FunctionParts, Intrinsic, Local, Unit, flags};
use crate::compile::assemble::assemble;
use crate::compile::symbols::{DEFAULTS, FORMAT, KEYWORD_DEFAULTS, Kind, ScopeId};

/// The parts of a [`Unit`] that its scope does not tell.
#[derive(Default)]
pub struct Header {
    /// Where the definition starts.
    pub start: TextSize,
    pub positional: usize,
    pub positional_only: usize,
    pub keyword_only: usize,
    pub flags: u32,
    pub doc: Option<Box<[u8]>>,
}

impl Header {
    pub fn with_parameters(node: impl Ranged, positional: usize) -> Header {
        Header { start: node.start(), positional, ..Header::default() }
    }

    fn of(node: impl Ranged, parameters: Option<&Parameters>) -> Header {
        let Some(it) = parameters else { return Header::with_parameters(node, 0) };
        Header {
            positional_only: it.posonlyargs.len(),
            keyword_only: it.kwonlyargs.len(),
            flags: flag(flags::VARARGS, it.vararg.is_some()) | flag(flags::VARKEYWORDS, it.kwarg.is_some()),
            ..Header::with_parameters(node, it.posonlyargs.len() + it.args.len())
        }
    }
}

fn flag(bit: u32, is_set: bool) -> u32 {
    if is_set { bit } else { 0 }
}

impl<'a> Generator<'a> {
    /// Compiles the code of `scope`, whose instructions after the prologue `body` writes.
    pub(super) fn nested(&mut self, scope: ScopeId, header: Header, body: impl FnOnce(&mut Self)) -> Constant {
        let mut inner = Generator::new(self.context, scope, TextRange::empty(header.start));
        inner.receiver = self.scopes().variables(scope).next().filter(|_| header.positional > 0);
        if let Some(doc) = &header.doc {
            inner.constant(Constant::Str(doc.clone()));
        }
        inner.prologue();
        body(&mut inner);
        Constant::Code(inner.finish(header))
    }

    pub(super) fn prologue(&mut self) {
        let unit = self.unit();
        if unit.kind.has_namespace() {
            self.allocate(1);
            self.draft.locals.push(Local { name: ".namespace".into(), is_cell: false });
        }
        for symbol in self.scopes().variables(self.scope) {
            self.allocate_variable(symbol);
            // `inspect` needs an identifier for this parameter, while annotations may use the builtin of that name.
            let name = if &*symbol.name == FORMAT { "format" } else { &symbol.name };
            self.draft.locals.push(Local { name: name.into(), is_cell: symbol.is_cell });
        }
        for symbol in self.scopes().variables(self.scope).filter(|symbol| symbol.is_cell) {
            emit!(self, MakeCell { local: symbol.register.get() });
        }
        if unit.is_generator || unit.is_async {
            emit!(self, MakeGenerator {});
        }
    }

    pub(super) fn finish(self, header: Header) -> Arc<Unit> {
        let (scope, scopes) = (self.unit(), self.scopes());
        if scope.free.len() > u16::MAX.into() {
            self.source.too_large(self.at, "too many free variables in one function");
        }
        let mut unit = Unit {
            name: scope.name.as_str().into(),
            qualified_name: scope.qualified_name.as_str().into(),
            first_line: self.source.line(header.start),
            flags: self.flags() | header.flags | flag(flags::HAS_DOCSTRING, header.doc.is_some()),
            positional_count: header.positional as u16,
            positional_only_count: header.positional_only as u16,
            keyword_only_count: header.keyword_only as u16,
            free_names: scope.free.iter().map(|&variable| (*scopes[variable].name).into()).collect(),
            doc: header.doc,
            body: Body::default().into(),
        };
        if !self.source.has_failed() {
            unit.body = assemble(self.draft, self.source, unit.bound_on_entry(), unit.doc.is_some().into()).into();
        }
        Arc::new(unit)
    }

    fn flags(&self) -> u32 {
        let scope = self.unit();
        let is_function = !scope.kind.has_namespace();
        let is_method = matches!(scope.kind, Kind::Function | Kind::Lambda | Kind::GeneratorExpression)
            && self.scopes()[scope.parent].kind == Kind::Class;
        flag(flags::OPTIMIZED | flags::NEWLOCALS, is_function)
            | flag(flags::NESTED, is_function && scope.is_nested)
            | flag(flags::METHOD, is_method)
            | flag(flags::GENERATOR, scope.is_generator && !scope.is_async)
            | flag(flags::COROUTINE, scope.is_async && !scope.is_generator)
            | flag(flags::ASYNC_GENERATOR, scope.is_async && scope.is_generator)
            | flag(flags::FUTURE_ANNOTATIONS, self.context.options.future_annotations)
    }

    /// Makes a function of `code` that has nothing but its closure.
    pub(super) fn make_closure(&mut self, dst: Register, scope: ScopeId, code: Constant) {
        self.make_function(dst, scope, code, self.top, 0);
    }

    /// Makes a function of `code`, whose `parts` have been pushed from `first`, and frees them.
    pub(super) fn make_function(
        &mut self,
        dst: Register,
        scope: ScopeId,
        code: Constant,
        first: Register,
        mut parts: u8,
    ) {
        let free = &self.scopes()[scope].free;
        if !free.is_empty() {
            parts |= FunctionParts::CLOSURE;
            self.push_with(|this, dst| {
                this.build_tuple(dst, free.len(), |this, index| {
                    this.push_with(|this, dst| {
                        let cell = this.cell(free[index]);
                        this.copy(dst, cell);
                    });
                });
            });
        }
        emit!(self, MakeFunction { dst, first, parts, code: self.constant(code) });
        self.top = first;
    }

    /// Pushes whichever of the defaults and the keyword defaults there are, and returns those parts.
    fn push_defaults(&mut self, parameters: &'a Parameters) -> u8 {
        let positional: Vec<_> =
            parameters.posonlyargs.iter().chain(&parameters.args).filter_map(|it| it.default()).collect();
        let keywords: Vec<_> = parameters.kwonlyargs.iter().filter_map(|it| Some((it.name(), it.default()?))).collect();
        let mut parts = 0;
        if !positional.is_empty() {
            parts |= FunctionParts::DEFAULTS;
            self.push_with(|this, dst| match positional.iter().map(|value| this.fold(value)).collect() {
                Some(constants) => this.load_constant(dst, Constant::Tuple(constants)),
                None => this.build_tuple(dst, positional.len(), |this, index| _ = this.push(positional[index])),
            });
        }
        if !keywords.is_empty() {
            parts |= FunctionParts::KEYWORD_DEFAULTS;
            self.push_with(|this, dst| {
                this.build_dict(dst, keywords.len(), |this, index| {
                    this.push_constant(this.mangled(keywords[index].0));
                    this.push(keywords[index].1);
                });
            });
        }
        parts
    }

    pub(super) fn lambda(&mut self, dst: Register, node: &'a ast::ExprLambda) {
        let (scope, first) = (self.scopes().of(node, Kind::Lambda), self.top);
        let parameters = node.parameters.as_deref();
        let parts = parameters.map_or(0, |parameters| self.push_defaults(parameters));
        let code = self.nested(scope, Header::of(node, parameters), |this| this.return_expression(&node.body));
        self.make_function(dst, scope, code, first, parts);
    }

    pub(super) fn function_definition(&mut self, node: &'a ast::StmtFunctionDef) {
        self.decorated(&node.name, &node.decorator_list, |this, dst| {
            let Some(type_params) = &node.type_params else {
                let first = this.top;
                let parts = this.push_defaults(&node.parameters);
                return this.function(dst, node, first, parts);
            };
            // The defaults are evaluated outside the scope of the type parameters, and passed into it.
            let window = this.allocate(2);
            let parts = this.push_defaults(&node.parameters);
            this.generic(dst, window, type_params, |this, parameters| {
                let first = this.top;
                [DEFAULTS, KEYWORD_DEFAULTS]
                    .iter()
                    .take(parts.count_ones() as usize)
                    .for_each(|name| _ = this.push_name(name));
                this.function(first, node, first, parts);
                this.allocate(1);
                this.push_copy(parameters);
                this.reduce(Intrinsic::SetTypeParameters, first)
            });
        });
    }

    fn function(&mut self, dst: Register, node: &'a ast::StmtFunctionDef, first: Register, mut parts: u8) {
        if self.push_function_annotations(node) {
            parts |= FunctionParts::ANNOTATE;
        }
        let scope = self.scopes().of(node, Kind::Function);
        let header = Header { doc: self.docstring(&node.body), ..Header::of(node, Some(&node.parameters)) };
        let code = self.nested(scope, header, |this| {
            this.at = node.body.last().map_or(this.at, Ranged::range);
            this.statements(&node.body);
            this.return_none();
        });
        self.make_function(dst, scope, code, first, parts);
    }

    /// Binds `name` to what `write` makes, once it has passed through `decorators`.
    pub(super) fn decorated(
        &mut self,
        name: &ast::Identifier,
        decorators: &'a [Decorator],
        write: impl FnOnce(&mut Self, Register),
    ) {
        // Ruff's range starts at the first decorator, and CPython's on the line of the name.
        if !decorators.is_empty() {
            self.at = TextRange::new(name.start(), self.at.end());
        }
        self.define(name, |this, dst| {
            let open =
                |decorator: &'a Decorator| this.open_window(|this, dst| this.evaluate(dst, &decorator.expression));
            let windows: Vec<_> = decorators.iter().map(open).collect();
            if windows.is_empty() {
                return write(this, dst);
            }
            this.push_with(write);
            for (index, &window) in windows.iter().enumerate().rev() {
                this.at = decorators[index].expression.range();
                this.close_window(if index == 0 { dst } else { window }, window);
                this.allocate(1);
            }
        });
    }
}
