"""Everything that decides a model, but for the data. A preset is a recipe saved as TOML."""

import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

from tonemood.errors import TonemoodError, check_range, check_whole
from tonemood.features import FrontEnd
from tonemood.metadata import check_labels
from tonemood.storage import expect, read_bounded
from tonemood_trainer.augment.chain import Augmentation
from tonemood_trainer.classifiers import CLASSIFIERS, Learner
from tonemood_trainer.networks.schedule import Schedule

PRESETS = {path.stem: path for path in sorted((Path(__file__).parent / "presets").glob("*.toml"))}
_MEMBERS = ({"learner": {"classifier": "head"}}, {"front_end": {"name": "handmade"}})
_NO_EFFECTS = {field.name: 0.0 for field in fields(Augmentation) if "snr" not in field.name}


@dataclass(frozen=True)
class Recipe:
    """docs/training.md explains each field."""

    learner: Learner
    front_end: FrontEnd
    teachers: tuple[Learner, ...] = ()
    labels: tuple[str, ...] = ()
    window_s: float = 8.0
    augmentation: Augmentation | None = None
    examples: int | None = None
    ordinary_share: float = 0.07
    corpus_balance: float = 0.3
    seed: int = 0
    head_penalty: float = 0.0
    adaptive: bool = False
    follows: str | None = None
    rough_share: float = 0.0
    whole_clips: bool = False
    members: "tuple[Recipe, ...]" = ()

    def __post_init__(self) -> None:
        check_range("window_s", self.window_s, 0.5, 30)
        check_range("ordinary_share", self.ordinary_share, 0, 0.9)
        check_range("rough_share", self.rough_share, 0, 1)
        check_range("corpus_balance", self.corpus_balance, 0, 1)
        check_range("head_penalty", self.head_penalty, 0, 1000)
        check_whole("seed", self.seed, 0, 2**31)
        if self.examples is not None:
            check_whole("examples", self.examples, 2, 10**8)
        for name in ("adaptive", "whole_clips"):
            if not isinstance(getattr(self, name), bool):
                raise TonemoodError(f"{name} must be true or false, not {getattr(self, name)!r}.")
        if self.adaptive and not (self.learner.classifier in ("whisper", "mobilenet") and self.augmentation):
            raise TonemoodError("adaptive is for whisper and mobilenet, with augmentation. Leave it out.")
        if self.follows is not None and not (self.adaptive and isinstance(self.follows, str)):
            raise TonemoodError("follows names a model, and is for an adaptive recipe. Leave it out.")
        if self.rough_share and not self.adaptive:
            raise TonemoodError("rough_share is for an adaptive recipe. Leave it out.")
        if bool(self.members) != (self.learner.classifier == "ensemble") or any(part.members for part in self.members):
            raise TonemoodError("Members are for the classifier ensemble, which needs some, and cannot be one of them.")
        for learner in (self.learner, *(teacher for teacher in self.teachers if teacher.schedule)):
            kind = CLASSIFIERS[learner.classifier]
            if kind.series != self.front_end.series or (
                kind.only_its_features and kind.features != self.front_end.name
            ):
                raise TonemoodError(
                    f"{learner.classifier} cannot learn from {self.front_end.name}. Use --features {kind.features}."
                )
        if (self.teachers or self.head_penalty) and not self.learner.schedule:
            raise TonemoodError(f"Teachers and head_penalty are for networks, and {self.learner.classifier} is none.")
        if any(not teacher.schedule and teacher.classifier != "head" for teacher in self.teachers):
            raise TonemoodError("A teacher is a network or a head. Change its classifier.")


def load_recipe(
    preset: str | None = None,
    *,
    classifier: str | None = None,
    features: str | None = None,
    options: Mapping[str, Any] | None = None,
    steps: int | None = None,
    **others: Any,
) -> Recipe:
    """Read a preset, by name or path. Any other argument that is not None overrides it."""
    table = read_preset(preset) if preset else {}
    table |= {name: value for name, value in others.items() if value is not None}
    _check_layout(table, preset or "The recipe")
    if classifier not in (None, table.get("learner", {}).get("classifier")):
        table["learner"] = {"classifier": classifier}
    if features not in (None, table.get("front_end", {}).get("name")):
        table["front_end"] = {"name": features}
    recipe = recipe_from_table(table | {"learner": {**table.get("learner", {}), **(options or {})}})
    return recipe if steps is None else _with_steps(recipe, steps)


