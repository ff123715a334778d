//! Scopes, and where each name in them lives.

mod collect;
mod definitions;
mod expressions;
mod resolve;

use std::borrow::Cow;
use std::cell::Cell;
use std::collections::BTreeSet;
use std::ops::Index;
use std::rc::Rc;

use foldhash::HashMap;
use ruff_python_ast::{Mod, StmtAnnAssign, TypeParams};
use ruff_text_size::{Ranged, TextRange, TextSize};

use super::{Options, Source};

/// Cells that a class body offers to the scopes inside it, apart from its namespace.
pub const CLASS: &str = "__class__";
pub const CLASS_DICT: &str = "__classdict__";
/// The set of the annotated assignments that have run. A module keeps it as a global.
pub const CONDITIONAL_ANNOTATIONS: &str = "__conditional_annotations__";

/// Variables that no source can name.
pub const ITERATOR: &str = ".0";
pub const FORMAT: &str = ".format";
pub const DEFAULTS: &str = ".defaults";
pub const KEYWORD_DEFAULTS: &str = ".kwdefaults";
pub const TYPE_PARAMS: &str = ".type_params";

pub type ScopeId = usize;
pub const MODULE: ScopeId = 0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Module,
    Class,
    Function,
    Lambda,
    GeneratorExpression,
    /// A list, set or dict comprehension: the one scope without code of its own.
    Comprehension,
    /// An `__annotate__` function.
    Annotations,
    TypeParameters,
    /// The lazy value of a type alias, or the bound or default of a type parameter.
    TypeValue,
}

impl Kind {
    pub fn has_namespace(self) -> bool {
        matches!(self, Kind::Module | Kind::Class)
    }

    fn is_comprehension(self) -> bool {
        matches!(self, Kind::Comprehension | Kind::GeneratorExpression)
    }

    /// Such a scope sees the names of a class that it is directly inside.
    fn is_annotation(self) -> bool {
        matches!(self, Kind::Annotations | Kind::TypeParameters | Kind::TypeValue)
    }
}

/// What a scope does with a name.
mod usage {
    pub const USED: u16 = 1;
    pub const BOUND: u16 = 2;
    pub const PARAMETER: u16 = 4;
    pub const GLOBAL: u16 = 8;
    pub const NONLOCAL: u16 = 16;
    pub const ANNOTATED: u16 = 32;
    pub const TYPE_PARAMETER: u16 = 64;
    /// A `:=` in this comprehension binds it in the scope outside.
    pub const BOUND_OUTSIDE: u16 = 128;
    /// Some scope inside this module treats it as a global, so the module does too.
    pub const GLOBAL_INSIDE: u16 = 256;
    pub const USED_BEFORE_BOUND: u16 = 512;
}

/// A symbol that has a register in the scope that owns it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variable {
    pub scope: ScopeId,
    index: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    Variable(Variable),
    Global,
    /// In the namespace of the module or class, else global.
    Name,
    /// Read from the namespace of the class, else from the variable.
    NameOrVariable(Variable),
}

pub struct Symbol {
    pub name: Rc<str>,
    usage: u16,
    /// Its first mention.
    range: TextRange,
    /// The scopes from this one on were opened after it was first bound.
    bound_before: ScopeId,
    pub binding: Binding,
    pub is_cell: bool,
    /// Where each `:=` that binds it ends.
    pub rebound_at: BTreeSet<TextSize>,
    /// Chosen when the code of the owning scope is generated.
    pub register: Cell<u16>,
}

impl Symbol {
    fn has(&self, usage: u16) -> bool {
        self.usage & usage != 0
    }

    fn is_bound_here(&self) -> bool {
        self.has(usage::BOUND) && !self.has(usage::GLOBAL | usage::NONLOCAL)
    }

    pub fn is_used_before_bound(&self) -> bool {
        self.has(usage::USED_BEFORE_BOUND)
    }
}

/// An annotated name in a module or a class.
pub struct Annotation<'a> {
    pub statement: &'a StmtAnnAssign,
    /// The statement may not have run by the time that `__annotate__` does.
    pub is_conditional: bool,
}

/// How private names are mangled.
#[derive(Clone, Copy)]
struct Privacy<'a> {
    class: &'a str,
    /// Between a generic class's name and its body, only its own type parameters are.
    only: Option<&'a TypeParams>,
}

