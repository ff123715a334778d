//! Running code, errors, capabilities, imports and watchers.

use ophion::{Capability, DictEvent, ErrorKind, Result};

use crate::*;

#[test]
fn objects_are_called_read_written_and_iterated() -> Result<()> {
    Runtime::new()?.attach(|py| {
        let module =
            py.load("tools.py", "def join(*parts, sep='-'): return sep.join(map(str, parts))\nclass Bag: pass")?;
        let join = module.attr("join")?;
        assert_eq!(join.call((1, "b"))?.as_str()?, "1-b");
        assert_eq!(join.call_with(&[1, 2, 3][..], &[("sep", &"+")])?.as_str()?, "1+2+3");

        let bag = module.call_method("Bag", ())?;
        bag.set_attr("items", py.dict()?)?;
        let items = bag.attr("items")?;
        items.set_item("a", 1)?;
        items.set_item("b", [2, 3])?;
        assert!(items.item("b")?.equals([2, 3])? && bag.is_instance(module.attr("Bag")?)?);
        assert_eq!(items.iter()?.map(|key| key?.extract()).collect::<Result<Vec<String>>>()?, ["a", "b"]);
        items.delete_item("a")?;
        bag.delete_attr("items")?;
        assert!(!items.contains("a")? && bag.optional_attr("items")?.is_none());
        Ok(())
    })
}

#[test]
fn handles_survive_collections() -> Result<()> {
    let runtime = Runtime::new()?;
    runtime.attach(|py| {
        let held = (0..1000).map(|number| py.value(format!("text {number}"))).collect::<Result<Vec<_>>>()?;
        let lent = held[7].as_str()?;
        runtime.collect();
        py.run("for i in range(200_000): garbage = f'text {-i}'")?;
        assert_eq!((lent, held[999].clone().as_str()?), ("text 7", "text 999"));
        Ok(())
    })
}

#[test]
fn an_error_is_owned_data_with_a_traceback_and_a_cause() {
    let source = "def inner():\n    {}['k']\ndef outer():\n    try: inner()\n    except KeyError as e: raise ValueError('bad') from e\nouter()";
    let error = Runtime::new().unwrap().attach(|py| py.load("rules.py", source).map(drop)).unwrap_err();
    let error = std::thread::spawn(|| error).join().unwrap();
    assert_eq!((error.kind(), error.to_string().as_str()), (ErrorKind::Exception, "ValueError: bad"));
    let places: Vec<_> = error.traceback().iter().map(|entry| (&*entry.file, entry.line, &*entry.function)).collect();
    assert_eq!(places, [("rules.py", 6, "<module>"), ("rules.py", 5, "outer")]);
    assert_eq!(error.cause().unwrap().to_string(), "KeyError: 'k'");
    assert!(format!("{error:#}").contains("File \"rules.py\", line 2, in inner"));
}

#[test]
fn a_failed_load_leaves_the_module_before_it() -> Result<()> {
    Runtime::new()?.attach(|py| {
        let first = py.load("rules.py", "version = 1")?;
        assert_eq!(py.load("rules.py", "version = (").unwrap_err().type_name(), "SyntaxError");
        assert!(py.import("rules")?.is(&first));
        Ok(())
    })
}

#[test]
fn runtimes_share_nothing() {
    let (one, other) = (plain("import builtins; builtins.mark = 1"), plain(""));
    assert_eq!(failure(&other, "mark").type_name(), "NameError");
    let list = root(&one, "[]");
    let misuse = || other.attach(|py| py.local(&list).map(drop)).unwrap_err().kind();
    assert_eq!(misuse(), ErrorKind::WrongRuntime);
    let mixed = one.attach(|outer| other.attach(|py| py.list()?.call_method("append", (outer.list()?,)).map(drop)));
    assert_eq!(mixed.unwrap_err().kind(), ErrorKind::WrongRuntime);
    drop(one);
    assert_eq!(misuse(), ErrorKind::WrongRuntime);
}

#[test]
fn the_library_needs_no_files() {
    let runtime = plain("import json, re, dataclasses");
    assert_eq!(eval::<String>(&runtime, "json.dumps(re.findall(r'\\d+', 'a1b22'))"), r#"["1", "22"]"#);
}

#[test]
fn capabilities_are_checked_in_the_native_functions() {
    let read_manifest = format!("open({:?}).close()", concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.toml"));
    let runtime = plain("import os, _socket");
    for attempt in [&read_manifest, "os.listdir('.')", "os.chdir('.')", "os.system('true')", "_socket.socket()"] {
        assert_eq!(failure(&runtime, attempt).type_name(), "PermissionError", "{attempt}");
    }
    assert_eq!(eval::<usize>(&runtime, "len(os.environ)"), 0);
    started(Runtime::builder().grant(Capability::Files), &read_manifest);
}

#[test]
fn the_process_is_left_alone() {
    let runtime = plain("import os, signal");
    assert_eq!(failure(&runtime, "raise SystemExit(3)").to_string(), "SystemExit: 3");
    for attempt in ["os._exit(3)", "signal.signal(signal.SIGUSR1, print)"] {
        assert_eq!(failure(&runtime, attempt).type_name(), "PermissionError", "{attempt}");
    }
}

#[test]
fn output_is_captured() {
    let (out, err) = (Log::default(), Log::default());
    let builder = Runtime::builder().stdout(out.sink()).stderr(err.sink());
    let _runtime = started(builder, "import sys; print('é', 1); print('oops', file=sys.stderr)");
    assert_eq!((out.take(), err.take()), ("é 1\n".into(), "oops\n".into()));
}

#[test]
fn imports_find_the_sources_of_the_host() {
    let builder =
        Runtime::builder().source("shop/__init__.py", "from .tax import RATE").source("shop/tax.py", "RATE = 19");
    let runtime = started(builder, "import shop");
    assert_eq!(eval::<u8>(&runtime, "shop.RATE"), 19);
    assert_eq!(failure(&runtime, "import shop.other").type_name(), "ModuleNotFoundError");
}

#[test]
fn watchers_hear_of_changes_until_they_are_dropped() -> Result<()> {
    let (runtime, log) = (plain("prices = {}\nclass Base: pass\nclass Rule(Base): pass"), Log::default());
    let (on_dict, on_type) = (log.sink(), log.sink());
    let watches = runtime.attach(|py| {
        let prices = py.eval("prices")?.watch_dict(move |event| match event {
            DictEvent::Added { key, value } => on_dict(&format!("+{key:?}={value:?} ")),
            DictEvent::Modified { key, value } => on_dict(&format!("{key:?}={value:?} ")),
            DictEvent::Deleted { key } => on_dict(&format!("-{key:?} ")),
            _ => on_dict("cleared "),
        })?;
        Ok((
            prices,
            py.eval("Rule")?.watch_type(move |class| on_type(&class.attr("__name__").unwrap().str().unwrap()))?,
        ))
    })?;
    let changes = "prices[1] = 2; prices[1] = 3; prices[4] = 5; del prices[1]; prices.clear(); Base.rate = 1";
    run(&runtime, changes);
    assert_eq!(log.take(), "+1=2 1=3 +4=5 -1 cleared Base");
    drop(watches);
    run(&runtime, changes);
    assert_eq!(log.take(), "");
    Ok(())
}
