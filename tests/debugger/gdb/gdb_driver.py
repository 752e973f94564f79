"""A real gdb, driven over MI as Tilescope drives it."""

import codecs
import json
import os
import queue
import shlex
import subprocess
import threading
from pathlib import Path

ROOT = Path(__file__).parents[3]
PROGRAMS = ROOT / "tests/data/programs"
SCRIPT = ROOT / "debugger/gdb/commands/tilescope_tvm.py"
GDB = os.environ.get("TILESCOPE_TEST_GDB", ROOT / ".venv/tools/bin/gdb")


class GdbError(Exception):
    pass


def unquote(text):
    return codecs.escape_decode(text[1:-1].encode())[0].decode()


class Gdb:
    def __init__(self, folder, program, **environment):
        self.output_file = folder / "output.txt"
        self.process = subprocess.Popen(
            [GDB, "-nx", "-q", "--interpreter=mi3", str(program)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            env={**os.environ, "LC_ALL": "C.UTF-8", "PYTHONDONTWRITEBYTECODE": "1", **environment},
        )
        self.lines = queue.Queue()
        #: Everything that gdb wrote in answer to the last command.
        self.records = []
        threading.Thread(target=self._pump, daemon=True).start()
        self.mi("-gdb-set mi-async on")
        for command in ("set auto-solib-add off", "set debuginfod enabled off", f"source {SCRIPT}"):
            self(command)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def _pump(self):
        for line in self.process.stdout:
            self.lines.put(line.rstrip("\n"))

    def _until(self, prefix):
        while True:
            self.records.append(self.lines.get(timeout=120))
            if self.records[-1].startswith(prefix):
                return self.records[-1]

    def mi(self, command):
        self.records = []
        self.process.stdin.write(f"1{command}\n")
        self.process.stdin.flush()
        result = self._until("1^")
        if result.startswith("1^error,msg="):
            raise GdbError(unquote(result.removeprefix("1^error,msg=")))
        return result

    def __call__(self, command):
        """What a console command prints."""
        self.mi(f"-interpreter-exec console {json.dumps(command, ensure_ascii=False)}")
        return "".join(unquote(record[1:]) for record in self.records if record.startswith("~")).rstrip("\n")

    def error(self, command):
        """The message of a command that must fail."""
        try:
            printed = self(command)
        except GdbError as error:
            return str(error)
        raise AssertionError(f"{command} printed {printed}")

    def made_a_call(self):
        """Whether the last command ran code in the program. gdb reports only the lock that is taken for it."""
        return any('param="scheduler-locking"' in record for record in self.records)

    def tree(self, path):
        (line,) = self(f"tvm_json {path}").splitlines()
        return json.loads(line)

    def completions(self, line):
        return self(f"complete {line}").splitlines()

    def start(self, *arguments):
        self(f"set args {shlex.join(map(str, arguments))} > {shlex.quote(str(self.output_file))} 2>&1")
        return self.resume("-exec-run")

    def resume(self, command="-exec-continue"):
        self.mi(command)
        return self._until("*stopped")

    def finish(self):
        """Runs to a clean exit, and returns what the program printed."""
        self("delete")
        assert 'reason="exited-normally"' in self.resume()
        return self.output_file.read_text()


def build(folder, source, *flags):
    program = folder / Path(source).stem
    subprocess.run(["g++", "-std=c++17", PROGRAMS / source, "-o", program, *flags], check=True)
    return program
