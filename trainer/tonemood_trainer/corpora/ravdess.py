"""RAVDESS speech: 03-01-05-01-02-01-12. Actors with odd numbers are male."""

from dataclasses import replace

from tonemood_trainer.corpora.clip import Archive, NamedCorpus

_EMOTIONS = ("neutral", "calm", "happy", "sad", "angry", "fearful", "disgusted", "surprised")

CORPUS = NamedCorpus(
    title="RAVDESS speech (Livingstone and Russo 2018)",
    licence="CC BY-NC-SA 4.0: credit its makers, no commercial use, share alike",
    page="https://zenodo.org/records/1188976",
    archive=Archive(
        "https://zenodo.org/records/1188976/files/Audio_Speech_Actors_01-24.zip",
        "md5:bc696df654c87fed845eb13823edef8a",
        208,
    ),
    stem=r"03-01-(?P<emotion>\d\d)-0[12]-0[12]-0[12]-(?P<speaker>\d\d)",
    emotions={f"{code:02}": label for code, label in enumerate(_EMOTIONS, 1)},
    folder=r"actor[ _]?\d+",
    describe=lambda clips, _root: [
        replace(clip, sex="male" if int(clip.speaker or 0) % 2 else "female") for clip in clips
    ],
)
