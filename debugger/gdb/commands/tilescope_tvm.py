"""gdb commands for TVM objects: tvm_dump, tvm_type, tvm_attr and tvm_fields. `source` this file."""


def _load_tilescope_tvm_commands() -> None:
    # gdb runs every script in one namespace and with one sys.path, so leave nothing in either.
    import importlib
    import importlib.util
    import os
    import sys

    name = "tilescope_tvm_commands"
    for loaded in [module for module in sys.modules if module.partition(".")[0] == name]:
        del sys.modules[loaded]
    folder = os.path.dirname(os.path.realpath(os.path.expanduser(__file__)))
    spec = importlib.util.spec_from_file_location(name, os.path.join(folder, name, "__init__.py"))
    assert spec is not None
    sys.modules[name] = importlib.util.module_from_spec(spec)
    importlib.import_module(name + ".commands").register()


_load_tilescope_tvm_commands()
del _load_tilescope_tvm_commands
