import numpy as np
import pytest
from click.testing import CliRunner
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QImage
from PySide6.QtWidgets import QApplication

from support.audio import SAMPLE, assert_finds_the_sentences, save, silence
from tonemood.cli.analyze import analyze
from tonemood_desktop.audio import collector, sources
from tonemood_desktop.controller import Activity
from tonemood_desktop.views import theme


@pytest.mark.filterwarnings("ignore:.*QDragEnterEvent:DeprecationWarning")  # Older Qt has no other way to make one.
def test_a_dropped_file_gives_the_sdks_own_utterances_and_their_summary(user, recognizer, speech):
    dragged = QMimeData()
    dragged.setUrls([QUrl.fromLocalFile(SAMPLE)])
    how = (Qt.DropAction.CopyAction, dragged, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier)
    QApplication.sendEvent(user.window, QDragEnterEvent(QPoint(9, 9), *how))
    QApplication.sendEvent(user.window, QDropEvent(QPointF(9, 9), *how))
    user.settle()
    expected = list(recognizer.analyze(SAMPLE))
    assert user.timeline.utterances == expected
    assert user.timeline.duration_s == pytest.approx(len(speech) / 16_000, abs=0.02)
    assert user.window.dashboard.utterances.model().rowCount() == 3
    total_s = sum(each.end - each.start for each in expected)
    for row in user.window.dashboard.times.rows:
        seconds = sum(each.end - each.start for each in expected if each.mood.label == row.label)
        assert row.share == pytest.approx(seconds / total_s)


def test_stereo_that_is_out_of_phase_at_an_odd_rate_keeps_its_time_and_its_sound(user, speech, tmp_path):
    user.window.header.open.click()
    user.choose(save(tmp_path / "<i>odd.wav", np.stack([speech, -speech], axis=1), 11_025))
    assert_finds_the_sentences(user.timeline.utterances)
    assert user.window.dashboard.timeline_card.title.text() == "<i>odd.wav"
    assert user.timeline.duration_s == pytest.approx(len(speech) / 16_000, abs=0.03)
    held = np.frombuffer(user.timeline.tape.read(0, len(speech)), "<i2")
    assert np.corrcoef(held[:200_000], speech[:200_000])[0, 1] > 0.9


def test_a_long_file_shows_progress_and_cancelling_keeps_what_was_read(user, speech, tmp_path):
    card = user.window.dashboard.timeline_card
    user.controller.open(save(tmp_path / "long.wav", np.tile(speech, 90)))
    user.until(lambda: user.timeline.utterances)
    assert card.progress.isVisible() and card.progress.maximum() > card.progress.value()
    card.cancel.click()
    user.settle()
    assert "Cancelled" in user.notice and not card.progress.isVisible()
    assert 0 < len(user.timeline.utterances) < 270


@pytest.mark.parametrize(
    ("name", "content", "complaint"),
    [
        ("notes.wav", b"not sound", "is not audio"),
        ("empty.mp3", b"", "is not audio"),
        ("gone.wav", None, "Cannot read"),
        ("notes.tonemood", b"not a timeline", "is no timeline"),
        ("gone.tonemood", None, "Cannot read"),
    ],
)
def test_a_bad_file_is_explained_and_the_timeline_stays(reader, tmp_path, name, content, complaint):
    timeline = reader.timeline
    if content is not None:
        (tmp_path / name).write_bytes(content)
    reader.open(tmp_path / name)
    assert complaint in reader.notice and name in reader.notice
    assert reader.timeline is timeline and reader.controller.activity is Activity.IDLE


@pytest.mark.parametrize(("name", "codec"), [("a.wav", "pcm_s16le"), ("a.flac", "flac"), ("a.mp3", "libmp3lame")])
def test_a_truncated_file_shows_what_it_holds_and_says_so(user, speech, tmp_path, name, codec):
    path = save(tmp_path / name, speech, codec=codec)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 6 // 10])
    user.open(path)
    assert f"{name} is cut short" in user.notice and len(user.timeline.utterances) == 2


def test_a_file_without_speech_says_so(user, tmp_path):
    user.open(save(tmp_path / "quiet.wav", silence(0.05)))
    assert user.window.spotlight.readout.headline == "No speech"
    assert not user.window.grab().isNull()


def test_a_recording_past_the_limit_is_refused_and_one_that_hides_its_length_is_cut_off(user, monkeypatch):
    monkeypatch.setattr(collector, "LONGEST_S", 5)
    user.open(SAMPLE)
    assert "at most 24 hours" in user.notice and 5 < user.timeline.duration_s < 8
    monkeypatch.setattr(sources, "LONGEST_S", 5)
    user.open(SAMPLE)
    assert "lasts over 24 hours" in user.notice and 5 < user.timeline.duration_s < 8


def test_clicking_an_utterance_plays_it(qtbot, reader, room):
    view, player, second = reader.window.dashboard.timeline_view, reader.window.player, reader.timeline.utterances[1]
    qtbot.mouseClick(view, Qt.MouseButton.LeftButton, pos=QPoint(view.stretch.x(second.start + 1), 60))
    assert reader.window.spotlight.readout.mood == second.mood
    assert reader.window.dashboard.utterances.currentIndex().row() == 1
    reader.until(lambda: (player.position_s or 0) > second.start + 0.2)
    assert player.position_s < second.end
    qtbot.keyClick(view, Qt.Key.Key_Escape)
    reader.settle()
    assert player.position_s is None and reader.notice == ""


@pytest.mark.parametrize(
    ("action", "writer"),
    [("CSV…", "csv"), ("JSON Lines…", "jsonl"), ("Subtitles…", "srt"), ("Audacity labels…", "audacity")],
)
def test_exports_are_what_the_command_line_prints(reader, tmp_path, action, writer):
    reader.action(action).trigger()
    reader.choose(tmp_path / "out")
    (path,) = tmp_path.glob("out.*")
    assert path.read_text() == CliRunner().invoke(analyze, [str(SAMPLE), "--format", writer]).stdout


def test_the_picture_shows_the_moods_colours(user, own_model, tmp_path):
    user.use(own_model)
    user.open(SAMPLE)
    user.action("PNG picture…").trigger()
    user.choose(tmp_path / "moods.png")
    image = QImage(tmp_path / "moods.png")
    colour = theme.mood_colour(user.timeline.labels[0], user.timeline.labels).rgb()
    assert sum(image.pixel(x, 410) == colour for x in range(image.width())) > image.width() / 4


def test_a_failed_export_is_explained(reader, tmp_path):
    reader.action("CSV…").trigger()
    QApplication.activeModalWidget().fileSelected.emit(str(tmp_path / "nowhere" / "out.csv"))
    reader.settle()
    assert "Cannot write" in reader.notice


@pytest.mark.parametrize("audio", [False, True])
def test_a_saved_timeline_reopens_with_audio_only_if_asked(reader, tmp_path, audio):
    before = reader.timeline
    reader.action("Save timeline with audio…" if audio else "Save timeline…").trigger()
    reader.choose(tmp_path / "call")
    reader.open(tmp_path / "call.tonemood")
    after = reader.timeline
    assert after is not before
    assert (after.utterances, after.peaks, after.source) == (before.utterances, before.peaks, before.source)
    if audio:
        assert after.tape.read(0, 10**6) == before.tape.read(0, 10**6)
    else:
        reader.window.player.play(0)
        assert "saved without its audio" in reader.notice
