"""Runs `tonemood-app` as a program of its own."""

import ast
import csv
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import tonemood
import tonemood_desktop
from support.audio import save, silence
from tonemood.audio.files import read_mono


@pytest.fixture
def display():
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("needs xvfb and xdotool")
    # By default the server resets when its last client leaves, and refuses whoever connects just then.
    command = ["Xvfb", "-noreset", "-displayfd", "1", "-screen", "0", "1400x900x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        yield {"DISPLAY": f":{server.stdout.readline().strip()}", "QT_QPA_PLATFORM": "xcb"}
        server.terminate()


@pytest.fixture(params=["the sample", "real speech"])
def two_sentences(request, speech):
    if request.param == "the sample":
        return np.concatenate([speech[88_000:112_000], silence(0.8)] * 2)
    folder = request.getfixturevalue("data") / "cremad"
    return np.concatenate([read_mono(folder / f"1001_{name}.opus") for name in ("IEO_ANG_HI", "IEO_HAP_HI")])


def test_from_the_space_bar_to_a_csv_in_a_real_window(qtbot, display, microphone, two_sentences, tmp_path):
    env = microphone.env | display | {"XDG_CONFIG_HOME": str(tmp_path)}

    def press(title, *steps):
        find = ["search", "--sync", "--onlyvisible", "--name", title, "windowfocus", "--sync", "sleep", "0.3"]
        for command in (find, *steps):
            subprocess.run(["xdotool", *command], env=env, check=True, timeout=60)

    with subprocess.Popen(
        [sys.executable, "-m", "tonemood_desktop"], env=env, cwd=tmp_path, stderr=subprocess.PIPE, text=True
    ) as app:
        try:
            press("^tonemood$", ["key", "space"])
            press("^Microphone on", ["sleep", "0.5"])
            microphone.say(save(tmp_path / "speech.wav", np.concatenate([two_sentences, silence(0.3)])))
            press("^Microphone on", ["key", "space"])
            press("^tonemood$", ["key", "ctrl+e"])
            press("^Save as CSV", ["key", "Return"])
            qtbot.waitUntil(lambda: any(tmp_path.glob("Microphone*.csv")), timeout=30_000)
            press("^tonemood$", ["key", "space"])
            press("^Microphone on", ["keydown", "ctrl", "key", "q"])
            _, errors = app.communicate(timeout=30)
        finally:
            app.kill()
    assert app.returncode == 0 and "Traceback" not in errors
    rows = list(csv.DictReader(next(tmp_path.glob("Microphone*.csv")).read_text().splitlines()))
    assert len(rows) == 2
    assert all(0.5 < float(row["end"]) - float(row["start"]) < 2.5 and row["label"] for row in rows)


def python(program, **options):
    return subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=60, **options)


def test_a_missing_extra_prints_its_install_line():
    result = python("import sys; sys.modules['PySide6'] = None; from tonemood_desktop import main; main()")
    assert result.returncode == 1
    assert "pip install '.[app]'" in result.stderr and "Traceback" not in result.stderr


def test_no_portaudio_is_explained_in_the_window(tmp_path):
    program = """
import ctypes.util, pathlib
ctypes.util.find_library = lambda _: None
from PySide6.QtWidgets import QApplication
from tonemood_desktop.views.window import Window
application = QApplication([])
window = Window(pathlib.Path())
window.controller.toggle_listening()
while window.controller.jobs.busy:
    application.processEvents()
print(window.banner.message.text())
"""
    assert "apt install libportaudio2" in python(program, cwd=tmp_path).stdout


def test_the_app_imports_only_the_sdks_public_names():
    sources = [ast.parse(path.read_text("utf-8")) for path in Path(tonemood_desktop.__file__).parent.rglob("*.py")]
    imports = [node for source in sources for node in ast.walk(source) if isinstance(node, ast.ImportFrom)]
    from_sdk = [node for node in imports if node.module.split(".")[0] == "tonemood"]
    assert {node.module for node in from_sdk} == {"tonemood", "tonemood.storage", "tonemood.writers"}
    assert {alias.name for node in from_sdk if node.module == "tonemood" for alias in node.names} <= {*tonemood.__all__}
