"""Damaged versions of a JSON document."""

import json

import numpy as np

_DEEP = "[" * 600 + "]" * 600
_ODD = [
    *("null", "true", "0", "-1", "0.5", "1e30", "1e999", "NaN", "9" * 400),
    *('""', '"1"', r'"\u0000"', r'"\ud800"', "[]", "[1]", '["a", "b"]', "{}", '{"a": NaN}', _DEEP),
]


def damaged(document, garbled=100):
    """Yield JSON texts: each value left out or replaced by each odd one, then the text cut or garbled, seeded."""
    for marked in _marked(document):
        text = json.dumps(marked)
        yield from (text.replace('"<>"', odd) for odd in _ODD) if '"<>"' in text else [text]
    text, rng = json.dumps(document), np.random.default_rng(0)
    for start, length in zip(rng.integers(len(text), size=garbled), rng.geometric(0.5, garbled), strict=True):
        yield text[:start] + rng.choice(list('{}[]",:-.e09 é')) + text[start + length :]


def _marked(value):
    yield "<>"
    if isinstance(value, dict):
        for key in value:
            yield {other: value[other] for other in value if other != key}
            yield from (value | {key: inner} for inner in _marked(value[key]))
    elif isinstance(value, list) and value:
        yield value[1:]
        yield from ([inner, *value[1:]] for inner in _marked(value[0]))
