"""Serves the library that is embedded in the binary, as if it were the folder sys._stdlib_dir."""

# The stubs describe CPython's _imp, and only the public half of importlib.
# mypy: disable-error-code="arg-type, assignment, attr-defined, method-assign"

import _frozen_importlib as bootstrap
import _frozen_importlib_external as external
import _imp
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from types import CodeType, ModuleType

ROOT: str = sys._stdlib_dir


def dotted_name(path: str) -> str | None:
    """The module that a path stands for: empty for the library itself, and None for a path outside it."""
    if path != ROOT and not path.startswith(ROOT + "/"):
        return None
    return path[len(ROOT) :].removesuffix(".py").removesuffix("/__init__").strip("/").replace("/", ".")


class LibraryLoader(external._LoaderBasics):
    """Loads one embedded module."""

    def __init__(self, name: str, path: str) -> None:
        self.name = name
        self.path = path

    def get_filename(self, fullname: str | None = None) -> str:
        return self.path

    def get_code(self, fullname: str) -> CodeType:
        if sys.flags.optimize:
            return compile(self.get_source(fullname), self.path, "exec", dont_inherit=True)
        return _imp.library_code(dotted_name(self.path), self.path)

    def get_source(self, fullname: str) -> str:
        return _imp.library_source(dotted_name(self.path))

    def get_data(self, path: str) -> bytes:
        name = dotted_name(path)
        if not path.endswith(".py") or not name or _imp.library_is_package(name) is None:
            raise FileNotFoundError(f"the embedded library has no file {path!r}")
        return _imp.library_source(name).encode()


class LibraryFinder:
    """The path hook for the library and its packages, and the finder for one of them."""

    def __init__(self, path: str) -> None:
        package = dotted_name(path)
        if package is None:
            raise ImportError("not in the embedded library", path=path)
        self.path = path
        self.prefix = package and package + "."

    def find_spec(self, fullname: str, target: ModuleType | None = None) -> bootstrap.ModuleSpec | None:
        tail = fullname.rpartition(".")[2]
        is_package = _imp.library_is_package(self.prefix + tail)
        if is_package is None:
            return None
        stem = f"{self.path}/{tail}"
        origin = f"{stem}/__init__.py" if is_package else f"{stem}.py"
        spec = bootstrap.ModuleSpec(fullname, LibraryLoader(fullname, origin), origin=origin)
        spec.has_location = True
        if is_package:
            spec.submodule_search_locations = [stem]
        return spec

    def iter_modules(self, prefix: str = "") -> Iterator[tuple[str, bool]]:
        for name in _imp.library_names():
            tail = name.removeprefix(self.prefix)
            if name.startswith(self.prefix) and "." not in tail:
                yield prefix + tail, _imp.library_is_package(name)


class HostLoader(external._LoaderBasics):
    """Finds the modules whose source the embedding program supplies, and loads one of them."""

    def __init__(self, path: str, source: str) -> None:
        self.path = path
        self.source = source

    @classmethod
    def find_spec(cls, fullname: str, path: object = None, target: object = None) -> bootstrap.ModuleSpec | None:
        stem = fullname.replace(".", "/")
        for origin, is_package in (f"{stem}/__init__.py", True), (f"{stem}.py", False):
            if (source := _imp.host_source(origin)) is not None:
                return bootstrap.ModuleSpec(fullname, cls(origin, source), origin=origin, is_package=is_package)
        return None

    def get_code(self, fullname: str) -> CodeType:
        return compile(self.source, self.path, "exec", dont_inherit=True)

    def get_source(self, fullname: str) -> str:
        return self.source


def find_in_archive(path: str) -> object:
    """The path hook for zip archives. It imports zipimport only for a path that is, or leads through, a file."""
    try:
        external._path_stat(path)
    except NotADirectoryError:
        pass
    except (OSError, ValueError):
        raise ImportError("not a zip archive", path=path) from None
    # Searching sys.path for it would come back here.
    zipimport = sys.modules.get("zipimport") or bootstrap._load(LibraryFinder(ROOT).find_spec("zipimport"))
    return zipimport.zipimporter(path)


def compile_source(loader: external.SourceLoader, fullname: str) -> CodeType:
    """SourceLoader.get_code, without the .pyc files."""
    path = loader.get_filename(fullname)
    return loader.source_to_code(loader.get_data(path), path)


def no_cached_file(filename: str) -> None:
    """A module's __cached__."""


def install(may_read_files: bool) -> None:
    bootstrap._setup(sys, _imp)
    bootstrap._bootstrap_external = external
    external._set_bootstrap_module(bootstrap)
    external.SourceLoader.get_code = compile_source
    external._get_cached = no_cached_file

    sys.meta_path[:] = [bootstrap.BuiltinImporter, bootstrap.FrozenImporter, external.PathFinder]
    if _imp.has_host_sources:
        sys.meta_path.insert(-1, HostLoader)
    sys.path_hooks[:] = [LibraryFinder]
    if may_read_files:
        sources = external.SourceFileLoader, external.SOURCE_SUFFIXES
        extensions = external.ExtensionFileLoader, external.EXTENSION_SUFFIXES
        # Sources come first, since some packages ship an extension beside the module that it speeds up.
        sys.path_hooks.append(external.FileFinder.path_hook(sources, extensions))
        sys.path_hooks.append(find_in_archive)

    for module in bootstrap, external, sys.modules["marshal"], sys.modules[__name__]:
        spec = bootstrap.ModuleSpec(module.__name__, bootstrap.FrozenImporter, origin="frozen")
        bootstrap._init_module_attrs(spec, module)
    main = sys.modules.get("__main__")
    if main is not None and main.__loader__ is None:
        path = getattr(main, "__file__", "<stdin>")
        is_file = path != "<stdin>"
        main.__loader__ = external.SourceFileLoader("__main__", path) if is_file else bootstrap.BuiltinImporter
