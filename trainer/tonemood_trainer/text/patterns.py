"""Generates what people say to an assistant, which GoEmotions lacks. sentences/patterns/kinds.toml has the grammar."""

import re
from collections import Counter
from collections.abc import Sequence
from random import Random

from tonemood.text.transcript import plain_words, spoken_words
from tonemood_trainer.text.goemotions import Sentence
from tonemood_trainer.text.requests import Requests
from tonemood_trainer.text.written import FOLDER, held_out, lines_by_name, read_toml

_WITH_OPENING = 0.1
_RARE_USES = 3
_CHOICE = re.compile(r"\(([^()]*)\)")
_SLOT = re.compile(r"\{(\w+)\}")
_BEFORE_A_NOUN = frozenset({"the", "my", "a", "this", "that", "your", "some"})
_ASKING = frozenset({"what", "where", "why", "how", "who", "when"})


class Patterns:
    """Draws sentences, and never one that is held out. Many are built around a real request."""

    def __init__(self, comments: Sequence[Sentence], requests: Requests, rng: Random) -> None:
        documents = [read_toml(path) for path in sorted((FOLDER / "patterns").glob("*.toml"))]
        slots = lines_by_name({name: lines for document in documents for name, lines in document["slots"].items()})
        self._kinds = [kind for document in documents for kind in document.get("kinds", [])]
        self._slots = {
            feeling: slots | lines_by_name(own)
            for document in documents
            for feeling, own in document.get("feelings", {}).items()
        }
        self.words = {word for own in self._slots.values() for lines in own.values() for word in _words_in(lines)}
        self.swear_words = {word for name in slots if name.startswith("swear_") for word in _words_in(slots[name])}
        self._comments = [words for comment in comments if (words := spoken_words(comment.text))]
        uses = Counter(word for words in self._comments for word in words)
        self._rare = [word for word, count in uses.items() if count <= _RARE_USES] or list(uses)
        self._requests = requests.train
        kept_out = held_out(test=False).texts() + held_out(test=True).texts() + requests.development + requests.test
        self._held_out = {tuple(spoken_words(text)) for text in kept_out}
        self._rng = rng

    def is_held_out(self, text: str) -> bool:
        return tuple(spoken_words(text)) in self._held_out

    def draw(self, count: int) -> list[Sentence]:
        sentences: list[Sentence] = []
        shares = [kind["share"] for kind in self._kinds]
        while len(sentences) < count:
            (kind,) = self._rng.choices(self._kinds, shares)
            feeling = self._rng.choice(kind.get("feelings", list(self._slots)))
            text = self._expand(kind["slot"], feeling)
            whole = f"{self._expand('opening', feeling)} {text}" if self._rng.random() < _WITH_OPENING else text
            if not any(map(self.is_held_out, {text, whole})):
                sentences.append(Sentence(whole, frozenset(kind.get("labels", [feeling])), to_assistant=True))
        return sentences

    def _expand(self, name: str, feeling: str) -> str:
        if name == "anything":
            words = self._rng.choice(self._comments)
            start = self._rng.randrange(len(words))
            return " ".join(words[start : start + self._rng.randint(1, 4)])
        if name == "real":
            return self._rng.choice(self._requests) if self._requests else self._expand("request", feeling)
        if name == "spliced":
            first, second = (self._expand("real", feeling).split() for _ in range(2))
            return " ".join(first[: self._rng.randint(1, len(first))] + second[self._rng.randrange(len(second)) :])
        if name == "rare":
            return self._rng.choice(self._rare)
        if name == "sworn":
            return self._real_with("swear_very", "on_earth", feeling)
        if name == "qualified":
            return self._real_with("qualifier", "rare", feeling)
        if name.startswith("other_"):
            other = self._rng.choice([other for other in self._slots if other != feeling])
            return self._expand(name.removeprefix("other_"), other)
        pattern, choices = self._rng.choice(self._slots[feeling][name]), 1
        while choices:
            pattern, choices = _CHOICE.subn(lambda match: self._rng.choice(match[1].split("|")), pattern)
        return _SLOT.sub(lambda match: self._expand(match[1], feeling), pattern)

    def _real_with(self, before_a_noun: str, after_asking: str, feeling: str) -> str:
        words = plain_words(self._expand("real", feeling))
        places = [place for place, word in enumerate(words[:-1], 1) if word in _BEFORE_A_NOUN | _ASKING] or [0]
        place = self._rng.choice(places)
        asking = words[place - 1] in _ASKING if place else False
        words.insert(place, self._expand(after_asking if asking else before_a_noun, feeling))
        return " ".join(words)


def _words_in(lines: Sequence[str]) -> list[str]:
    return [word for line in lines for word in plain_words(_SLOT.sub(" ", line))]
