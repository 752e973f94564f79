"""Records what Nsight Compute counts for the kernels of tests/data/profile, and for patterns.py.

    tilescope run --target H100 record_counters.py pack FOLDER     needs the compilers
    python record_counters.py measure FOLDER                       needs a Hopper GPU and ncu
    python record_counters.py join FOLDER counters.json            needs neither

The GPU runs the very PTX that the simulator ran, on the same bytes, whichever compilers its own machine has.
"""

import contextlib
import csv
import ctypes
import gzip
import json
import os
import pickle
import re
import runpy
import subprocess
import sys
from ctypes import byref, c_size_t, c_uint64, c_void_p
from pathlib import Path

DATA = Path(__file__).resolve().parents[1] / "data"
SCRIPTS = ("kernels/profiled_banks.py", "profile/tilelang_kernels.py", "profile/triton_kernels.py")
PROGRAM = "profile/cuda_kernels.cu"
COUNTERS = {
    "wavefronts": "L1 Wavefronts Shared",
    "ideal_wavefronts": "L1 Wavefronts Shared Ideal",
    "sectors": "L2 Theoretical Sectors Global",
    "ideal_sectors": "L2 Theoretical Sectors Global Ideal",
}
_MOST_DYNAMIC_SHARED = 8


def _assembled(ptx, symbol, folder):
    """The cubin, and for each of the kernel's instructions its line of the PTX."""
    from _tilescope_probe.dialects.cuda import pipeline
    from _tilescope_probe.toolchain import cuda_tools
    from triton.backends.nvidia.compiler import get_ptxas

    tools = pipeline.toolkit()
    ptxas = tools.find("ptxas") if "NVIDIA NVVM Compiler" in ptx else get_ptxas(90).path
    # Without a line table of its own, ptxas makes none for the PTX.
    ptx = ptx if ".loc" in ptx else ptx.replace("ld.param", ".loc 1 1 0 ld.param", 1) + '.file 1 "none"\n'
    (folder / "k.ptx").write_text(ptx)
    cuda_tools.run([ptxas, "-arch=sm_90a", "-lineinfo", "k.ptx", "-o", "k.cubin"], folder)
    sass = cuda_tools.run([tools.find("nvdisasm"), "-c", "-gp", "k.cubin"], folder)
    lines, line = [], 0
    for text in sass.partition(f"\n.text.{symbol}:")[2].partition("\n//---")[0].split("\n"):
        if origin := re.search(r'//## File ".*", line (\d+)', text):
            line = int(origin[1])
        elif re.match(r"\s*/\*[0-9a-f]{4,}\*/", text):
            lines.append(line)
    return {"ptx": ptx, "cubin": (folder / "k.cubin").read_bytes(), "ptx_lines": lines}


def pack(folder):
    import patterns
    from _tilescope_probe.dialects.cuda import simulation
    from _tilescope_probe.simulation.simulator import Simulator

    launches, simulators, launch = [], [], Simulator.launch

    def recorded(simulator, program, call):
        ptx = program.module.ptx
        launches.append(
            {
                "file": os.path.relpath(program.place[0][0], DATA),
                "symbol": program.symbol,
                "shape": (*call.grid, *call.block, call.shared),
                "arguments": call.arguments,
                "memory": {
                    each.buffer.storage: ctypes.string_at(each.buffer.storage, each.buffer.storage_bytes)
                    for each in call.tensors
                    if each.buffer.parameter >= 0
                },
                "places": [(program.place_of(at) or [("", 0)])[-1][1] for at in range(ptx.count("\n") + 1)],
                **_assembled(ptx, program.symbol, folder),
            }
        )
        simulators.append(simulator)
        launch(simulator, program, call)

    Simulator.launch = recorded
    for script in SCRIPTS:
        runpy.run_path(str(DATA / script), run_name="__main__")
    with contextlib.suppress(SystemExit):
        simulation.run(simulators[0], str(DATA / PROGRAM), [], [])
    for case in patterns.CASES:
        memory = {1 << 40: case.given.tobytes(), 2 << 40: case.result.tobytes()}
        launches.append(
            {
                "pattern": case.name,
                "symbol": "k",
                "shape": (1, 1, 1, 32, 1, 1, 0),
                "arguments": [*(start.to_bytes(8, "little") for start in memory), bytes(128)],
                "memory": memory,
                "lines": patterns.lines_of(case),
                **_assembled(case.ptx, "k", folder),
            }
        )
    (folder / "launches").write_bytes(gzip.compress(pickle.dumps(launches), 6))


