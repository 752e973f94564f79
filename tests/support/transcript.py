"""Stands in for cuda-gdb: transcript.py FILE [DEBUGGER] ARGUMENTS

With a debugger, it passes all through and records it in the file. Without, it answers from the file.

A line that starts with `>` is a command, and one with `+` is a report of the launcher's. The rest is what cuda-gdb
printed. Each command gets the next answer that was recorded for the same words, so a session may ask in another order,
or for less. The commands that run the program get theirs in the recorded order.
"""

import collections
import json
import os
import re
import shlex
import subprocess
import sys
import threading
from pathlib import Path

#: What differs from one machine to the next.
PLACES = {
    str(Path(__file__).resolve().parents[2]): "/home/user/tilescope",
    os.environ["XDG_CACHE_HOME"]: "/home/user/.cache",
}
NOISE = re.compile(
    r'\(gdb\)|=(library|thread-(created|exited|selected)|breakpoint|cmd)|~"(\[|warning|\\n")|\*running,thread-id="\d'
)
SET_UP = re.compile(r'-inferior-tty|-file-exec|-interpreter-exec console "(set args|source)')


def reports_named_in(command):
    """The launcher's folder, if this command gives the program its arguments."""
    if command.startswith('-interpreter-exec console "set args'):
        return Path(shlex.split(json.loads(command.split(" ", 2)[2]))[3]).parent
    return None


def commands():
    for line in sys.stdin:
        yield re.fullmatch(r"(\d*)(.*)\n", line).groups()


def record(file, debugger):
    gdb = subprocess.Popen(
        debugger, stdin=-1, stdout=-1, stderr=subprocess.STDOUT, text=True, errors="replace", bufsize=1
    )
    folders = []
    lock = threading.Lock()

    def keep(line):
        for here, anywhere in PLACES.items():
            line = line.replace(here, anywhere)
        with lock, file.open("a") as log:
            log.write(line)

    def forward():
        for token, command in commands():
            folders.extend(filter(None, [reports_named_in(command)]))
            keep(f"> {match[0] if (match := SET_UP.match(command)) else command}\n")
            gdb.stdin.write(f"{token}{command}\n")

    file.write_text("")
    threading.Thread(target=forward, daemon=True).start()
    for line in gdb.stdout:
        for report in folders[0].glob("*.json") if line.startswith("*stopped") and "SIGWINCH" in line else ():
            keep(f"+ {json.dumps(json.loads(report.read_text()), separators=(',', ':'))}\n")
        if not NOISE.match(line):
            keep(line.lstrip("0123456789"))
        print(line, end="", flush=True)


def key_of(command):
    command = command.lstrip("0123456789")
    if match := SET_UP.match(command):
        return match[0]
    if command.startswith("-exec-") and command != "-exec-interrupt":
        return "-exec"
    return "-stack-list-frames" if command in ("-stack-list-frames", "-stack-list-frames 0 9999") else command


def answers_in(text):
    """The lines that each command brought, by its key. Events belong to the command that last set the program going."""
    answers = collections.defaultdict(collections.deque)
    waiting = collections.deque()
    moving = []
    for line in text.splitlines():
        bare = line.lstrip("0123456789")
        if line.startswith("> "):
            key = key_of(line[2:])
            answers[key].append([])
            waiting.append(answers[key][-1])
            moving = waiting[-1] if key.startswith("-exec") else moving
        elif bare.startswith("^") and waiting:
            waiting.popleft().append(bare)
        elif bare.startswith(("~", "&")) and waiting:
            waiting[0].append(bare)
        elif bare.startswith(("*", "+ ")):  # and not the numbers of processes, which the session would kill
            moving.append(bare)
    return answers


def replay(file):
    text = file.read_text()
    for here, anywhere in PLACES.items():
        text = text.replace(anywhere, here)
    answers = answers_in(text)
    reports = None
    for token, command in commands():
        reports = reports_named_in(command) or reports
        left = answers[key_of(command)]
        unknown = '^error,msg="It is not in the transcript"' if command.startswith(("-exec", "-data")) else "^done"
        for line in left.popleft() if left else [unknown]:
            if line.startswith("+ "):
                (reports / f"{token}.json").write_text(line[2:])
            else:
                print(token + line if line.startswith("^") else line, flush=True)


if sys.argv[2].startswith("-"):
    replay(Path(sys.argv[1]))
else:
    record(Path(sys.argv[1]), sys.argv[2:])
