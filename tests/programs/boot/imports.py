import importlib
import inspect
import pkgutil
import sys
import threading
import types

print([finder.__name__ for finder in sys.meta_path], __spec__, type(__loader__).__name__)
print(sys.__spec__.origin, __import__("json.decoder").__name__, __import__("json.decoder", fromlist=["x"]).__name__)

import json

print(json.__file__.endswith("json/__init__.py"), json.__path__ == [json.__file__.rpartition("/")[0]])
print(inspect.getsource(json.loads).split("(")[0], importlib.reload(json) is json)
print(sorted(module.name for module in pkgutil.iter_modules(json.__path__))[:3])

package = {"__package__": "json.inner"}
print(__import__("decoder", package, None, ["x"], 2).__name__, __import__("", package, None, ["x"], 2).__name__)
sys.modules["blocked"] = None
for arguments in [("",), (1,), ("blocked",), ("json.absent",), ("x", package, None, (), 3), ("x", {}, None, (), -1)]:
    try:
        __import__(*arguments)
    except Exception as error:
        print(type(error).__name__, error, error.__traceback__.tb_next)


class SlowFinder:
    started, may_finish = threading.Event(), threading.Event()

    def find_spec(self, name, path, target=None):
        return importlib.machinery.ModuleSpec(name, self) if name == "slow" else None

    def create_module(self, spec):
        return types.ModuleType(spec.name)

    def exec_module(self, module):
        self.started.set()
        self.may_finish.wait()
        module.is_whole = True


sys.meta_path.append(SlowFinder())
threading.Thread(target=__import__, args=["slow"]).start()
SlowFinder.started.wait()
threading.Timer(0.01, SlowFinder.may_finish.set).start()
import slow

print(slow.is_whole)
