//! Every instruction, declared once.
//!
//! A row is `Name { operands } => handler, fast_path, ..;`. The handler does the whole job. The fast paths are optional,
//! are tried in order, and may give up before they have changed anything. One that calls nothing saves no registers, so
//! the commonest case comes first and alone. A row under `specialized` has the operands of its generic instruction, and
//! falls back to it, or goes straight to its handler if it has no fast path. Only the interpreter writes one.
//!
//! An instruction reads all of its inputs before it writes an output, and writes none if it raises, so `dst` may be
//! one of the inputs. Every taken jump, every call and every entry to a function is a safepoint.
//!
//! A *call window* is consecutive registers: the callable, a receiver slot, then the arguments. The callee's frame
//! overlaps it, so no register above a window's start may be live after the call.

/// Expands `$consumer!` with the table.
macro_rules! instruction_table {
    ($consumer:ident) => {
        $consumer! {
            generic {
                /// `dst = src`, even if `src` is unbound
                Move { dst: Out, src: In } => variables::copy, variables::copy_fast;
                /// `dst = value`
                LoadConst { dst: Out, value: Const } => variables::load_const, variables::load_const_fast;
                /// Raise `UnboundLocalError` for `name` if `local` is unbound
                CheckBound { local: In, name: Const } => variables::check_bound, variables::check_bound_fast;
                /// Make `local` unbound
                Unbind { local: Out } => variables::unbind, variables::unbind_fast;
                /// `local = cell(local)`, an empty cell if `local` is unbound
                MakeCell { local: InOut } => variables::make_cell;
                /// `dst = cell.contents`, or `UnboundLocalError`
                LoadCell { dst: Out, cell: In, name: Const } => variables::load_cell, variables::load_cell_fast;
                /// `cell.contents = src`
                StoreCell { cell: In, src: In } => variables::store_cell, variables::store_cell_fast;
                /// Empty `cell`; if it is empty, `NameError` when `is_free`, else `UnboundLocalError`
                DeleteCell { cell: In, is_free: bool, name: Const } => variables::delete_cell;
                /// `dst = closure[index].contents`, or `NameError`
                LoadFree { dst: Out, index: u16 } => variables::load_free, variables::load_free_fast;
                /// `dst = closure[index]`, the cell itself
                LoadFreeCell { dst: Out, index: u16 } => variables::load_free_cell, variables::load_free_cell_fast;
                /// `dst = globals[name]`, else `builtins[name]`
                LoadGlobal { dst: Out, site: Site } => globals::load_global;
                /// `globals[name] = src`
                StoreGlobal { src: In, site: Site } => globals::store_global, globals::store_global_fast;
                /// `del globals[name]`
                DeleteGlobal { name: Const } => globals::delete_global;
                /// `dst = namespace[name]`, else as `LoadGlobal`
                LoadName { dst: Out, namespace: In, site: Site } => globals::load_name, globals::load_name_fast;
                /// `namespace[name] = src`
                StoreName { namespace: In, src: In, site: Site } => globals::store_name, globals::store_name_fast;
                /// `del namespace[name]`, or `NameError`
                DeleteName { namespace: In, name: Const } => globals::delete_name;
                /// `dst = namespace[name]`, else `cell.contents`, else `NameError`
                LoadNameOrCell { dst: Out, namespace: In, cell: In, name: Const } => globals::load_name_or_cell;

                /// `dst = object.name`
                LoadAttr { dst: Out, object: In, site: Site } => attr::load_attr;
                /// Start a call window with `object.name`: a function and its receiver, or a callable and no receiver
                LoadMethod { window: Window, object: In, site: Site } => attr::load_method;
                /// `object.name = src`
                StoreAttr { object: In, src: In, site: Site } => attr::store_attr;
                /// `del object.name`
                DeleteAttr { object: In, name: Const } => attr::delete_attr;
                /// `window[0](window[1], this).name`, where `window[0]` is what the name `super` holds and is given no
                /// arguments if `implicit`. The result goes to `window[0]`; with `method`, as `LoadMethod` leaves it.
                LoadSuperAttr { window: Window, this: In, implicit: bool, method: bool, site: Site }
                    => attr::load_super_attr, attr::load_super_attr_fast;
                /// As `LoadMethod`, for `__enter__`, `__exit__`, `__aenter__` or `__aexit__` on the type of `object`
                LoadSpecial { window: Window, object: In, name: Const } => attr::load_special;

                /// `dst = lhs + rhs`
                Add { dst: Out, lhs: In, rhs: In, form: Form } => arithmetic::apply, arithmetic::on_ints;
                /// `dst = lhs - rhs`
                Subtract { dst: Out, lhs: In, rhs: In, form: Form } => arithmetic::apply, arithmetic::on_ints;
                /// `dst = lhs * rhs`
                Multiply { dst: Out, lhs: In, rhs: In, form: Form } => arithmetic::apply, arithmetic::on_ints;
                /// `dst = lhs / rhs`
                Divide { dst: Out, lhs: In, rhs: In, form: Form } => arithmetic::apply, arithmetic::as_floats;
                /// `dst = lhs <operator> rhs`, for any operator
                Binary { dst: Out, lhs: In, rhs: In, operator: BinaryOp, form: Form }
                    => arithmetic::apply, arithmetic::on_ints, arithmetic::with_a_float;
                /// `dst = lhs + rhs`
                AddConst { dst: Out, lhs: In, form: Form, rhs: Const }
                    => arithmetic::apply, arithmetic::on_ints;
                /// `dst = lhs - rhs`
                SubtractConst { dst: Out, lhs: In, form: Form, rhs: Const }
                    => arithmetic::apply, arithmetic::on_ints;
                /// `dst = lhs * rhs`
                MultiplyConst { dst: Out, lhs: In, form: Form, rhs: Const }
                    => arithmetic::apply, arithmetic::on_ints;
                /// `dst = lhs <operator> rhs`, for any operator
                BinaryConst { dst: Out, lhs: In, operator: BinaryOp, form: Form, rhs: Const }
                    => arithmetic::apply, arithmetic::on_ints, arithmetic::with_a_float;
                /// `dst = <operator> src`
                Unary { dst: Out, src: In, operator: UnaryOp } => arithmetic::unary, arithmetic::unary_fast;
                /// `dst = not src`
                Not { dst: Out, src: In } => branches::not, branches::not_fast;
                /// `dst = lhs <operator> rhs`
                Compare { dst: Out, lhs: In, rhs: In, operator: CompareOp }
                    => branches::compare, branches::compare_numbers, branches::compare_simply;
                /// `dst = (lhs is rhs) == expected`
                Is { dst: Out, lhs: In, rhs: In, expected: bool } => branches::is, branches::is_fast;
                /// `dst = (item in container) == expected`
                Contains { dst: Out, item: In, container: In, expected: bool } => items::contains;

                /// Go to `target`
                Goto { target: Jump } => branches::goto, branches::goto_fast;
                /// Go to `target` if `bool(src) == expected`
                JumpIf { src: In, target: Jump, expected: bool }
                    => branches::jump_if, branches::jump_if_bool, branches::jump_if_simple;
                /// Go to `target` if `(src is None) == expected`
                JumpIfNone { src: In, target: Jump, expected: bool }
                    => branches::jump_if_none, branches::jump_if_none_fast;
                /// Go to `target` if `(lhs is rhs) == expected`
                JumpIfIs { lhs: In, rhs: In, target: Jump, expected: bool }
                    => branches::jump_if_is, branches::jump_if_is_fast;
                /// Go to `target` if `lhs` and `rhs` pass `test`
                JumpIfCompare { lhs: In, rhs: In, target: Jump, test: Test }
                    => branches::test, branches::test_ints, branches::test_numbers, branches::test_simply;
                /// Go to `target` if `lhs` and `rhs` pass `test`
                JumpIfCompareConst { lhs: In, target: Jump, rhs: Const, test: Test }
                    => branches::test, branches::test_ints, branches::test_numbers, branches::test_simply;

                /// `dst = container[key]`
                GetItem { dst: Out, container: In, key: In }
                    => items::get_item, items::get_from_sequence, items::get_and_specialize;
                /// `dst = container[key]`
                GetItemConst { dst: Out, container: In, key: Const }
                    => items::get_item, items::get_from_sequence, items::get_and_specialize;
                /// `dst = container[start:stop]`
                GetSlice { dst: Out, container: In, start: In, stop: In } => items::get_slice;
                /// `container[key] = src`
                SetItem { container: In, key: In, src: In }
                    => items::set_item, items::set_in_list, items::set_in_dict;
                /// `del container[key]`
                DeleteItem { container: In, key: In } => items::delete_item;
                /// `first[0], ..., first[count - 1] = src`
                Unpack { first: Window, count: u16, src: In } => items::unpack, items::unpack_tuple;
                /// `first[0], ..., *first[before], ..., first[before + after] = src`
                UnpackStarred { first: Window, before: u16, after: u16, src: In } => items::unpack_starred;

                /// `dst = (first[0], ..., first[count - 1])`
                BuildTuple { dst: Out, first: Window, count: u16 } => displays::build_tuple, displays::build_tuple_fast;
                /// `dst = [first[0], ..., first[count - 1]]`
                BuildList { dst: Out, first: Window, count: u16 } => displays::build_list, displays::build_list_fast;
                /// `dst = {first[0], ..., first[count - 1]}`
                BuildSet { dst: Out, first: Window, count: u16 } => displays::build_set;
                /// `dst = {first[0]: first[1], ...}`, of `count` pairs
                BuildDict { dst: Out, first: Window, count: u16 } => displays::build_dict;
                /// `dst = slice(start, stop, step)`
                BuildSlice { dst: Out, start: In, stop: In, step: In } => displays::build_slice, displays::build_slice_fast;
                /// `dst = "".join(first[:count])`, all of them strings
                BuildString { dst: Out, first: Window, count: u16 } => displays::build_string;
                /// `dst = format(conversion(src))`
                Format { dst: Out, src: In, conversion: Conversion } => displays::format;
                /// `dst = format(conversion(src), spec)`
                FormatWithSpec { dst: Out, src: In, spec: In, conversion: Conversion } => displays::format_with_spec;
                /// `list.append(src)`, on a list under construction
                ListAppend { list: In, src: In } => displays::list_append, displays::list_append_fast;
                /// `[*list, *src]`, in place
                ListExtend { list: In, src: In } => displays::list_extend;
                /// `set.add(src)`, on a set under construction
                SetAdd { set: In, src: In } => displays::set_add;
                /// `{*set, *src}`, in place
                SetUpdate { set: In, src: In } => displays::set_update;
                /// `{**dict, **src}`, in place
                DictUpdate { dict: In, src: In } => displays::dict_update;
                /// Add the keyword arguments `**src` for `callable` to `dict`; a repeated key is a `TypeError`
                MergeKeywords { dict: In, src: In, callable: In } => displays::merge_keywords;

                /// Start a `for` loop over `src`, whose state takes the three registers from `state`. If `is_ready`,
                /// an iterator is used as it is.
                StartLoop { state: Window, src: In, is_ready: bool } => loops::start_loop, loops::start_loop_fast;
                /// If the loop has another item, put it in `dst` and go to `body`. If `is_unpacked`, that starts with the only
                /// use of `dst`, an `Unpack`.
                ForIter { dst: Out, state: Window, body: Jump, is_unpacked: bool }
                    => loops::for_iter, loops::step_in_place, loops::specialize, loops::step_generator, loops::step_native;

                /// `dst = window[0](*window[2:2 + count])`; the receiver slot need not be written
                Call { dst: Out, window: Window, count: u16 }
                    => calls::call, calls::to_function_plainly, calls::specialize, calls::to_function,
                        calls::to_builtin, calls::to_class_or_bound;
                /// As `Call`, with `window[1]` as the first argument unless it is unbound
                CallMethod { dst: Out, window: Window, count: u16 }
                    => calls::call, calls::to_function_plainly, calls::specialize, calls::to_function,
                        calls::to_builtin, calls::to_class_or_bound;
                /// As `CallMethod` if `method`, else `Call`; the tuple `names` names the last of the `count` arguments
                CallKeywords { dst: Out, window: Window, count: u16, names: Const, method: bool } => calls::call_keywords;
                /// `dst = callable(*args, **keywords)`, for any iterable and, if `has_keywords`, any mapping
                CallUnpacked { dst: Out, callable: In, args: In, keywords: In, has_keywords: bool } => calls::call_unpacked;
                /// `dst = intrinsic(*first[:count])`
                CallIntrinsic { dst: Out, first: Window, count: u16, intrinsic: Intrinsic }
                    => intrinsics::call_intrinsic, intrinsics::pass_through;
                /// `dst` = a function of `code`, whose `parts` lie in consecutive registers from `first`
                MakeFunction { dst: Out, first: Window, parts: FunctionParts, code: Const } => calls::make_function;
                /// `return src`
                Return { src: In } => returns::finish, returns::to_caller, returns::plainly, returns::from_generator;
                /// `return value`
                ReturnConst { value: Const } => returns::finish, returns::to_caller, returns::plainly, returns::from_generator;

                /// Return a generator, coroutine or async generator that will resume after this instruction
                MakeGenerator {} => generators::make_generator, generators::make_generator_fast;
                /// `dst = yield src`
                Yield { dst: Out, src: In } => generators::yield_value, generators::yield_fast, generators::yield_to_sink;
                /// `value = yield from iterator`. `value` holds `None` at first, then each value that is sent.
                Delegate { value: InOut, iterator: In } => generators::delegate, generators::delegate_fast;

                /// `raise exception`
                Raise { exception: In } => exceptions::raise;
                /// `raise exception from cause`
                RaiseFrom { exception: In, cause: In } => exceptions::raise_from;
                /// A bare `raise`
                RaiseHandled {} => exceptions::raise_handled;
                /// Let the caught `exception` travel on, with no new traceback entry or context
                Reraise { exception: In } => exceptions::reraise;
                /// Go to `target` unless `except classes` catches `exception`
                JumpUnlessCaught { exception: In, classes: In, target: Jump } => exceptions::jump_unless_caught;
            }
            specialized {
                /// A global of the function's module
                LoadGlobalModule: LoadGlobal => globals::load_global_module;
                /// A builtin that no global hides
                LoadGlobalBuiltin: LoadGlobal => globals::load_global_builtin;

                /// With a float for an operand
                AddFloat: Add => arithmetic::on_floats, arithmetic::with_a_float;
                /// With a float for an operand
                SubtractFloat: Subtract => arithmetic::on_floats, arithmetic::with_a_float;
                /// With a float for an operand
                MultiplyFloat: Multiply => arithmetic::on_floats, arithmetic::with_a_float;
                /// With a float for an operand
                AddConstFloat: AddConst => arithmetic::on_floats, arithmetic::with_a_float;
                /// With a float for an operand
                SubtractConstFloat: SubtractConst => arithmetic::on_floats, arithmetic::with_a_float;
                /// With a float for an operand
                MultiplyConstFloat: MultiplyConst => arithmetic::on_floats, arithmetic::with_a_float;

                /// In a dict that holds this very key
                GetItemIdenticalKey: GetItem => items::get_by_identical_key, items::get_simply;
                /// In a dict that holds this very key
                GetItemConstIdenticalKey: GetItemConst => items::get_by_identical_key, items::get_simply;
                /// In any core container, with no Python code
                GetItemSimple: GetItem => items::get_simply;
                /// In any core container, with no Python code
                GetItemConstSimple: GetItemConst => items::get_simply;
                /// By a slice, or through `__getitem__`
                GetItemGeneral: GetItem;
                /// By a slice, or through `__getitem__`
                GetItemConstGeneral: GetItemConst;

                /// To a function that takes default values
                CallFunction: Call => calls::to_function;
                /// To a function that takes default values, or no receiver
                CallMethodFunction: CallMethod => calls::to_function;
                /// To a native function
                CallBuiltin: Call => calls::to_builtin;
                /// To a native function or method
                CallMethodBuiltin: CallMethod => calls::to_builtin;
                /// To a class or a bound method
                CallClassOrBound: Call => calls::to_class_or_bound;
                /// To a class or a bound method
                CallMethodClassOrBound: CallMethod => calls::to_class_or_bound;
                /// To any other callable, or to a function whose arguments need binding
                CallGeneral: Call;
                /// To any other callable, or to a function whose arguments need binding
                CallMethodGeneral: CallMethod;

                /// Over a generator
                ForIterGenerator: ForIter => loops::step_generator;
                /// Over a native iterator
                ForIterNative: ForIter => loops::step_native;

                /// An entry of a module's dict, by index
                LoadAttrModule: LoadAttr => attr::load::module;
                /// An inline value of a split dict
                LoadAttrInstanceValue: LoadAttr => attr::load::instance_value, attr::load::overflowed_value;
                /// A `__slots__` member, at a fixed offset
                LoadAttrSlot: LoadAttr => attr::load::slot;
                /// An entry of the object's own unsplit dict, at a remembered index
                LoadAttrWithHint: LoadAttr => attr::load::with_hint;
                /// An item of the dict at an offset that the type fixes: where it was last, or by a lookup
                LoadAttrWithDictOffset: LoadAttr => attr::load::with_dict_offset, attr::load::by_lookup;
                /// An attribute of a class
                LoadAttrClass: LoadAttr => attr::load::plain_class_value, attr::load::class;
                /// A class's plain value, read through an instance
                LoadAttrNondescriptor: LoadAttr => attr::load::nondescriptor;
                /// A property, whose getter runs in the loop
                LoadAttrProperty: LoadAttr => attr::load::property;
                /// A descriptor whose `__get__` runs in the loop
                LoadAttrDescriptor: LoadAttr => attr::load::descriptor;
                /// A name that only `__getattr__` knows
                LoadAttrGetattr: LoadAttr => attr::load::fallback;
                /// A `__getattribute__` written in Python
                LoadAttrGetattribute: LoadAttr => attr::load::hook;
                /// A field of a named tuple
                LoadAttrTupleItem: LoadAttr => attr::load::tuple_item;
                /// An attribute that Rust code computes
                LoadAttrNative: LoadAttr => attr::load::native;
                /// A method, bound for later
                LoadAttrMethod: LoadAttr => attr::load::method;
                /// Any of the site's entries, then the thread's own
                LoadAttrPolymorphic: LoadAttr => attr::load::polymorphic;

                /// A method that the instance does not hide
                LoadMethodDirect: LoadMethod => attr::method::direct, attr::method::of_any_value;
                /// A class method or a static method, through an instance
                LoadMethodWrapped: LoadMethod => attr::method::wrapped;
                /// An attribute of a class
                LoadMethodClass: LoadMethod => attr::method::class;
                /// A function of a module
                LoadMethodModule: LoadMethod => attr::method::module;
                /// A callable among the inline values of a split dict
                LoadMethodInstanceValue: LoadMethod => attr::method::instance_value;
                /// Any of the site's entries, then the thread's own
                LoadMethodPolymorphic: LoadMethod => attr::method::polymorphic;

                /// An inline value of a split dict
                StoreAttrInstanceValue: StoreAttr => attr::store::plain_instance_value, attr::store::instance_value;
                /// A `__slots__` member, at a fixed offset
                StoreAttrSlot: StoreAttr => attr::store::plain_slot, attr::store::slot;
                /// An entry of the object's own unsplit dict, at a remembered index
                StoreAttrWithHint: StoreAttr => attr::store::plain_with_hint, attr::store::with_hint;
                /// An item of the dict at an offset that the type fixes
                StoreAttrWithDictOffset: StoreAttr
                    => attr::store::plain_with_dict_offset, attr::store::with_dict_offset;
                /// A setter, `__set__` or `__setattr__` that runs in the loop
                StoreAttrIntercepted: StoreAttr => attr::store::intercepted;
                /// Any of the site's entries, then the thread's own
                StoreAttrPolymorphic: StoreAttr => attr::store::polymorphic;
            }
        }
    };
}

pub(crate) use instruction_table;
