"""Run with `python -c`: reads the probe's sources from stdin (a length, then JSON), then serves."""

import sys

# `-c` puts the working folder first on the path, where a stray json.py would shadow the real one.
sys.path[:] = [entry for entry in sys.path if entry]

import importlib
import importlib.abc
import importlib.machinery
import json
import types

PACKAGE = "_tilescope_probe"


class MemoryImporter(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    def __init__(self, sources: "dict[str, str]") -> None:
        self.sources = sources

    def find_spec(
        self, fullname: str, path: object = None, target: object = None
    ) -> "importlib.machinery.ModuleSpec | None":
        root, *parts = fullname.split(".")
        if root == PACKAGE:
            for file in ("/".join([*parts, "__init__.py"]), "/".join(parts) + ".py"):
                if file in self.sources:
                    is_package = file.endswith("__init__.py")
                    return importlib.machinery.ModuleSpec(fullname, self, origin=file, is_package=is_package)
        return None

    def exec_module(self, module: types.ModuleType) -> None:
        assert module.__spec__ is not None
        file = str(module.__spec__.origin)
        exec(compile(self.sources[file], f"<probe>/{file}", "exec"), module.__dict__)


# Unbuffered, so that the requests that follow stay in the pipe for the server.
with open(0, "rb", buffering=0, closefd=False) as pipe:
    size = int(pipe.readline())
    payload = b""
    while len(payload) < size:
        payload += pipe.read(size - len(payload)) or sys.exit(0)
sys.meta_path.insert(0, MemoryImporter(json.loads(payload)))
importlib.import_module(PACKAGE + (".host.main" if sys.argv[1] == "--host" else ".server.main")).main()
