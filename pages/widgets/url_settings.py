"""Controls whose values live in the page's address, so that a link reproduces what is shown.

A value at its default is left out of the address. A value outside a
control's limits is refused with a message that states them, and the default is used.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import streamlit as st

from archesong.errors import SettingError
from pages.widgets.text import plain

Value = TypeVar("Value")
Number = TypeVar("Number", int, float)

MAX_SEED = 9_999
_PREVIEW, _LATEST = "url-settings-preview", "url-settings-latest"


def write(settings: Mapping[str, object]) -> None:
    """Change some settings; None removes one. Call it from a callback."""
    # After two quick changes the browser sends an address that still lacks the first.
    overwrite({**st.session_state.get(_LATEST, {}), **settings})


def overwrite(settings: Mapping[str, object]) -> None:
    """Have these settings and no others. Call it from a callback."""
    texts = {key: str(value) for key, value in settings.items() if value not in (None, "")}
    st.session_state[_LATEST] = texts
    # The run that a preview was for may have been cut short before it read it.
    st.session_state.pop(_PREVIEW, None)
    st.query_params.from_dict(texts)


def preview(settings: Mapping[str, str]) -> None:
    """Use these values for one run. A drag would otherwise fill the browser's history."""
    st.session_state[_PREVIEW] = settings


class UrlSettings:
    """The settings of one run of a page. Further options of a control go to Streamlit."""

    def __init__(self) -> None:
        st.session_state[_LATEST] = st.query_params.to_dict()
        self._texts = {**st.query_params, **st.session_state.pop(_PREVIEW, {})}
        self._refusals = st.container()

    def text(self, key: str) -> str:
        """A setting as the address has it, or "" if it is absent or was refused."""
        return self._texts.get(key, "")

    def read(self, key: str, parse: Callable[[str], Value], default: Value) -> Value:
        """A setting with no control. `parse` raises a `SettingError` that states the limits."""
        if not self.text(key):
            return default
        try:
            return parse(self._texts[key])
        except SettingError as error:
            del self._texts[key]
            message = f"The link's setting “{key}” is ignored: {error}."
            self._refusals.warning(plain(message), icon=":material/link_off:")
            return default

    def number(self, key: str, low: Number, high: Number, default: Number) -> Number:
        """A number with no control, of the type of `default`."""

        def parse(text: str) -> Number:
            try:
                if low <= (value := type(default)(text)) <= high:
                    return value
            except ValueError:
                pass
            kind = "a whole number" if isinstance(default, int) else "a number"
            raise SettingError(f"it must be {kind} from {low:,} to {high:,}")

        return self.read(key, parse, default)

    def option(self, key: str, options: Mapping[Value, str], default: Value | None = None) -> Value:
        """One of the keys of `options`, with no control. The first is the usual default."""
        by_text = {str(option): option for option in options}

        def parse(text: str) -> Value:
            if text not in by_text:
                raise SettingError(f"it must be one of {', '.join(list(by_text)[:20])}")
            return by_text[text]

        return self.read(key, parse, next(iter(options)) if default is None else default)

    def slider(
        self, label: str, key: str, low: Number, high: Number, default: Number, **more: Any
    ) -> Number:
        value = self.number(key, low, high, default)
        return _control(st.slider, label, key, value, default, low, high, **more)

    def stepper(self, label: str, key: str, low: int, high: int, default: int, **more: Any) -> int:
        value = self.number(key, low, high, default)
        return _control(st.number_input, label, key, value, default, low, high, **more)

    def seed(self, default: int = 0, **more: Any) -> int:
        return self.stepper("Seed", "seed", 0, MAX_SEED, default, **more)

    def select(
        self,
        label: str,
        key: str,
        options: Mapping[Value, str],
        default: Value | None = None,
        *,
        widget: Callable[..., Any] = st.selectbox,
        **more: Any,
    ) -> Value:
        """A choice among the keys of `options`, shown by their values."""
        default = next(iter(options)) if default is None else default
        value = self.option(key, options, default)
        more["format_func"] = options.get
        return _control(widget, label, key, value, default, list(options), **more)

    def buttons(
        self,
        label: str,
        key: str,
        options: Mapping[Value, str],
        default: Value | None = None,
        **more: Any,
    ) -> Value:
        """`select`, with all the options in view."""
        return self.select(
            label, key, options, default, widget=st.segmented_control, required=True, **more
        )

    def several(
        self, label: str, key: str, options: Sequence[str], default: Sequence[str]
    ) -> list[str]:
        """Any number of options, which the address holds by number: `1-4-5`, or `0` for none."""
        by_number = {str(number): option for number, option in enumerate(options, 1)}

        def parse(text: str) -> list[str]:
            if text == "0":
                return []
            if not by_number.keys() >= set(text.split("-")):
                raise SettingError(f"it must be numbers from 1 to {len(options)}, joined by -")
            return [by_number[number] for number in dict.fromkeys(text.split("-"))]

        def as_text(chosen: list[str]) -> str:
            return "-".join(str(options.index(option) + 1) for option in chosen) or "0"

        value = self.read(key, parse, list(default))
        return _control(st.multiselect, label, key, value, list(default), options, as_text=as_text)

    def toggle(self, label: str, key: str, default: bool = False, **more: Any) -> bool:
        value = self.option(key, {0: "off", 1: "on"}, int(default))
        return _control(st.checkbox, label, key, bool(value), default, as_text=int, **more)


def _control(
    widget: Callable[..., Any],
    label: str,
    key: str,
    value: Value,
    default: Value,
    *arguments: Any,
    clears: tuple[str, ...] = (),
    as_text: Callable[[Any], object] = str,
    **more: Any,
) -> Value:
    """Draw `widget` at `value`. A change also removes the settings that it `clears`."""
    state = f"url-{key}"

    def store() -> None:
        chosen = st.session_state[state]
        write({**dict.fromkeys(clears), key: None if chosen == default else as_text(chosen)})

    st.session_state[state] = value
    widget(label, *arguments, key=state, on_change=store, **more)
    return value
