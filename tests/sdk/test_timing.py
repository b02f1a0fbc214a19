import re

from click.testing import CliRunner

from support.audio import RATE, run_stream
from tonemood.cli import main
from tonemood.timing import babble, chunks, quiet_room


def test_babble_is_speech_from_end_to_end_so_that_the_model_is_timed_in_full(nano):
    (utterance,) = run_stream(nano.stream(RATE), chunks(babble(3)))
    assert (utterance.start, utterance.end) == (0, 3)
    assert nano.classify(quiet_room(3), RATE) is None


def test_info_times_the_device():
    result = CliRunner().invoke(main, ["info", "--model", "nano", "--benchmark"])
    assert result.exit_code == 0
    assert re.search(r"labels .*classify +\d+\.\d ms.*turn\.end\(\) +\d.*stream +\d+\.\d\d%", result.output, re.DOTALL)
    assert "Leave out" in CliRunner().invoke(main, ["info", "--json", "--benchmark"]).output