def recipe_from_table(table: Mapping[str, Any]) -> Recipe:
    """`table` is laid out as a preset is, and is left as it was."""
    _check_layout(table, "The recipe")
    return _recipe(table)


def _check_layout(table: Mapping[str, Any], source: str) -> None:
    """Refuse unknown fields, and values where tables belong. Each class checks its own values."""

    def fields_of(value: object, name: str, known: Iterable[str] | None = None, needed: str = "") -> dict[str, Any]:
        part = expect(value, dict, name)
        if known is not None and (unknown := part.keys() - set(known)):
            raise ValueError(f"{name} has no {min(unknown)!r}")
        if needed:
            expect(part.get(needed), str, f"the {needed} of {name}")
        return part

    def learner(value: object, name: str, needed: str) -> None:
        part = fields_of(value, name, needed=needed)
        expect(part.get("classifier", ""), str, "classifier")
        fields_of(part.get("schedule", {}), "schedule", _names(Schedule))

    try:
        fields_of(dict(table), "it", _names(Recipe))
        learner(table.get("learner", {}), "learner", "")
        for teacher in expect(table.get("teachers", []), list, "teachers"):
            learner(teacher, "a teacher", "classifier")
        if "front_end" in table:
            fields_of(
                fields_of(table["front_end"], "front_end", _names(FrontEnd), "name").get("settings", {}), "settings"
            )
        if not isinstance(table.get("augmentation", True), bool):
            fields_of(table["augmentation"], "augmentation", ["only", *_names(Augmentation)])
        for member in expect(table.get("members", []), list, "members"):
            if common := fields_of(member, "a member").keys() & {"labels", "window_s", "whole_clips"}:
                raise ValueError(f"{min(common)} is for the whole ensemble, not for a member")
            _check_layout(member, source)
    except ValueError as error:
        raise TonemoodError(f"{source} has a wrong or missing field ({error}). docs/training.md lists them.") from error


def _names(kind: type) -> list[str]:
    return [field.name for field in fields(kind)]


def _recipe(table: Mapping[str, Any]) -> Recipe:
    rest = dict(table)
    front_end = FrontEnd(**rest.pop("front_end")) if "front_end" in rest else None
    usual = "ensemble" if "members" in rest else _classifier_for(front_end)
    learner = Learner.from_table({"classifier": usual, **rest.pop("learner", {})})
    members = rest.pop("members", _MEMBERS if learner.classifier == "ensemble" else ())
    shared: dict[str, Any] = {name: rest[name] for name in ("seed", "augmentation", "examples") if name in rest}
    return Recipe(
        learner,
        front_end or FrontEnd(CLASSIFIERS[learner.classifier].features),
        teachers=tuple(map(Learner.from_table, rest.pop("teachers", ()))),
        labels=check_labels(rest.pop("labels")) if "labels" in rest else (),
        augmentation=_augmentation(rest.pop("augmentation", learner.schedule is not None)),
        members=tuple(_recipe({**shared, **member}) for member in members),
        **rest,
    )


def _classifier_for(front_end: FrontEnd | None) -> str:
    if front_end is None:
        return "head"
    suited = [name for name, kind in CLASSIFIERS.items() if kind.features == front_end.name]
    return suited[0] if suited else "lstm" if front_end.series else "svm"


def _augmentation(setting: bool | Mapping[str, Any]) -> Augmentation | None:
    """With `only`, the effects that the table does not name are off."""
    if isinstance(setting, bool):
        return Augmentation() if setting else None
    effects = {**setting}
    return Augmentation(**_NO_EFFECTS | effects if effects.pop("only", False) else effects)


def _with_steps(recipe: Recipe, steps: int) -> Recipe:
    members = tuple(_with_steps(member, steps) for member in recipe.members)
    return replace(recipe, learner=_rescheduled(recipe.learner, steps=steps), members=members)


def _rescheduled(learner: Learner, **changes: Any) -> Learner:
    changes = {"epochs": None, **changes} if "steps" in changes else changes
    return replace(learner, schedule=learner.schedule and replace(learner.schedule, **changes))


def read_preset(preset: str) -> dict[str, Any]:
    path = PRESETS.get(preset, Path(preset))
    if not path.is_file():
        raise TonemoodError(f"There is no preset {preset!r}. Give {', '.join(PRESETS)} or a .toml file's path.")
    try:
        return tomllib.loads(read_bounded(path, "recipe", 1_000_000).decode("utf-8-sig"))
    except ValueError as error:
        raise TonemoodError(f"{path} is not TOML in UTF-8 ({error}). Correct it.") from error
