import pytest

from support.disk import full_disk
from tonemood import Mood, TonemoodError, Utterance
from tonemood_desktop import exports, timeline_file
from tonemood_desktop.audio.tape import Tape
from tonemood_desktop.settings import Settings
from tonemood_desktop.timeline import Timeline
from tonemood_desktop.views import picture, theme

WRITES = {
    "timeline": lambda timeline, path: timeline_file.save(timeline, path, audio=True),
    "export": lambda timeline, path: exports.export(timeline, path, "csv"),
    "picture": lambda timeline, path: picture.save(picture.render(timeline, theme.DARK), path),
    "settings": lambda _, path: Settings().save(path),
}


@pytest.mark.parametrize("kind", WRITES)
def test_a_full_disk_leaves_the_old_file_and_nothing_else(qapp, tmp_path, kind):
    timeline = Timeline(("happy", "sad"), "mine", "a.wav", Tape())
    timeline.extend(bytes(100), [Utterance(0.2, 1.5, Mood.from_scores({"happy": 1.0, "sad": 0.0}, threshold=0))])
    timeline.tape.write(0, bytes(64_000))
    (tmp_path / "mine").write_text("old")
    with full_disk(), pytest.raises(TonemoodError, match="Cannot write"):
        WRITES[kind](timeline, tmp_path / "mine")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
