"""What is compared: a method with its settings."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from archesong.errors import SettingError
from archesong.model import METHODS, method_named

MOST_CANDIDATES = 200


@dataclass(frozen=True)
class Candidate:
    """A method as `train` takes it, and how much of a fold's training side it may learn from.

    Attributes
    ----------
    name : what reports call it; by default the method's name
    training_share, examples_per_class : the share of each class that it gets, and the most
    """

    method: str
    settings: Mapping[str, Any] = field(default_factory=dict)
    front_end: str | None = None
    name: str = ""
    training_share: float = 1.0
    examples_per_class: int | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", self.name or self.method)

    @property
    def title(self) -> str:
        """Its name for people."""
        return title_of(self.name)

    @property
    def options(self) -> dict[str, Any]:
        """The keywords of `train`."""
        return {"method": self.method, "front_end": self.front_end, "settings": dict(self.settings)}

    def all_settings(self) -> dict[str, Any]:
        """Every setting of its method, as it will be used. Raises if one cannot work."""
        parts = method_named(self.method).build(self.front_end, self.settings)
        return {name: getattr(part, name) for part in parts for name in part.settings}

    def with_settings(self, changes: Mapping[str, Any]) -> "Candidate":
        """A copy with more settings, which may be text as typed. Raises if one cannot work."""
        given = {**self.settings, **changes}
        parsed = replace(self, settings=given).all_settings()
        return replace(self, settings={name: parsed[name] for name in given})


Methods = str | Candidate | Iterable[str | Candidate]


def title_of(name: str) -> str:
    """Such as "AA-IMK, depth=2" for "aa-imk, depth=2"."""
    method, comma, variant = name.partition(", ")
    return METHODS[method].title + comma + variant if method in METHODS else name


def as_candidates(
    methods: Methods, front_end: str | None = None, settings: Mapping[str, Any] | None = None
) -> tuple[Candidate, ...]:
    """Checked candidates. Each takes those of `settings` that its method has."""
    given = [methods] if isinstance(methods, str | Candidate) else list(methods)
    if not 0 < len(given) <= MOST_CANDIDATES:
        raise SettingError(f"an evaluation takes 1 to {MOST_CANDIDATES} methods")
    candidates: dict[str, Candidate] = {}
    offered: dict[str, Any] = {}
    for each in given:
        candidate = Candidate(each) if isinstance(each, str) else each
        method = method_named(candidate.method)
        usual = method.usual_front_end({**(settings or {}), **candidate.settings})
        front = candidate.front_end or front_end or usual
        known = method.settings(front)
        offered |= known
        common = {name: value for name, value in (settings or {}).items() if name in known}
        own = candidate.settings
        candidate = replace(candidate, front_end=front, settings=common).with_settings(own)
        if candidates.setdefault(candidate.name, candidate) != candidate:
            raise SettingError(f"two different candidates are both named {candidate.name!r}")
    for name in (settings or {}).keys() - offered.keys():
        raise SettingError(
            f"{name!r} is not a setting of {' or '.join(candidates)}. "
            f"Choose from: {', '.join(offered)}"
        )
    return tuple(candidates.values())
