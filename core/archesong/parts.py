"""What the front ends, classifiers and calibration of a model have in common."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar

from sklearn.base import BaseEstimator

from archesong.errors import SettingError

_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


@dataclass(frozen=True)
class Setting:
    """One parameter that users may change: what it does, and the values that it takes."""

    kind: type
    help: str
    low: float | None = None
    high: float | None = None
    choices: tuple[str, ...] = ()
    default: Any = None

    def parse(self, name: str, value: Any) -> Any:
        """`value`, which may be text as typed, as this setting's type."""
        if self.default is None and str(value).lower() in ("none", "auto", ""):
            return None
        try:
            parsed = _TRUTH[str(value).lower()] if self.kind is bool else self.kind(str(value))
        except (KeyError, ValueError):
            parsed = None
        if (
            parsed is None
            or (self.choices and parsed not in self.choices)
            or (self.low is not None and not self.low <= parsed <= self.high)
        ):
            raise SettingError(f"{name} must be {self.allowed}, not {value!r}")
        return parsed

    @property
    def allowed(self) -> str:
        """The values that it takes, in words."""
        if self.choices:
            return f"one of {', '.join(self.choices)}"
        if self.low is None:
            return "true or false" if self.kind is bool else "text"
        number = "a whole number" if self.kind is int else "a number"
        return f"{number} from {self.low:,g} to {self.high:,g}"


class Part(BaseEstimator):
    """An estimator whose parameters are documented and whose fitted state can be stored."""

    settings: ClassVar[dict[str, Setting]] = {}
    """The constructor's parameters that users may change."""

    stored: ClassVar[tuple[str, ...]] = ()
    """The fitted attributes that go into a model file.

    Each is a numeric or text array, a JSON value, a `Part`, or a list or dict of these.
    """

    def described_settings(self) -> dict[str, Setting]:
        """`settings`, with this part's values as the defaults."""
        return {
            name: replace(setting, default=getattr(self, name))
            for name, setting in self.settings.items()
        }

    def check_settings(self) -> None:
        """Raise `SettingError` for a parameter outside its limits."""
        for name, setting in type(self)().described_settings().items():
            setting.parse(name, getattr(self, name))

    def restored(self) -> None:
        """Called once a model file has filled `stored`. Raise `ValueError` if it cannot be right.

        Kernels do not check their indices, so anything that they index by is checked here.
        """
