//! `__text_signature__`, from which `inspect` learns the parameters of native code.

use crate::ops::native::prelude::*;

pub fn of_member(member: &Member) -> String {
    let after_receiver = member.parameters.get(1..).unwrap_or_default();
    match member.kind {
        MemberKind::New => "($type, *args, **kwargs)".to_owned(),
        MemberKind::Method => spell(Some("$self"), after_receiver),
        MemberKind::ClassMethod => spell(Some("$type"), after_receiver),
        _ => spell(None, member.parameters),
    }
}

/// That of a native class's `__init__` or `__new__`, whichever names its parameters.
pub fn of_class(t: &Thread, class: Gc<Type>) -> Option<String> {
    if class.base().is_none() {
        return Some("()".to_owned());
    }
    let own = |name| class.dict().get_name(name)?.cast::<Builtin>().filter(|method| method.owner == class.into());
    let mut makers = [name!(t, "__init__"), name!(t, "__new__")].into_iter().filter_map(own);
    makers.find_map(|maker| {
        let parameters = maker.member.parameters.get(1..)?;
        parameters.first().is_none_or(|it| it.mode != ParameterMode::Forward).then(|| spell(None, parameters))
    })
}

fn spell(receiver: Option<&str>, parameters: &[Parameter]) -> String {
    let mut parts: Vec<String> = receiver.into_iter().map(str::to_owned).collect();
    let mut previous = receiver.map(|_| ParameterMode::PositionalOnly);
    for parameter in parameters {
        let (name, mode) = (parameter.name.trim_start_matches("r#"), parameter.mode);
        if previous == Some(ParameterMode::PositionalOnly) && mode != ParameterMode::PositionalOnly {
            parts.push("/".to_owned());
        }
        if mode == ParameterMode::KeywordOnly
            && !matches!(previous, Some(ParameterMode::KeywordOnly | ParameterMode::Rest))
        {
            parts.push("*".to_owned());
        }
        parts.push(match (mode, parameter.default) {
            (ParameterMode::Rest, _) => format!("*{name}"),
            (ParameterMode::Keywords, _) => format!("**{name}"),
            (ParameterMode::Forward, _) => "*args, **kwargs".to_owned(),
            (_, Some(default)) => format!("{name}={}", python_literal(default)),
            (_, None) => name.to_owned(),
        });
        previous = Some(mode);
    }
    if previous == Some(ParameterMode::PositionalOnly) {
        parts.push("/".to_owned());
    }
    format!("({})", parts.join(", "))
}

/// A default, which is Rust source, as Python source.
fn python_literal(source: &str) -> String {
    let mut wrappers = ["Some(", "Clamped(", "SearchBound(", "Value::small(", "Str::new(t, "].into_iter();
    if let Some(inner) = wrappers.find_map(|wrapper| source.strip_prefix(wrapper)?.strip_suffix(')')) {
        return python_literal(inner);
    }
    let literal = match source {
        "None" | "Value::NONE" => "None",
        "true" | "Value::TRUE" => "True",
        "false" | "Value::FALSE" => "False",
        "Text::default()" => "''",
        "i64::MAX" => "sys.maxsize",
        _ if source.starts_with('"') && source.ends_with('"') => return source.replace('"', "'"),
        _ if source.replace('_', "").parse::<f64>().is_ok() => source,
        // As stub files show a default that they do not spell out.
        _ => "...",
    };
    literal.to_owned()
}
