//! Walks the tree, recording what each scope does with each name.

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, Expr, Mod, Pattern, Stmt};
use ruff_text_size::{Ranged, TextRange};

use super::usage::*;
use super::{CLASS_DICT, Kind, MODULE, Scope, ScopeId, Scopes};
use crate::compile::{Options, Source, recurse};

/// Code objects nest as deeply as scopes do, and are walked and dropped recursively.
const MAX_SCOPE_DEPTH: usize = 256;

pub struct Collector<'a> {
    pub source: &'a Source<'a>,
    pub options: Options,
    pub scopes: Scopes<'a>,
    pub here: Position,
}

#[derive(Clone, Copy, Default)]
pub struct Position {
    pub scope: ScopeId,
    pub depth: usize,
    /// Inside a compound statement of this scope.
    pub is_conditional: bool,
    pub in_comprehension_iterable: bool,
    /// What to call this scope when refusing a `yield`, `await` or `:=` in it.
    pub description: &'static str,
}

pub fn collect<'a>(source: &'a Source<'a>, tree: &'a Mod, options: Options) -> Scopes<'a> {
    let mut collector = Collector { source, options, scopes: Scopes::default(), here: Position::default() };
    collector.open(tree, Kind::Module, "<module>");
    match tree {
        Mod::Module(module) => collector.visit_body(&module.body),
        Mod::Expression(expression) => collector.visit_expr(&expression.body),
    }
    collector.scopes
}

impl<'a> Collector<'a> {
    pub fn scope(&mut self) -> &mut Scope<'a> {
        &mut self.scopes.all[self.here.scope]
    }

    /// Makes a scope inside the current one.
    pub fn open(&mut self, node: impl Ranged, kind: Kind, name: &str) -> ScopeId {
        let (id, parent) = (self.scopes.all.len(), self.here.scope);
        let outer = self.scopes.all.get(parent);
        let visible_class = outer.and_then(|it| if it.kind == Kind::Class { Some(parent) } else { it.visible_class });
        let mut scope = Scope {
            kind,
            range: node.range(),
            parent,
            unit: outer.filter(|_| kind == Kind::Comprehension).map_or(id, |outer| outer.unit),
            name: name.to_owned(),
            qualified_name: if id == MODULE { name.to_owned() } else { self.qualify(kind, name) },
            symbols: Vec::new(),
            index: Default::default(),
            free: Vec::new(),
            free_index: Default::default(),
            class_cells: Vec::new(),
            privacy: outer.and_then(|outer| outer.privacy),
            visible_class: visible_class.filter(|_| kind.is_annotation()),
            is_unevaluated: outer.is_some_and(|outer| outer.is_unevaluated),
            is_async: false,
            is_generator: false,
            is_nested: outer.is_some_and(|outer| outer.is_nested || !outer.kind.has_namespace()),
            annotations: Vec::new(),
            annotate: None,
            static_attributes: Default::default(),
        };
        if scope.visible_class.is_some() {
            scope.symbol_mut(CLASS_DICT, node.range()).usage |= USED;
        }
        self.scopes.all.push(scope);
        self.scopes.by_node.insert((node.range(), kind), id);
        id
    }

    pub fn qualify(&self, kind: Kind, name: &str) -> String {
        let mut outer = &self.scopes[self.scopes[self.here.scope].unit];
        if outer.kind.is_annotation() {
            outer = &self.scopes[self.scopes[outer.parent].unit];
        }
        let is_global = matches!(kind, Kind::Function | Kind::Class)
            && outer.symbol(&outer.mangle(name)).is_some_and(|symbol| symbol.has(GLOBAL));
        match outer.kind {
            _ if is_global => name.to_owned(),
            Kind::Module => name.to_owned(),
            Kind::Class | Kind::GeneratorExpression => format!("{}.{name}", outer.qualified_name),
            _ => format!("{}.<locals>.{name}", outer.qualified_name),
        }
    }

    pub fn inside(&mut self, scope: ScopeId, description: &'static str, visit: impl FnOnce(&mut Self)) {
        let outer = self.here;
        if outer.depth == MAX_SCOPE_DEPTH {
            return self.source.too_large(self.scopes[scope].range, "too many nested functions");
        }
        self.here = Position { scope, description, depth: outer.depth + 1, is_conditional: false, ..outer };
        visit(self);
        self.here = outer;
    }

    /// Records `usage` of `name` in the current scope, and returns the usage that it had before.
    pub fn record(&mut self, name: &str, range: TextRange, usage: u16) -> u16 {
        if usage & BOUND != 0 && name == "__debug__" {
            self.source.error(range, "cannot assign to __debug__");
        }
        let (name, next_scope) = (self.scope().mangle(name), self.scopes.all.len());
        let symbol = self.scope().symbol_mut(&name, range);
        let before = symbol.usage;
        if before & BOUND == 0 {
            symbol.bound_before = next_scope;
        }
        symbol.usage |= usage | if usage & USED != 0 && before & BOUND == 0 { USED_BEFORE_BOUND } else { 0 };
        before
    }

    pub fn bind(&mut self, name: &ast::Identifier) {
        self.record(name, name.range, BOUND);
    }

    fn declare(&mut self, statement: &Stmt, names: &[ast::Identifier], usage: u16, keyword: &str) {
        for name in names {
            let before = self.record(name, statement.range(), usage);
            let problem = if before & PARAMETER != 0 {
                Some(format!("name '{name}' is parameter and {keyword}"))
            } else if before & USED != 0 {
                Some(format!("name '{name}' is used prior to {keyword} declaration"))
            } else if before & ANNOTATED != 0 {
                Some(format!("annotated name '{name}' can't be {keyword}"))
            } else {
                (before & BOUND != 0).then(|| format!("name '{name}' is assigned to before {keyword} declaration"))
            };
            if let Some(problem) = problem {
                self.source.error(statement, problem);
            }
            if usage == GLOBAL {
                let name = self.scope().mangle(name);
                self.scopes.all[MODULE].symbol_mut(&name, statement.range()).usage |= GLOBAL_INSIDE;
            }
        }
    }

    /// Whether the current scope may wait. A module or a generator expression that may becomes asynchronous.
    pub fn permit_waiting(&mut self) -> bool {
        let unit = self.scope().unit;
        let unit = &mut self.scopes.all[unit];
        unit.is_async |=
            unit.kind == Kind::GeneratorExpression || unit.kind == Kind::Module && self.options.top_level_await;
        unit.is_async
    }

    fn compound(&mut self, statement: &'a Stmt) {
        let asynchronous = match statement {
            Stmt::For(node) if node.is_async => Some("'async for' outside async function"),
            Stmt::With(node) if node.is_async => Some("'async with' outside async function"),
            _ => None,
        };
        if let Some(problem) = asynchronous.filter(|_| !self.permit_waiting()) {
            self.source.error(statement, problem);
        }
        let outer = std::mem::replace(&mut self.here.is_conditional, true);
        visitor::walk_stmt(self, statement);
        self.here.is_conditional = outer;
    }
}

