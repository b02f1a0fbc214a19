"""Examples drawn in groups of one voice in one place, from which a network learns to judge against a usual voice."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from tonemood.arrays import Floats
from tonemood.audio import SAMPLE_RATE
from tonemood.errors import TonemoodError
from tonemood.features import SHORTEST_FRAMES
from tonemood.features.mel import HOP
from tonemood.features.sound import Sound
from tonemood.mood import NEUTRAL
from tonemood_trainer.augment.chain import augment, random_factor
from tonemood_trainer.augment.effects import active_level, add_noise, change_speed, excerpt
from tonemood_trainer.augment.surroundings import Surroundings
from tonemood_trainer.cache import digest
from tonemood_trainer.corpora.clip import ORDINARY
from tonemood_trainer.dataset.examples import COPIES, MARGIN, paced, random_cut, stored
from tonemood_trainer.dataset.speech import Speech
from tonemood_trainer.dataset.store import Example, ExampleStore
from tonemood_trainer.recipe import Recipe

BLOCK = 6
"""So many examples in a row hold whole groups: an actor's six, of which two are neutral, or three ordinary pairs."""
SCENE = 2 * BLOCK
"""So many share a room, a noise and a microphone, so that only their voices tell the groups apart."""
_NEUTRAL_EACH = _PAIR = 2
_HALVED_FROM = 2 * SAMPLE_RATE  # An ordinary speaker's only utterance makes a pair, if it is this long.
_WORD_SHARE, _WORD_S = 0.08, (0.45, 1.1)
_BACKGROUND_SHARE, _BACKGROUND_DB = 0.05, (14, 26)
_ROUGH = {"room": 0.9, "noise": 1.0, "lowest_snr_db": 5.0, "highest_snr_db": 22.0}
_PIECE = np.dtype([("audio", "S40"), ("start", int), ("end", int), ("label", int), ("clip", int)])


@dataclass(frozen=True)
class Groups:
    """For each example of the store: the number of its group, and that of the person who spoke it.

    `rough` has the first examples again, in a worse room with louder noise.
    """

    store: ExampleStore
    groups: NDArray[np.int64]
    people: NDArray[np.int64]
    rough: ExampleStore | None = None

    def roughened(self, rows: NDArray[np.int64]) -> Floats:
        """As the store's `padded`, with the rough version of each example that has one."""
        batch = self.store.padded(rows)
        for place, row in enumerate(rows):
            if self.rough and row < len(self.rough):
                batch[place, : self.rough.lengths[row]] = self.rough[row]
        return batch


