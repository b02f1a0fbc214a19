"""The SDK makes no network call. strace also sees what onnxruntime and FFmpeg do, which Python's own hooks miss."""

import os
import shutil
import socket
import subprocess
import sys

import pytest

from support.audio import SAMPLE

PROGRAM = """
import contextlib, sys, tonemood
from tonemood.audio.files import read_mono
from tonemood.cli import main

sample, *lures = sys.argv[1:]
tonemood.Recognizer("nano").enroll([sample]).save("me.json")
recognizer = tonemood.Recognizer()
assert recognizer.classify(read_mono(sample)[:80_000], 16_000, text="this is the third time I have asked").words
for lure in lures:
    with contextlib.suppress(tonemood.TonemoodError):
        list(recognizer.analyze(lure))
    with contextlib.suppress(tonemood.TonemoodError, OSError), open(lure, "rb") as file:
        list(recognizer.analyze(file))
main(["analyze", sample, "--model", "nano", "--profile", "me.json"])
"""


@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")
def test_no_socket_is_opened_whatever_a_name_or_a_file_says(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/a.mp3"
        (tmp_path / "a.m3u8").write_text(f"#EXTM3U\n#EXT-X-TARGETDURATION:9\n#EXTINF:9,\n{url}\n#EXT-X-ENDLIST\n")
        (tmp_path / "a.wav").write_text(f"ffconcat version 1.0\nfile {url}\n")
        trace = ["strace", "-f", "-qq", "--seccomp-bpf", "-e", "trace=%network,exit_group", "-o", "calls"]
        result = subprocess.run(
            [*trace, sys.executable, "-c", PROGRAM, SAMPLE, url, "a.m3u8", "a.wav"],
            cwd=tmp_path,
            env={name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"},
            capture_output=True,
            text=True,
            timeout=120,
        )
    if "ptrace" in result.stderr.lower():
        pytest.skip("this system does not allow strace")
    assert result.returncode == 0 and len(result.stdout.splitlines()) == 5, result.stderr
    assert [line.split()[1] for line in (tmp_path / "calls").read_text().splitlines()] == ["exit_group(0)"]
