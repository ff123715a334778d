"""The classes of the syntax tree."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

PyCF_ONLY_AST = 0x400
PyCF_TYPE_COMMENTS = 0x1000
PyCF_ALLOW_TOP_LEVEL_AWAIT = 0x2000
PyCF_OPTIMIZED_AST = 0x8400

_POSITION = ("lineno", "col_offset", "end_lineno", "end_col_offset")
_LOCATED = {"stmt", "expr", "excepthandler", "arg", "keyword", "alias", "pattern", "type_param"}

_FUNCTION = (
    "name:str args:arguments body:stmt* decorator_list:expr* returns:expr? type_comment:str? type_params:type_param*"
)
_ARGUMENTS = "posonlyargs:arg* args:arg* vararg:arg? kwonlyargs:arg* kw_defaults:expr?* kwarg:arg? defaults:expr*"
_FOR = "target:expr iter:expr body:stmt* orelse:stmt* type_comment:str?"
_WITH = "items:withitem* body:stmt* type_comment:str?"
_TRY = "body:stmt* handlers:excepthandler* orelse:stmt* finalbody:stmt*"

# Under each base class, its subclasses and their fields. A type with * is a list, and one with ? may be None.
_GRAMMAR = {
    "mod": {
        "Module": "body:stmt* type_ignores:type_ignore*",
        "Interactive": "body:stmt*",
        "Expression": "body:expr",
        "FunctionType": "argtypes:expr* returns:expr",
    },
    "stmt": {
        "FunctionDef AsyncFunctionDef": _FUNCTION,
        "ClassDef": "name:str bases:expr* keywords:keyword* body:stmt* decorator_list:expr* type_params:type_param*",
        "Return": "value:expr?",
        "Delete": "targets:expr*",
        "Assign": "targets:expr* value:expr type_comment:str?",
        "TypeAlias": "name:expr type_params:type_param* value:expr",
        "AugAssign": "target:expr op:operator value:expr",
        "AnnAssign": "target:expr annotation:expr value:expr? simple:int",
        "For AsyncFor": _FOR,
        "While If": "test:expr body:stmt* orelse:stmt*",
        "With AsyncWith": _WITH,
        "Match": "subject:expr cases:match_case*",
        "Raise": "exc:expr? cause:expr?",
        "Try TryStar": _TRY,
        "Assert": "test:expr msg:expr?",
        "Import": "names:alias*",
        "ImportFrom": "module:str? names:alias* level:int?",
        "Global Nonlocal": "names:str*",
        "Expr": "value:expr",
        "Pass Break Continue": "",
    },
    "expr": {
        "BoolOp": "op:boolop values:expr*",
        "NamedExpr": "target:expr value:expr",
        "BinOp": "left:expr op:operator right:expr",
        "UnaryOp": "op:unaryop operand:expr",
        "Lambda": "args:arguments body:expr",
        "IfExp": "test:expr body:expr orelse:expr",
        "Dict": "keys:expr?* values:expr*",
        "Set": "elts:expr*",
        "ListComp SetComp GeneratorExp": "elt:expr generators:comprehension*",
        "DictComp": "key:expr value:expr generators:comprehension*",
        "Await YieldFrom": "value:expr",
        "Yield": "value:expr?",
        "Compare": "left:expr ops:cmpop* comparators:expr*",
        "Call": "func:expr args:expr* keywords:keyword*",
        "FormattedValue": "value:expr conversion:int format_spec:expr?",
        "Interpolation": "value:expr str:object conversion:int format_spec:expr?",
        "JoinedStr TemplateStr": "values:expr*",
        "Constant": "value:object kind:str?",
        "Attribute": "value:expr attr:str ctx:expr_context",
        "Subscript": "value:expr slice:expr ctx:expr_context",
        "Starred": "value:expr ctx:expr_context",
        "Name": "id:str ctx:expr_context",
        "List Tuple": "elts:expr* ctx:expr_context",
        "Slice": "lower:expr? upper:expr? step:expr?",
    },
    "expr_context": {"Load Store Del": ""},
    "boolop": {"And Or": ""},
    "operator": {"Add Sub Mult MatMult Div Mod Pow LShift RShift BitOr BitXor BitAnd FloorDiv": ""},
    "unaryop": {"Invert Not UAdd USub": ""},
    "cmpop": {"Eq NotEq Lt LtE Gt GtE Is IsNot In NotIn": ""},
    "excepthandler": {"ExceptHandler": "type:expr? name:str? body:stmt*"},
    "pattern": {
        "MatchValue": "value:expr",
        "MatchSingleton": "value:object",
        "MatchSequence MatchOr": "patterns:pattern*",
        "MatchMapping": "keys:expr* patterns:pattern* rest:str?",
        "MatchClass": "cls:expr patterns:pattern* kwd_attrs:str* kwd_patterns:pattern*",
        "MatchStar": "name:str?",
        "MatchAs": "pattern:pattern? name:str?",
    },
    "type_ignore": {"TypeIgnore": "lineno:int tag:str"},
    "type_param": {
        "TypeVar": "name:str bound:expr? default_value:expr?",
        "ParamSpec TypeVarTuple": "name:str default_value:expr?",
    },
    "AST": {
        "comprehension": "target:expr iter:expr ifs:expr* is_async:int",
        "arguments": _ARGUMENTS,
        "arg": "arg:str annotation:expr? type_comment:str?",
        "keyword": "arg:str? value:expr",
        "alias": "name:str asname:str?",
        "withitem": "context_expr:expr optional_vars:expr?",
        "match_case": "pattern:pattern guard:expr? body:stmt*",
    },
}


class AST:
    __module__ = "ast"
    _fields: tuple[str, ...] = ()
    _attributes: tuple[str, ...] = ()
    __match_args__: tuple[str, ...] = ()

    def __init__(self, /, *args: object, **kwargs: object) -> None:
        fields, name = self._fields, type(self).__name__
        if len(args) > len(fields):
            limit = f"at most {len(fields)}" if fields else "0"
            raise TypeError(f"{name} constructor takes {limit} positional argument{'' if len(fields) == 1 else 's'}")
        for field, value in zip(fields, args):
            if field in kwargs:
                raise TypeError(f"{name} got multiple values for argument {field!r}")
            setattr(self, field, value)
        for field, value in kwargs.items():
            if field not in fields and field not in self._attributes:
                _deprecate(f"{name}.__init__ got an unexpected keyword argument {field!r}")
            setattr(self, field, value)
        for field in fields[len(args) :]:
            if field not in kwargs and (kind := getattr(self, "_field_types", {}).get(field)):
                if getattr(kind, "__origin__", None) is list:
                    setattr(self, field, [])
                elif kind is _classes["expr_context"]:
                    setattr(self, field, _shared["Load"])
                elif isinstance(kind, type):
                    _deprecate(f"{name}.__init__ missing 1 required positional argument: {field!r}")

    def __reduce__(self) -> tuple[object, ...]:
        return object.__new__, (type(self),), vars(self)

    def __replace__(self, /, **changes: object) -> AST:
        known = self._fields + self._attributes
        for field in changes.keys() - known:
            raise TypeError(f"{type(self).__name__}.__replace__ got an unexpected keyword argument {field!r}.")
        return type(self)(**{field: value for field, value in vars(self).items() if field in known} | changes)

    def __repr__(self) -> str:
        return _show(self, 3)


def _deprecate(problem: str) -> None:
    import warnings

    warnings.warn(f"{problem}. This will become an error in Python 3.15.", DeprecationWarning, 3)


def _show(value: object, depth: int) -> str:
    if isinstance(value, list) and value:
        ends = [_show(item, depth) for item in (value[:1] + value[1:][-1:])]
        return f"[{(', ..., ' if len(value) > 2 else ', ').join(ends)}]"
    if not isinstance(value, AST):
        return repr(value)
    fields = (f"{field}={_show(getattr(value, field), depth - 1)}" for field in value._fields)
    return f"{type(value).__name__}({', '.join(fields) if depth else '...'})"


def _resolve(kind: str) -> Any:
    if kind.endswith("*"):
        return list.__class_getitem__(_resolve(kind[:-1].removesuffix("?")))
    if kind.endswith("?"):
        return _resolve(kind[:-1]) | None
    return _classes.get(kind) or {"str": str, "int": int, "object": object}[kind]


class _FieldTypes:
    """Works out a class's _field_types when they are first asked for, to keep importing cheap."""

    def __init__(self, kinds: dict[str, str]) -> None:
        self.kinds = kinds
        self.types: dict[str, object] | None = None

    def __get__(self, node: object, owner: type) -> dict[str, object]:
        if self.types is None:
            self.types = {field: _resolve(kind) for field, kind in self.kinds.items()}
        return self.types


def _define(name: str, base: str, fields: str | None) -> None:
    kinds = dict(field.split(":") for field in (fields or "").split())
    members: dict[str, object] = {field: None for field, kind in kinds.items() if kind[-1] == "?"}
    members.update(__module__="ast", _fields=tuple(kinds), __match_args__=tuple(kinds))
    if fields is not None:
        members["_field_types"] = _FieldTypes(kinds)
    if name in _LOCATED:
        members.update(_attributes=_POSITION, end_lineno=None, end_col_offset=None)
    _classes[name] = type(name, (_classes[base],), members)


def _define_all() -> None:
    for base, subclasses in _GRAMMAR.items():
        if base not in _classes:
            _define(base, "AST", None)
        for names, fields in subclasses.items():
            for name in names.split():
                _define(name, base, fields)
                if len(subclasses) == 1 and not fields:
                    _shared[name] = _classes[name]()


_classes: dict[str, type] = {"AST": AST}
# The one instance of each operator and context, which all parsed trees use.
_shared: dict[str, object] = {}
_define_all()
globals().update(_classes)
del TYPE_CHECKING