impl<'a> Visitor<'a> for Collector<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        recurse(|| match statement {
            Stmt::FunctionDef(function) => self.function(function),
            Stmt::ClassDef(class) => self.class(class),
            Stmt::TypeAlias(alias) => self.type_alias(alias),
            Stmt::AnnAssign(assignment) => self.annotated_assignment(assignment),
            Stmt::Global(node) => self.declare(statement, &node.names, GLOBAL, "global"),
            Stmt::Nonlocal(node) => self.declare(statement, &node.names, NONLOCAL, "nonlocal"),
            Stmt::If(_) | Stmt::For(_) | Stmt::While(_) | Stmt::Try(_) | Stmt::With(_) | Stmt::Match(_) => {
                self.compound(statement);
            }
            _ => visitor::walk_stmt(self, statement),
        });
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        recurse(|| self.expression(expression));
    }

    fn visit_alias(&mut self, alias: &'a ast::Alias) {
        let name = alias.asname.as_ref().unwrap_or(&alias.name).as_str();
        if name != "*" {
            self.record(name.split('.').next().unwrap_or(name), alias.range, BOUND);
        } else if self.here.scope != MODULE {
            self.source.error(alias, "import * only allowed at module level");
        }
    }

    fn visit_except_handler(&mut self, handler: &'a ast::ExceptHandler) {
        let ast::ExceptHandler::ExceptHandler(clause) = handler;
        clause.name.iter().for_each(|name| self.bind(name));
        visitor::walk_except_handler(self, handler);
    }

    fn visit_pattern(&mut self, pattern: &'a Pattern) {
        recurse(|| visitor::walk_pattern(self, pattern));
        match pattern {
            Pattern::MatchAs(ast::PatternMatchAs { name: Some(name), .. })
            | Pattern::MatchStar(ast::PatternMatchStar { name: Some(name), .. }) => self.bind(name),
            Pattern::MatchMapping(mapping) if let Some(name) = mapping.rest() => self.bind(name),
            _ => {}
        }
    }
}