def _launches(folder):
    return pickle.loads(gzip.decompress((folder / "launches").read_bytes()))


def replay(folder):
    driver, context, name = ctypes.CDLL("libcuda.so.1"), c_void_p(), ctypes.create_string_buffer(100)

    def call(function, *arguments):
        if status := getattr(driver, function)(*arguments):
            raise RuntimeError(f"{function} gave {status}")

    call("cuInit", 0)
    call("cuDevicePrimaryCtxRetain", byref(context), 0)
    call("cuCtxSetCurrent", context)
    call("cuDeviceGetName", name, 100, 0)
    (folder / "gpu").write_bytes(name.value)
    for launch in _launches(folder):
        module, function, there, arguments = c_void_p(), c_void_p(), c_uint64(), list(launch["arguments"])
        call("cuModuleLoadData", byref(module), launch["cubin"])
        call("cuModuleGetFunction", byref(function), module, launch["symbol"].encode())
        call("cuFuncSetAttribute", function, _MOST_DYNAMIC_SHARED, launch["shape"][-1])
        for start, contents in launch["memory"].items():
            call("cuMemAlloc_v2", byref(there), c_size_t(len(contents)))
            call("cuMemcpyHtoD_v2", there, contents, c_size_t(len(contents)))
            for index, argument in enumerate(launch["arguments"]):
                if 0 <= (offset := int.from_bytes(argument, "little") - start) < len(contents):
                    arguments[index] = (there.value + offset).to_bytes(8, "little")
        call("cuLaunchKernel", function, *launch["shape"], None, (ctypes.c_char_p * len(arguments))(*arguments), None)
        call("cuCtxSynchronize")


def measure(folder):
    report = str(folder / "report.ncu-rep")
    counting = ["--section", "SourceCounters", "--metrics", "gpu__time_duration.sum", "--clock-control", "none"]
    subprocess.run(["ncu", *counting, "-f", "-o", report, sys.executable, __file__, "replay", folder], check=True)
    for page, options in (("source", ["--print-source", "sass"]), ("raw", [])):
        printing = ["ncu", "-i", report, "--csv", "--print-units", "base", "--page", page, *options]
        (folder / f"{page}.csv").write_bytes(subprocess.run(printing, check=True, stdout=subprocess.PIPE).stdout)


def instructions_of(folder):
    """For each launch, a row for each instruction."""
    tables = []
    for row in csv.reader((folder / "source.csv").read_text().splitlines()):
        if row[0] == "Address":
            tables.append([])
            names = row
        elif row[0] != "Kernel Name":
            tables[-1].append(dict(zip(names, row)))
    return tables


def join(folder, path):
    kernels, forms, tables = [], {}, instructions_of(folder)
    totals = list(csv.DictReader((folder / "raw.csv").read_text().splitlines()))[1:]
    for launch, rows, total in zip(_launches(folder), tables, totals, strict=True):
        sums, worst = {}, {}
        for line, row in zip(launch["ptx_lines"], rows, strict=True):
            counts = [int(row.get(column, 0)) for column in COUNTERS.values()]
            place = line if "pattern" in launch else launch["places"][line]
            sums[place] = [sum(pair) for pair in zip(counts, sums.get(place, [0] * len(counts)))]
            ratios = [needed / ideal if ideal else 0 for needed, ideal in (counts[:2], counts[2:])]
            worst[place] = [max(pair) for pair in zip(ratios, worst.get(place, ratios))]
        if "pattern" in launch:
            forms[launch["pattern"]] = [sums[line] for line in launch["lines"]]
        else:
            lines = {line: counts + worst[line] for line, counts in sorted(sums.items()) if any(counts)}
            time = int(float(total["gpu__time_duration.sum"].replace(",", "")))
            kernels.append({"file": launch["file"], "symbol": launch["symbol"], "nanoseconds": time, "lines": lines})
    # A kernel's line also has the highest of its instructions' ratios to their ideal.
    names = [*COUNTERS, "worst_wavefronts", "worst_sectors"]
    whole = {"gpu": (folder / "gpu").read_text(), "counters": names, "kernels": kernels, "patterns": forms}
    text = json.dumps(whole, separators=(",", ":"))
    Path(path).write_text(re.sub(r'(\{"file"|"patterns"|"[a-z.]+(?: [^"]*)?":\[\[)', r"\n\1", text) + "\n")


if __name__ == "__main__":
    Path(sys.argv[2]).mkdir(exist_ok=True)
    {each.__name__: each for each in (pack, replay, measure, join)}[sys.argv[1]](Path(sys.argv[2]), *sys.argv[3:])
