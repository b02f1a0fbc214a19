"""BanglaSER: 03-01-03-02-03-01-15. The names look like those of RAVDESS, but the codes differ."""

from tonemood_trainer.corpora.clip import NamedCorpus

CORPUS = NamedCorpus(
    title="BanglaSER (Das et al. 2022)",
    licence="listed as CC BY 4.0; see its page",
    page="https://data.mendeley.com/datasets/t9h6p943xy/5",
    stem=r"0[13]-01-(?P<emotion>\d\d)-0[12]-0[123]-0[123]-(?P<speaker>\d\d)",
    emotions={"01": "happy", "02": "sad", "03": "angry", "04": "surprised", "05": "neutral"},
    folder=r"actor[ _]?\d+",
)
