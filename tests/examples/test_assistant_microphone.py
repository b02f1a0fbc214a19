import signal
import subprocess
import sys
import threading
import time
from functools import partial

from support.audio import ROOT, save
from support.hosts import needs
from support.moods import always

needs("piper_tts")


def test_it_does_not_answer_its_own_voice(tmp_path, speech, microphone):
    """The virtual microphone hears the loudspeaker, so a reply that was not paused over would become a turn."""
    from huggingface_hub import constants

    command = [sys.executable, ROOT / "examples" / "assistant.py", "--model", always("neutral", tmp_path).model.path]
    env = microphone.env | {"HF_HUB_CACHE": constants.HF_HUB_CACHE, "HF_HUB_OFFLINE": "1"}

    def loudspeaker_on():
        return subprocess.check_output(["pactl", "list", "short", "sink-inputs"], env=env).strip()

    # A shell's background job ignores Ctrl+C, and so would its child.
    interruptible = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True, preexec_fn=interruptible) as process:
        watchdog = threading.Timer(150, process.kill)
        watchdog.start()
        try:
            assert process.stdout.readline().startswith("Listening")
            for start, end, word in ((0, 32_000, "timer"), (150_000, 208_000, "nobody")):
                microphone.say(save(tmp_path / "said.wav", speech[start:end]))
                assert word in next(line for line in process.stdout if line.startswith("you:")).lower()
                for on in (False, True):
                    while bool(loudspeaker_on()) == on and process.poll() is None:
                        time.sleep(0.1)
                time.sleep(1)
            process.send_signal(signal.SIGINT)
            assert "Turns: 2." in process.stdout.read()
        finally:
            watchdog.cancel()
            process.kill()
