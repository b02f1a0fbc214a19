"""A small offline assistant that changes its reply with your mood. It only talks: it switches nothing.

pip install '.[examples]'
python examples/assistant.py                       # the microphone; replies are spoken
python examples/assistant.py assets/moods.flac     # a file; replies are printed
python examples/assistant.py --remember me.json    # keeps what it learns of your voice, for the next run
"""

import argparse
import sys
import time
from collections import deque
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from piper_tts import PiperVoice

import transcriber
from tonemood import AudioFile, Mood, Recognizer, Speaker, TonemoodError, Utterance
from tonemood.speaker.profile import PROFILE_FILE
from tonemood.storage import check_output

VOICE = "rhasspy/piper-voices", "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
SILENCE_MS = 600
KEPT_S = 20  # Longer than any utterance.
ECHO_S = 0.4  # The loudspeaker's delay, and the room's.

ANSWERS = {"timer": "I would set that timer.", "light": "I would switch the light.", "thank": "You are welcome."}
MANNERS = {
    "angry": "Sorry for the trouble. {}",
    "disgusted": "That does sound unpleasant. {}",
    "fearful": "It's all right, I'm here. {}",
    "happy": "Lovely to hear you so cheerful! {}",
    "sad": "You sound a little down. {} Take your time.",
}


def reply_to(text: str, mood: Mood) -> str:
    """With a language model, you would add `mood.prompt()` to its prompt instead."""
    answer = next((answer for word, answer in ANSWERS.items() if word in text.lower()), "I'm listening.")
    return MANNERS.get(mood.label, "{}").format(answer) if mood.notable else answer


class Assistant:
    def __init__(self, recognizer: Recognizer, sample_rate: int) -> None:
        self._recognizer = recognizer
        self._conversation = recognizer.conversation()
        self._rate = sample_rate
        self._recent: deque[NDArray[np.float32]] = deque()
        self._first = self._end = 0  # Frames of the input that `_recent` spans.

    def keep(self, block: NDArray[Any]) -> None:
        """Hold the last seconds of audio, from which Whisper gets each utterance."""
        while self._recent and self._end - self._first - len(self._recent[0]) > KEPT_S * self._rate:
            self._first += len(self._recent.popleft())
        self._recent.append(block.mean(axis=1))
        self._end += len(block)

    def answer(self, utterance: Utterance) -> str:
        start, end = (max(round(time_s * self._rate) - self._first, 0) for time_s in (utterance.start, utterance.end))
        text = transcriber.transcribe(np.concatenate(self._recent)[start:end], self._rate)
        mood = self._recognizer.with_text(utterance.mood, text)
        words = mood.words.label if mood.words else "none"
        print(f"you:       {text}")
        print(f"mood:      {mood.label}{', uncertain' * mood.uncertain} (voice {utterance.mood.label}, words {words})")
        if change := self._conversation.add(mood):
            print(f"change:    from {change.previous} to {change.label}")
        reply = reply_to(text, mood)
        print(f"assistant: {reply}\n", flush=True)
        return reply

    def sum_up(self) -> None:
        summary = self._conversation.summary()
        print(f"Turns: {summary.turns}. Moods: {summary.counts}. Trend: {summary.trend or 'none yet'}.")


def say(voice: PiperVoice, text: str) -> None:
    import sounddevice  # Here, so that a file can be answered on a machine without PortAudio.

    samples = np.concatenate([sentence.audio_float_array for sentence in voice.synthesize(text)])
    sounddevice.play(samples, voice.config.sample_rate, blocking=True)
    time.sleep(ECHO_S)


def from_microphone(recognizer: Recognizer, user: Speaker, device: int | str | None) -> None:
    transcriber.load()
    repository, name = VOICE
    voice = PiperVoice.load(hf_hub_download(repository, name), hf_hub_download(repository, f"{name}.json"))
    with recognizer.listen(device, speaker=user, silence_ms=SILENCE_MS) as listener:
        assistant = Assistant(recognizer, listener.device.sample_rate)
        listener.tap(assistant.keep)
        with suppress(KeyboardInterrupt):
            print("Listening. Ctrl+C ends.\n", flush=True)
            for utterance in listener:
                reply = assistant.answer(utterance)
                listener.pause()  # Or it would answer its own voice.
                say(voice, reply)
                listener.resume()
    assistant.sum_up()


def from_file(recognizer: Recognizer, user: Speaker, path: Path) -> None:
    with AudioFile(path) as file:
        assistant = Assistant(recognizer, file.sample_rate)
        stream = recognizer.stream(file.sample_rate, speaker=user, silence_ms=SILENCE_MS)
        for block in file:
            assistant.keep(block)
            for utterance in stream.feed(block):
                assistant.answer(utterance)
    for utterance in stream.flush():
        assistant.answer(utterance)
    assistant.sum_up()


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("file", nargs="?", type=Path, help="a recording to answer, in place of the microphone")
    parser.add_argument(
        "--device", type=lambda text: int(text) if text.isdecimal() else text, help="a number, or part of a name"
    )
    parser.add_argument("--model", default="default", help="default, nano or a path")
    parser.add_argument("--remember", type=Path, metavar="FILE", help="a voice profile to start from, and to keep")
    options = parser.parse_args(arguments)
    try:
        recognizer = Recognizer(options.model)
        if options.remember:
            check_output(options.remember, PROFILE_FILE)
        known = options.remember and options.remember.exists()
        user = recognizer.speaker(profile=options.remember if known else None)
        if known:
            print(f"I know your voice from {user.heard} utterances.\n")
        try:
            if options.file:
                from_file(recognizer, user, options.file)
            else:
                from_microphone(recognizer, user, options.device)
        finally:
            if options.remember and user.heard:
                user.save(options.remember)
    except TonemoodError as error:
        sys.exit(f"Error: {error}")


if __name__ == "__main__":
    main()
