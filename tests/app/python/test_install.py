"""The .deb, which holds what `cmake --install` installs, unpacked outside the checkout."""

import json
import os
import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]


def test_the_package_runs_from_its_own_files(tmp_path):
    def run(*command):
        environment = {**os.environ, **{f"XDG_{kind}_HOME": str(tmp_path) for kind in ("CONFIG", "DATA", "CACHE")}}
        environment["QT_QPA_PLATFORM"] = "offscreen"
        return subprocess.run(command, cwd=tmp_path, env=environment, check=True, capture_output=True, text=True).stdout

    run("cpack", "--config", ROOT / "build/CPackConfig.cmake")
    (package,) = tmp_path.glob("*.deb")
    assert "libqscintilla2-qt6" in run("dpkg-deb", "--field", package, "Depends")
    run("dpkg-deb", "--extract", package, "unpacked")
    prefix = tmp_path / "unpacked/usr"
    assert "Exec=tilescope-gui" in (prefix / "share/applications/tilescope.desktop").read_text()
    run("desktop-file-validate", prefix / "share/applications/tilescope.desktop")
    run("appstreamcli", "validate", "--no-net", *(prefix / "share/metainfo").iterdir())
    assert "MIT" in (prefix / "share/doc/tilescope/licenses/tree-sitter.txt").read_text()
    assert str(ROOT) not in run("ldd", prefix / "bin/tilescope-gui")
    assert "Qt6Gui" not in run("ldd", prefix / "bin/tilescope")

    shutil.copy(prefix / "share/doc/tilescope/examples/gemm.py", tmp_path)
    assert json.loads(run(prefix / "bin/tilescope", "inspect", "gemm.py", "--static", "--json"))["hints"]
    run(prefix / "bin/tilescope", "gemm.py", "--static", "--screenshot", "window.png")
    assert (tmp_path / "window.png").read_bytes().startswith(b"\x89PNG")
