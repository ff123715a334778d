//! Functions, and what they close over and live in.

use super::*;

traced! {
    pub struct Function {
        code: Field<Gc<Code>>,
        pub globals: Gc<Dict>,
        pub builtins: Gc<Dict>,
        /// As many cells as the code has free variables.
        closure: Option<Gc<Tuple>>,
        pub defaults: Field<Option<Gc<Tuple>>>,
        pub keyword_defaults: Field<Option<Gc<Dict>>>,
        pub name: Field<Gc<Str>>,
        pub qualified_name: Field<Gc<Str>>,
        pub doc: Field<Value>,
        pub module: Field<Value>,
        pub annotate: Field<Option<Value>>,
        pub annotations: Field<Option<Value>>,
        pub type_parameters: Field<Option<Gc<Tuple>>>,
        pub dict: Field<Option<Gc<Dict>>>,
    }

    #[derive(Default)]
    pub struct Cell {
        pub contents: Field<Option<Value>>,
    }

    /// Any callable with a receiver bound to it.
    pub struct Method {
        pub function: Value,
        pub receiver: Value,
    }

    pub struct Module {
        pub dict: Gc<Dict>,
    }
}

impl Function {
    /// Fails unless `closure` has a cell for each free variable.
    #[inline]
    pub fn new(
        t: &Thread,
        code: Gc<Code>,
        globals: Gc<Dict>,
        builtins: Gc<Dict>,
        closure: Option<Gc<Tuple>>,
    ) -> Result<Gc<Function>> {
        let (cells, needed) = (closure.map_or(&[][..], |closure| closure.items()), code.unit.free_names.len());
        if cells.len() != needed {
            raise!(ValueError, "{} requires closure of length {needed}, not {}", code.name, cells.len());
        } else if let Some(other) = cells.iter().find(|cell| cell.kind() != Kind::Cell) {
            raise!(TypeError, "arg 5 (closure) expected cell, found {}", other.type_name());
        }
        // A module's name is its first global.
        let key = name!(t, "__name__");
        let module_name = globals.table().hinted(0, key).map_or_else(|| globals.get_name(key), Table::value_of);
        Ok(t.new(Function {
            code: Field::new(code),
            globals,
            builtins,
            closure,
            defaults: Field::default(),
            keyword_defaults: Field::default(),
            name: Field::new(code.name),
            qualified_name: Field::new(code.qualified_name),
            doc: Field::new(code.doc),
            module: Field::new(module_name.unwrap_or(Value::NONE)),
            annotate: Field::default(),
            annotations: Field::default(),
            type_parameters: Field::default(),
            dict: Field::default(),
        }))
    }

    #[inline(always)]
    pub fn code(&self) -> Gc<Code> {
        self.code.get()
    }

    pub fn set_code(&self, code: Gc<Code>) -> Result<()> {
        let (has, needs) = (self.cells().len(), code.unit.free_names.len());
        if has != needs {
            raise!(ValueError, "{}() requires a code object with {has} free vars, not {needs}", self.name.get());
        }
        self.code.set(code);
        Ok(())
    }

    pub fn closure(&self) -> Option<Gc<Tuple>> {
        self.closure.filter(|closure| !closure.is_empty())
    }

    #[inline(always)]
    pub fn cells<'a>(&self) -> &'a [Gc<Cell>] {
        let items = self.closure.map_or(&[][..], |closure| closure.items());
        // SAFETY: `new` checked that they are cells.
        unsafe { std::slice::from_raw_parts(items.as_ptr().cast(), items.len()) }
    }
}

impl Cell {
    #[inline]
    pub fn new(t: &Thread, contents: Option<Value>) -> Gc<Cell> {
        t.new(Cell { contents: Field::new(contents) })
    }
}

impl Module {
    /// A module with the attributes that `ModuleType(name)` gives.
    pub fn new(t: &Thread, name: &str) -> Result<Gc<Module>> {
        let dict = Dict::new(t);
        dict.set_name(t, name!(t, "__name__"), Str::new(t, name).into())?;
        ["__doc__", "__package__", "__loader__", "__spec__"]
            .iter()
            .try_for_each(|key| dict.set_str(t, key, Value::NONE))?;
        Ok(t.new(Module { dict }))
    }
}

impl Thread {
    /// The dict of the `builtins` module.
    pub fn builtins(&self) -> Gc<Dict> {
        static BUILTINS: PerRuntime<Gc<Dict>> = PerRuntime::new();
        BUILTINS.get_or_init(self, || Dict::new(self))
    }

    /// The dict of the `sys` module.
    pub fn sys(&self) -> Gc<Dict> {
        static SYS: PerRuntime<Gc<Dict>> = PerRuntime::new();
        SYS.get_or_init(self, || Dict::new(self))
    }

    /// The builtins that code sees under `globals`.
    pub fn builtins_for(&self, globals: Gc<Dict>) -> Result<Gc<Dict>> {
        let Some(given) = globals.get_name(name!(self, "__builtins__")) else { return Ok(self.builtins()) };
        match given.cast::<Module>().map(|module| module.dict).or_else(|| given.cast()) {
            Some(dict) => Ok(dict),
            None if given.is_none() => Ok(Dict::new(self)),
            None => raise!(TypeError, "__builtins__ must be a dict or a module, not {}", given.type_name()),
        }
    }
}
