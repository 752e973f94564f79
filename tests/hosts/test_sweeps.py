"""Several hosts share a sweep."""

import json
import time

from tests.hosts.conftest import Far
from tests.sweep.sweeping import DATA


def test_hosts_share_the_work_and_one_that_dies_loses_none(far):
    near = Far(far.user.home / "near", far.user, "unused")
    far.suit_compilers()
    both = (far.project / "tilescope.toml").read_text()
    far.define(near.plain_prefix(), near.python, "near")
    far.write("tilescope.toml", both + (far.project / "tilescope.toml").read_text())
    script = far.write("fill.cu", (DATA / "fill.cu").read_text())
    words = "sweep", script, "--json", "--target", "sm_80", "--on", "far,near"
    stored = far.user.home / "cache/tilescope/compiles"

    process = far.user.start(*words, "--no-run", "--over", "THREADS=1..16")
    while process.poll() is None and not (len(list(stored.glob("*"))) > 2 and "nvcc" in " ".join(near.commands())):
        time.sleep(0.01)
    for pid in near.processes():
        near.kill(pid)
    output, errors = process.communicate(timeout=240)
    assert (process.returncode, "The sweep goes on without near" in errors) == (0, True), errors
    found = json.loads(output)["variants"]
    assert [each["launches"][0]["shared_bytes"] for each in found] == list(range(4, 68, 4))

    # Each is found in the cache, whichever host it falls to now.
    count = len(list(stored.glob("*")))
    assert json.loads(far.user.run(*words, "--no-run", "--over", "THREADS=1..16").stdout)["variants"] == found
    assert len(list(stored.glob("*"))) == count

    simulated = json.loads(far.user.run(*words, "--over", "THREADS=8,16,7").stdout)["variants"]
    assert [each["result"] for each in simulated] == ["right", "right", "wrong"]
    assert all(list(each.home.glob("cache/tilescope-host/*/files/**/launch.py")) for each in (far, near))
