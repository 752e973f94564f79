"""A client of `tilescope dap`, as an editor is one."""

import os
import queue
import subprocess
import sys
from pathlib import Path

import numpy as np
from debugpy.common import messaging

from tests.conftest import BINARY


class Client:
    def __init__(self, home, script, binary=BINARY):
        self.script, self.printed, self.stop = str(script), "", None
        self._events = queue.Queue()
        # Builds are kept from one test run to the next, as they are for a user.
        places = {"XDG_CACHE_HOME": os.environ.get("TILESCOPE_RECORDINGS", str(home)), "XDG_CONFIG_HOME": str(home)}
        environment = {**os.environ, **places, "PYTHONDONTWRITEBYTECODE": "1"}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self._adapter = subprocess.Popen([binary, "dap"], env=environment, **pipes)
        self._channel = messaging.JsonMessageChannel(messaging.JsonIOStream.from_process(self._adapter), self)
        self._channel.start()
        self.ask("initialize", adapterID="tilescope")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.ask("disconnect")
        assert self._adapter.wait(60) == 0

    def event(self, event):
        self._events.put(event)

    def ask(self, command, **arguments):
        return self._channel.request(command, arguments)

    def refusal(self, command, **arguments):
        answer = self._channel.send_request(command, arguments).wait_for_response(raise_if_failed=False)
        assert isinstance(answer, Exception), answer
        return str(answer)

    def line(self, text):
        (found,) = (at for at, line in enumerate(Path(self.script).read_text().split("\n"), 1) if text in line)
        return found

    def break_at(self, *places):
        """Each is a part of a line, or that with a condition."""
        pairs = ((each, "") if isinstance(each, str) else each for each in places)
        wanted = [{"line": self.line(text), "condition": condition} for text, condition in pairs]
        self.ask("setBreakpoints", source={"path": self.script}, breakpoints=wanted)

    def launch(self, *arguments, **options):
        self.ask("configurationDone")
        options = {"on": "simulator", **({} if "module" in options else {"program": self.script}), **options}
        self.ask("launch", args=arguments, pythonPath=sys.executable, **options)
        return self.wait()

    def wait(self):
        """Returns the reason of the next stop, or else the exit code."""
        while (event := self._events.get(timeout=120)).event not in ("stopped", "exited"):
            assert event.event != "terminated", self.printed
            self.printed += event.body["output"] if event.event == "output" else ""
        self.stop = dict(event.body)
        return event.body["reason" if event.event == "stopped" else "exitCode"]

    def wait_for_end(self):
        """Returns all that has been printed."""
        while (event := self._events.get(timeout=120)).event != "terminated":
            self.printed += event.body["output"] if event.event == "output" else ""
        return self.printed

    def move(self, command, **arguments):
        self.ask(command, threadId=self.stop["threadId"], **arguments)
        return self.wait()

    def frames(self):
        assert "threadId" in self.stop, self.printed
        return self.ask("stackTrace", threadId=self.stop["threadId"])["stackFrames"]

    def here(self):
        """The text of the line of the stop."""
        frame = self.frames()[0]
        return Path(frame["source"]["path"]).read_text().split("\n")[frame["line"] - 1].strip()

    def step(self, command="next", **arguments):
        assert self.move(command, **arguments) == "step", (self.stop, self.printed)
        return self.here()

    def say(self, text):
        return self.ask("evaluate", expression=text, context="repl")["result"]

    def threads(self):
        return [each["name"] for each in self.ask("threads")["threads"]]

    def children(self, parent):
        listed = self.ask("variables", variablesReference=parent["variablesReference"])["variables"]
        return {each["name"]: each for each in listed}

    def scope(self, name):
        scopes = self.ask("scopes", frameId=self.frames()[0]["id"])["scopes"]
        return self.children(next(each for each in scopes if each["name"] == name))

    def tile(self, name):
        rows = self.children(self.scope("Tiles")[name])
        listed = (self.children(row).values() for title, row in rows.items() if title.startswith("["))
        return np.array([[float(each["value"]) for each in row] for row in listed])