pub struct Scope<'a> {
    pub kind: Kind,
    range: TextRange,
    pub parent: ScopeId,
    /// The scope whose code runs this one: itself, unless it is a comprehension.
    pub unit: ScopeId,
    pub name: String,
    pub qualified_name: String,
    pub symbols: Vec<Symbol>,
    index: HashMap<Rc<str>, usize>,
    /// The closure, in order.
    pub free: Vec<Variable>,
    pub free_index: HashMap<Variable, usize>,
    /// The cells that this class offers, by the names that inner scopes know them by.
    class_cells: Vec<(&'static str, Variable)>,
    privacy: Option<Privacy<'a>>,
    /// The class whose names this annotation scope sees.
    visible_class: Option<ScopeId>,
    /// An annotation that never runs captures nothing.
    is_unevaluated: bool,
    pub is_async: bool,
    pub is_generator: bool,
    pub is_nested: bool,
    pub annotations: Vec<Annotation<'a>>,
    /// The scope that evaluates `annotations`.
    pub annotate: Option<ScopeId>,
    pub static_attributes: BTreeSet<&'a str>,
}

impl Scope<'_> {
    pub fn mangle<'n>(&self, name: &'n str) -> Cow<'n, str> {
        let is_private = name.starts_with("__") && !name.ends_with("__") && !name.contains('.');
        let Some(Privacy { class, only }) = self.privacy.filter(|_| is_private) else { return name.into() };
        let class = class.trim_start_matches('_');
        let is_exempt = only.is_some_and(|parameters| parameters.iter().all(|it| it.name().as_str() != name));
        if class.is_empty() || is_exempt { name.into() } else { format!("_{class}{name}").into() }
    }

    /// `name` is already mangled.
    pub fn symbol(&self, name: &str) -> Option<&Symbol> {
        self.index.get(name).map(|&index| &self.symbols[index])
    }

    pub fn class_cell(&self, name: &str) -> Option<Variable> {
        self.class_cells.iter().find(|cell| cell.0 == name).map(|cell| cell.1)
    }

    fn add_symbol(&mut self, name: Rc<str>, range: TextRange) -> usize {
        let (binding, rebound_at) = (Binding::Global, BTreeSet::new());
        self.symbols.push(Symbol {
            name,
            usage: 0,
            bound_before: MODULE,
            range,
            binding,
            is_cell: false,
            rebound_at,
            register: Cell::new(0),
        });
        self.symbols.len() - 1
    }

    fn symbol_mut(&mut self, name: &str, range: TextRange) -> &mut Symbol {
        let index = self.index.get(name).copied().unwrap_or_else(|| {
            let name = Rc::<str>::from(name);
            self.index.insert(name.clone(), self.symbols.len());
            self.add_symbol(name, range)
        });
        &mut self.symbols[index]
    }
}

#[derive(Default)]
pub struct Scopes<'a> {
    all: Vec<Scope<'a>>,
    by_node: HashMap<(TextRange, Kind), ScopeId>,
}

impl Scopes<'_> {
    /// The scope of that kind which `node` opens.
    pub fn of(&self, node: impl Ranged, kind: Kind) -> ScopeId {
        self.by_node[&(node.range(), kind)]
    }

    /// The symbols that need a register in `scope`, parameters first.
    pub fn variables(&self, scope: ScopeId) -> impl Iterator<Item = &Symbol> {
        let symbols = self[scope].symbols.iter().enumerate();
        symbols.filter(move |&(index, it)| it.binding == Binding::Variable(Variable { scope, index })).map(|it| it.1)
    }
}

impl<'a> Index<ScopeId> for Scopes<'a> {
    type Output = Scope<'a>;

    fn index(&self, id: ScopeId) -> &Scope<'a> {
        &self.all[id]
    }
}

impl Index<Variable> for Scopes<'_> {
    type Output = Symbol;

    fn index(&self, variable: Variable) -> &Symbol {
        &self.all[variable.scope].symbols[variable.index]
    }
}

pub fn analyze<'a>(source: &'a Source<'a>, tree: &'a Mod, options: Options) -> Scopes<'a> {
    let mut scopes = collect::collect(source, tree, options);
    scopes.resolve(source);
    scopes
}
