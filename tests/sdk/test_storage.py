import errno
import os
import subprocess
import sys

import pytest

from support.disk import full_disk
from tonemood import Profile, TonemoodError
from tonemood.storage import replacing


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "me.json"
    path.write_text("old")
    with pytest.raises(TonemoodError, match="No space"), replacing(path) as partial:
        partial.write_text("ne")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_a_private_file_stays_private(tmp_path):
    path = tmp_path / "me.json"
    path.touch(0o600)
    with replacing(path) as partial:
        partial.write_text("new")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o600)


def test_a_full_disk_leaves_the_old_profile(tmp_path):
    (tmp_path / "me.json").write_text("old")
    with full_disk(), pytest.raises(TonemoodError, match=r"Cannot write .*me\.json"):
        Profile("default", "0123", 5, {"neutral": 1.0, "sad": -1.0}).save(tmp_path / "me.json")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_a_kill_during_a_write_leaves_the_old_file(tmp_path):
    program = """
import os, sys
from tonemood.storage import replacing
with replacing(sys.argv[1]) as partial:
    partial.write_text("ne")
    os.kill(os.getpid(), 9)
"""
    (tmp_path / "me.json").write_text("old")
    assert subprocess.run([sys.executable, "-c", program, tmp_path / "me.json"]).returncode == -9
    assert [file.read_text() for file in sorted(tmp_path.iterdir())] == ["ne", "old"]


def test_only_a_plain_file_is_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(TonemoodError, match="a device or a pipe"), replacing(tmp_path / "pipe") as partial:
        partial.write_text("new")
    assert (tmp_path / "pipe").is_fifo()
