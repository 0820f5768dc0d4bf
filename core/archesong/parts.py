"""What the front ends, classifiers and calibration of a model have in common."""

import inspect
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

from archesong.errors import SettingError

if TYPE_CHECKING:
    from sklearn.utils import Tags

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
            or (
                self.low is not None
                and self.high is not None
                and not self.low <= parsed <= self.high
            )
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


class Layout(NamedTuple):
    """What a stored array must be like. Axes of one name are equally long throughout a part."""

    kinds: str
    """numpy's letters for the types that it may have, such as "iu" for whole numbers."""
    axes: tuple[str | int, ...]
    indexes: str | None = None
    """The axis along which its values are positions, if they are."""


class Part:
    """An estimator whose parameters are documented and whose fitted state can be stored.

    It follows scikit-learn's protocol, so `clone`, `Pipeline` and the searches work. It does not
    inherit from `BaseEstimator`, whose import takes longer than all the rest of classifying a clip.
    """

    settings: ClassVar[dict[str, Setting]] = {}
    """The constructor's parameters that users may change."""

    stored: ClassVar[tuple[str, ...]] = ()
    """The fitted attributes that go into a model file.

    Each is a numeric or text array, a JSON value, a `Part`, or a list or dict of these.
    """

    layouts: ClassVar[dict[str, Layout]] = {}
    """Checked for these of the `stored` arrays when a model file is opened, before `restored`."""

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The constructor's arguments."""
        names = sorted(inspect.signature(type(self)).parameters)
        return {name: getattr(self, name) for name in names}

    def set_params(self, **params: Any) -> Self:
        """Change some of the constructor's arguments."""
        if unknown := params.keys() - self.get_params().keys():
            raise SettingError(f"{type(self).__name__} has no parameter {min(unknown)!r}")
        vars(self).update(params)
        return self

    def __repr__(self) -> str:
        parameters = inspect.signature(type(self)).parameters
        changed = (
            f"{name}={value!r}"
            for name, value in self.get_params().items()
            if repr(value) != repr(parameters[name].default)
        )
        return f"{type(self).__name__}({', '.join(changed)})"

    def __sklearn_tags__(self) -> "Tags":
        from sklearn.utils import Tags, TargetTags

        return Tags(estimator_type=None, target_tags=TargetTags(required=False))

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
