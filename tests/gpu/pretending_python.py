"""Stands for Python on a machine with a GPU. The driver is imitated over the simulator, at 10 µs an instruction."""

import ctypes
import dataclasses
import importlib
import itertools
import json
import mmap
import os
import sys
import tempfile
from pathlib import Path

GPU = {
    "name": "NVIDIA H100 80GB HBM3",
    "gcnArchName": "",
    "major": 9,
    "minor": 0,
    "warp_size": 32,
    "total_memory": 80 << 30,
    "multi_processor_count": 132,
    "max_threads_per_block": 1024,
    "max_threads_per_multi_processor": 2048,
    "regs_per_multiprocessor": 65536,
    "shared_memory_per_block": 49152,
    "shared_memory_per_block_optin": 232448,
    "shared_memory_per_multiprocessor": 233472,
}


def put(pointer, value):
    pointer._obj.value = value


class Driver:
    """What it does not define succeeds, and does nothing."""

    def __init__(self, engine, simulator_class):
        self.engine, self.clock, self.captured = engine, 0, None
        self.things, self.numbers, self.memory = {}, itertools.count(1), {}
        self.launch = simulator_class.launch
        simulator_class.launch = lambda simulator, program, call: self.run([simulator, program, call])

    def function(self, name):
        def call(*arguments):
            given = (each.value if isinstance(each, ctypes.c_uint64) else each for each in arguments)
            return getattr(self, name, lambda *_: 0)(*given) or 0

        return call

    def keep(self, thing):
        number = next(self.numbers)
        self.things[number] = thing
        return number

    def run(self, node):
        if self.captured is not None:
            return self.captured.append(node)
        simulator, program, call = node
        # No pointer carries its buffer, so addresses are as plain as a GPU's.
        buffers = [
            self.engine.Buffer(each.buffer.storage, each.buffer.storage_bytes, 0, -1, 1) for each in call.tensors
        ]
        buffers += [self.engine.Buffer(start, len(region), 0, -1, 1) for start, region in self.memory.items()]
        launch = self.engine.Launch(program.symbol, simulator._shape_of(program, call), call.arguments, buffers)
        launch.shape.workers = 1
        launch.groups.extend([0] * (program.module.ptx.count("\n") + 2))
        outcome = program.module.run(launch)
        assert outcome.counts, (outcome.reason, program.module.ptx.split("\n")[outcome.line - 1])
        self.clock += outcome.counts.groups[0].instructions
        return None

    def cuCtxGetCurrent(self, context):
        put(context, 1)

    def cuDeviceGetName(self, name, *_):
        name.value = GPU["name"].encode()

    def cuDeviceGetAttribute(self, value, key, _):
        put(value, {75: GPU["major"], 76: GPU["minor"]}.get(key, 0))

    def cuMemAlloc_v2(self, address, size):
        region = mmap.mmap(-1, size, mmap.MAP_PRIVATE)
        put(address, ctypes.addressof(ctypes.c_char.from_buffer(region)))
        self.memory[address._obj.value] = region

    def cuMemFree_v2(self, address):
        del self.memory[address]

    def cuMemcpy(self, to, source, size, *_):
        ctypes.memmove(to, source, size)

    cuMemcpyAsync = cuMemcpy

    def cuMemsetD8Async(self, address, value, size, _):
        ctypes.memset(address, value, size)

    def cuEventCreate(self, event, _):
        put(event, self.keep(None))

    def cuEventRecord(self, event, _):
        self.things[event] = self.clock

    def cuEventQuery(self, _):
        return 600

    def cuEventElapsedTime(self, time, start, end):
        put(time, (self.things[end] - self.things[start]) / 100)

    def cuStreamBeginCapture_v2(self, *_):
        self.captured = []

    def cuStreamEndCapture(self, _, graph):
        put(graph, self.keep([self.keep(node) for node in self.captured]))
        self.captured = None

    def cuGraphGetNodes(self, graph, nodes, count):
        put(count, len(self.things[graph]))
        if nodes:
            nodes[:] = self.things[graph]

    def cuGraphKernelNodeGetParams_v2(self, node, parameters):
        _, program, call = self.things[node]
        found = parameters._obj
        found.function, found.grid, found.block = self.keep(program), call.grid, call.block

    def cuFuncGetName(self, name, function):
        put(name, self.things[function].symbol.encode())

    def cuModuleLoadData(self, module, text):
        put(module, self.keep(text))

    def cuModuleGetFunction(self, function, module, _):
        put(function, module)

    def cuGraphKernelNodeSetParams_v2(self, node, parameters):
        simulator, program, _ = self.things[node]
        module = simulator.load(self.things[parameters._obj.function].decode())
        self.things[node][1] = dataclasses.replace(program, module=module)

    def cuGraphInstantiateWithFlags(self, runnable, graph, _):
        put(runnable, graph)

    def cuGraphLaunch(self, graph, _):
        for node in self.things[graph]:
            self.run(self.things[node])


def main():
    launcher, settings = Path(sys.argv[1]), json.loads(Path(sys.argv[2]).read_text())
    builds = Path(os.environ["XDG_CACHE_HOME"], "pretended")
    builds.mkdir(exist_ok=True)
    settings["simulation"] = {
        **dict.fromkeys(("debugger", "profile", "counts", "seed")),
        "target": {"kind": "cuda", "arch": "sm_90a"},
        "gpu": GPU,
        "blocks": [],
        "cache": str(builds),
        "library": os.environ["TILESCOPE_SIMULATOR"],
        "events": tempfile.mkstemp(dir=settings["reports"])[1],
    }
    Path(sys.argv[2]).write_text(json.dumps(settings))
    sys.argv, sys.path[0], sys.executable = sys.argv[1:], str(launcher.parent), os.environ["PRETENDING_PYTHON"]

    def module(name):
        return importlib.import_module(f"_tilescope_probe.{name}")

    pretended = Driver(module("simulation.engine"), module("simulation.simulator").Simulator)
    module("gpu.driver")._function = pretended.function
    module("gpu.driver").is_present = lambda: True
    module("gpu.tools").find = lambda _: None
    code = module("gpu.launch").Code
    initialise = code.__init__

    def keeping_text(self, *args, **kwargs):
        """ptxas must take it, and the simulator runs the text."""
        initialise(self, *args, **kwargs)
        assemble = self.assemble
        self.assemble = lambda ptx: assemble(ptx) and ptx.encode()

    code.__init__ = keeping_text
    module("launcher.main").main()


main()