def make_groups(
    speech: Sequence[Speech], labels: Sequence[str], recipe: Recipe, surroundings: Surroundings, work: Path
) -> Groups:
    if NEUTRAL not in labels:
        raise TonemoodError("An adaptive network learns each usual voice from neutral clips. Add that label.")
    neutral = labels.index(NEUTRAL)
    voices = _voices(speech, labels, neutral)
    corpora = sorted({corpus for corpus, _ in voices} - {ORDINARY})
    if not corpora:
        raise TonemoodError(
            f"An adaptive network needs speakers who each have {_NEUTRAL_EACH} neutral clips and another label. "
            "Say who speaks in each clip, or set adaptive = false."
        )
    corpus_of = np.array([-1 if corpus == ORDINARY else corpora.index(corpus) for corpus, _ in voices])
    scenes = _Scenes(tuple(voices.values()), corpus_of, neutral, recipe, surroundings, speech[0].audio.parent)
    count = max((recipe.examples or COPIES * len(speech)) // SCENE, 1)
    casts = [group for scene in range(count) for group in scenes.cast(scene)[0]]
    sizes = [len(pieces) for _, pieces in casts]
    people = np.repeat([person for person, _ in casts], sizes)
    pieces = np.concatenate([pieces for _, pieces in casts])
    name = digest(pieces.tobytes(), recipe.front_end, recipe.window_s, recipe.augmentation, surroundings, recipe.seed)
    store = ExampleStore(work / name, len(pieces), scenes, corpus_of[people], pieces["clip"].copy())
    rough = None
    if recipe.augmentation and (repeated := round(recipe.rough_share * count) * SCENE):
        harder = replace(scenes, recipe=replace(recipe, augmentation=replace(recipe.augmentation, **_ROUGH)))
        rough = ExampleStore(store.folder / f"rough-{repeated}", repeated, harder)
    return Groups(store, np.repeat(np.arange(len(casts)), sizes), people, rough)


def _voices(speech: Sequence[Speech], labels: Sequence[str], neutral: int) -> dict[tuple[str, str], np.ndarray]:
    """Return the utterances of each person who has enough for a group."""
    rows: dict[tuple[str, str], list[tuple[object, ...]]] = defaultdict(list)
    for number, item in enumerate(speech):
        rows[item.clip.voice] += [
            (item.audio.name, *span, labels.index(item.clip.label), number) for span in item.spans
        ]
    voices = {}
    for voice, found in rows.items():
        pieces = np.array(found, _PIECE)
        if voice[0] == ORDINARY and len(pieces) == 1 and pieces[0]["end"] - pieces[0]["start"] >= _HALVED_FROM:
            pieces = pieces.repeat(2)
            pieces["end"][0] = pieces["start"][1] = (pieces[0]["start"] + pieces[0]["end"]) // 2
        plain = pieces["label"] == neutral
        if plain.sum() >= _NEUTRAL_EACH and (voice[0] == ORDINARY or not plain.all()):
            voices[voice] = pieces
    return voices


@dataclass
class _Scenes:
    """Scene number `index` depends on nothing but these fields, so any process can make it."""

    voices: tuple[np.ndarray, ...]
    corpus_of: NDArray[np.int64]
    neutral: int
    recipe: Recipe
    surroundings: Surroundings
    folder: Path
    _latest: dict[int, list[Example]] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        self._clips = np.array([len(pieces) for pieces in self.voices])
        sizes = Counter(np.repeat(self.corpus_of, self._clips).tolist())
        ordinary = self.recipe.ordinary_share if sizes.pop(-1, 0) else 0
        odds = np.array([sizes[corpus] for corpus in sorted(sizes)]) ** (1 - self.recipe.corpus_balance)
        self._corpus_odds = np.array([ordinary, *(odds / odds.sum() * (1 - ordinary))])

    def __call__(self, index: int) -> Example:
        scene, place = divmod(index, SCENE)
        if scene not in self._latest:
            self._latest = {scene: self._examples(scene)}
        return self._latest[scene][place]

    def cast(self, scene: int) -> tuple[list[tuple[int, np.ndarray]], Generator]:
        """Return each group's person and utterances, and the source of the scene's other draws."""
        rng = np.random.default_rng([self.recipe.seed, scene])
        corpus = rng.choice(len(self._corpus_odds), p=self._corpus_odds) - 1
        among = np.flatnonzero(self.corpus_of == corpus)
        count, odds = SCENE // (_PAIR if corpus < 0 else BLOCK), np.sqrt(self._clips[among])
        people = rng.choice(among, count, replace=len(among) < count, p=odds / odds.sum())
        return [(person, self._group(self.voices[person], rng)) for person in people], rng

    def _group(self, pieces: np.ndarray, rng: Generator) -> np.ndarray:
        labels = pieces["label"]
        chosen = [*rng.choice(np.flatnonzero(labels == self.neutral), _NEUTRAL_EACH, replace=False)]
        if len(others := np.setdiff1d(labels, [self.neutral])):
            wanted = np.resize(rng.permutation(others), BLOCK - _NEUTRAL_EACH)
            chosen += [rng.choice(np.flatnonzero(labels == label)) for label in wanted]
        return pieces[chosen]

    def _examples(self, scene: int) -> list[Example]:
        """The utterances are laid end to end, and go through the room and the microphone as one recording."""
        groups, rng = self.cast(scene)
        settings = self.recipe.augmentation
        assert settings is not None
        takes, spans, position = [], [], 0
        for _, pieces in groups:
            speed, pace = round(random_factor(settings.speed, rng), 2), random_factor(settings.tempo, rng)
            for piece in pieces:
                tempo = pace * random_factor(settings.tempo / 2, rng)
                take, start, length = self._take(piece, speed, speed * tempo, settings.crop, rng)
                takes.append(take)
                spans.append((position + start, length, tempo, piece["label"]))
                position += len(take)
        heard = augment(np.concatenate(takes), settings, self.surroundings, rng)
        return [(self._features(heard[start : start + length], tempo), label) for start, length, tempo, label in spans]

    def _take(self, piece: np.void, speed: float, rate: float, crop: float, rng: Generator) -> tuple[Floats, int, int]:
        """Return an utterance with some background on either side, and its start and length within that."""
        samples, longest = self._samples(piece), int(self.recipe.window_s * SAMPLE_RATE * rate)
        start, length = random_cut(len(samples), piece["start"], piece["end"], longest, crop, rng)
        if rng.random() < _WORD_SHARE:
            length = min(length, int(rng.uniform(*_WORD_S) * SAMPLE_RATE))
        first = max(start - MARGIN, 0)
        take = change_speed(samples[first : start + length + MARGIN], speed)
        take = take * np.float32(np.exp(rng.normal(0, 0.25)) / max(active_level(take), 1e-9))
        if rng.random() < _BACKGROUND_SHARE:
            other = rng.choice(self.voices[rng.choice(np.flatnonzero(self.corpus_of >= 0))])
            talk = excerpt(self._samples(other)[other["start"] : other["end"]], len(take), rng)
            take = add_noise(take, talk, rng.uniform(*_BACKGROUND_DB))
        return take, int((start - first) / speed), int(length / speed)

    def _samples(self, piece: np.void) -> Floats:
        return np.asarray(np.load(self.folder / piece["audio"].decode(), mmap_mode="r"))

    def _features(self, heard: Floats, tempo: float) -> Floats:
        sound = Sound(np.pad(heard, (0, max(SHORTEST_FRAMES * HOP - len(heard), 0))))
        return stored(paced(sound, self.recipe.front_end, tempo, self.recipe.window_s), self.recipe.front_end)
