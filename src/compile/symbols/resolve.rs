//! Binds each name to the scope that owns it, and threads closures through the scopes between.

use super::usage::{BOUND, BOUND_OUTSIDE, GLOBAL, GLOBAL_INSIDE, NONLOCAL, TYPE_PARAMETER, USED_BEFORE_BOUND};
use super::{Binding, CLASS, CLASS_DICT, CONDITIONAL_ANNOTATIONS, Kind, MODULE, ScopeId, Scopes, Variable};
use crate::compile::Source;

impl Scopes<'_> {
    pub(super) fn resolve(&mut self, source: &Source) {
        for scope in 0..self.all.len() {
            if self[scope].is_unevaluated {
                continue;
            }
            for index in 0..self[scope].symbols.len() {
                self.all[scope].symbols[index].binding = self.bind(source, Variable { scope, index });
            }
        }
        for scope in 0..self.all.len() {
            self.sort_closure(scope);
        }
    }

    fn bind(&mut self, source: &Source, mention: Variable) -> Binding {
        let (scope, symbol) = (&self[mention.scope], &self[mention]);
        let (name, range) = (symbol.name.clone(), symbol.range);
        if symbol.has(NONLOCAL) {
            let is_class = scope.kind == Kind::Class;
            let problem = match (symbol.has(GLOBAL), self.capture(mention.scope, &name)) {
                (true, _) => format!("name '{name}' is nonlocal and global"),
                _ if mention.scope == MODULE => "nonlocal declaration not allowed at module level".to_owned(),
                (_, None) => format!("no binding for nonlocal '{name}' found"),
                (_, Some(owner)) if self[owner].has(TYPE_PARAMETER) => {
                    format!("nonlocal binding not allowed for type parameter '{name}'")
                }
                (_, Some(owner)) if is_class => return Binding::NameOrVariable(owner),
                (_, Some(owner)) => return Binding::Variable(owner),
            };
            source.error(range, problem);
            return Binding::Global;
        }
        if symbol.has(GLOBAL | GLOBAL_INSIDE) {
            return Binding::Global;
        }
        if symbol.has(BOUND) {
            return if scope.kind.has_namespace() { Binding::Name } else { Binding::Variable(mention) };
        }

        let sees_class = scope.kind == Kind::Class || scope.visible_class.is_some();
        let sees_module = scope.unit == MODULE && !symbol.has(BOUND_OUTSIDE);
        let is_internal = name.starts_with('.') || [CLASS_DICT, CONDITIONAL_ANNOTATIONS].contains(&&*name);
        match scope.visible_class.filter(|_| !is_internal).and_then(|class| self[class].symbol(&name)) {
            Some(in_class) if in_class.has(GLOBAL) => return Binding::Global,
            Some(in_class) if in_class.is_bound_here() => return Binding::Name,
            _ => {}
        }
        match self.capture(mention.scope, &name) {
            Some(owner) if sees_class && !is_internal => Binding::NameOrVariable(owner),
            Some(owner) => Binding::Variable(owner),
            None if sees_module && self[MODULE].symbol(&name).is_some_and(|it| it.has(GLOBAL_INSIDE)) => {
                Binding::Global
            }
            None if sees_class || sees_module => Binding::Name,
            None => Binding::Global,
        }
    }

    /// Finds the variable `name` outside `user`, and makes it reachable from there.
    fn capture(&mut self, user: ScopeId, name: &str) -> Option<Variable> {
        let owner = self.find_outside(user, name)?;
        if user < self[owner].bound_before {
            self.all[owner.scope].symbols[owner.index].usage |= USED_BEFORE_BOUND;
        }
        let mut unit = self[user].unit;
        while unit != self[owner.scope].unit && !self[unit].free_index.contains_key(&owner) {
            self.all[owner.scope].symbols[owner.index].is_cell = true;
            self.all[unit].free_index.insert(owner, 0);
            self.all[unit].free.push(owner);
            unit = self[self[unit].parent].unit;
        }
        Some(owner)
    }

    fn find_outside(&mut self, user: ScopeId, name: &str) -> Option<Variable> {
        let mut scope = self[user].parent;
        while scope != MODULE {
            if self[scope].kind == Kind::Class {
                let offered = [CLASS, CLASS_DICT, CONDITIONAL_ANNOTATIONS].into_iter().find(|&cell| cell == name);
                if let Some(cell) = offered.filter(|_| self[user].unit != scope) {
                    return Some(self.offer_class_cell(scope, cell));
                }
            } else if let Some(&index) = self[scope].index.get(name) {
                let variable = Variable { scope, index };
                if self[variable].has(GLOBAL) {
                    return None;
                } else if self[variable].is_bound_here() {
                    return Some(variable);
                }
            }
            scope = self[scope].parent;
        }
        None
    }

    /// The cell stays out of the class's index, since the body may use its name for an attribute.
    fn offer_class_cell(&mut self, scope: ScopeId, name: &'static str) -> Variable {
        let class = &mut self.all[scope];
        class.class_cell(name).unwrap_or_else(|| {
            let cell = Variable { scope, index: class.add_symbol(name.into(), Default::default()) };
            class.symbols[cell.index].binding = Binding::Variable(cell);
            class.class_cells.push((name, cell));
            cell
        })
    }

    /// CPython lists `co_freevars` by name.
    fn sort_closure(&mut self, scope: ScopeId) {
        let mut free = std::mem::take(&mut self.all[scope].free);
        free.sort_by_key(|&variable| &self[variable].name);
        self.all[scope].free_index.extend(free.iter().copied().zip(0..));
        self.all[scope].free = free;
    }
}
