//! `_types`: the builtin classes that have no name in `builtins`.

use crate::builtins::{generic_alias, mapping_proxy, namespace, union};
use crate::ops::native::prelude::*;

pub static MODULE: ModuleDef = ModuleDef {
    name: "_types",
    doc: "The classes that the types module names.",
    init: Some(|t, module| {
        NAMED.iter().try_for_each(|(name, class)| module.dict.set_str(t, name, class.get(t).into()))
    }),
    ..ModuleDef::EMPTY
};

class! {
    /// A pointer that one C extension hands to another. There are none, but programs name the class.
    static CAPSULE = "PyCapsule" for Capsule;
}

traced! {
    struct Capsule {}
}

static NAMED: &[(&str, &ClassDef)] = &[
    ("AsyncGeneratorType", &classes::ASYNC_GENERATOR),
    ("BuiltinFunctionType", &classes::BUILTIN_FUNCTION),
    ("BuiltinMethodType", &classes::BUILTIN_FUNCTION),
    ("CapsuleType", &CAPSULE),
    ("CellType", &classes::CELL),
    ("ClassMethodDescriptorType", &classes::CLASS_METHOD_DESCRIPTOR),
    ("CodeType", &classes::CODE),
    ("CoroutineType", &classes::COROUTINE),
    ("EllipsisType", &classes::ELLIPSIS),
    ("FrameType", &classes::FRAME),
    ("FunctionType", &classes::FUNCTION),
    ("GeneratorType", &classes::GENERATOR),
    ("GenericAlias", &generic_alias::GENERIC_ALIAS),
    ("GetSetDescriptorType", &classes::GETSET_DESCRIPTOR),
    ("LambdaType", &classes::FUNCTION),
    ("MappingProxyType", &mapping_proxy::MAPPING_PROXY),
    ("MemberDescriptorType", &classes::MEMBER_DESCRIPTOR),
    ("MethodDescriptorType", &classes::METHOD_DESCRIPTOR),
    ("MethodType", &classes::METHOD),
    ("MethodWrapperType", &classes::METHOD_WRAPPER),
    ("ModuleType", &classes::MODULE),
    ("NoneType", &classes::NONE),
    ("NotImplementedType", &classes::NOT_IMPLEMENTED),
    ("SimpleNamespace", &namespace::SIMPLE_NAMESPACE),
    ("TracebackType", &classes::TRACEBACK),
    ("UnionType", &union::UNION),
    ("WrapperDescriptorType", &classes::WRAPPER_DESCRIPTOR),
];
