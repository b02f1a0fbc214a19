"""TESS: OAF_back_angry. One file shortens its speaker to OA, so only two letters are read."""

from tonemood_trainer.corpora.clip import NamedCorpus

CORPUS = NamedCorpus(
    title="Toronto emotional speech set (Dupuis and Pichora-Fuller 2010)",
    licence="no commercial use (listed as CC BY-NC-ND 4.0; see its page)",
    page="https://doi.org/10.5683/SP2/E8H2MF",
    stem=r"(?P<speaker>[OY]A)F?_[a-z]+_(?P<emotion>[a-z]+)",
    emotions={
        "ANGRY": "angry",
        "DISGUST": "disgusted",
        "FEAR": "fearful",
        "HAPPY": "happy",
        "NEUTRAL": "neutral",
        "PS": "surprised",
        "SAD": "sad",
    },
    folder=r"[OY]AF_\w+",
)
