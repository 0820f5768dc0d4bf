"""Controls for a method and its settings, made from the table of methods."""

import re
from typing import Any

import streamlit as st

from archesong.model import FRONT_ENDS, METHODS
from archesong.model.comparisons import COMPARISON_FRONT_ENDS
from archesong.parts import Setting
from pages.widgets.text import plain

_COLUMNS = 4


def method_options(network: dict[str, str]) -> dict[str, Any]:
    """Keywords for `train`: the `network` setting, and those that differ from their defaults."""
    method_column, front_end_column, seed_column = st.columns([2, 1, 1])
    method = METHODS[
        method_column.selectbox(
            "Method",
            [name for name, method in METHODS.items() if not method.comparison_only],
            format_func=lambda name: METHODS[name].title,
            key="method",
            persist_state="session",
        )
    ]
    usual = method.usual_front_end(network)
    others = [name for name in FRONT_ENDS if name not in (*COMPARISON_FRONT_ENDS, "birdnet")]
    front_end = front_end_column.selectbox(
        "Front end",
        list(dict.fromkeys([usual, *(["birdnet"] if network else others)])),
        help="How sound becomes vectors.",
        key=f"front-end-{method.name}-{bool(network)}",
        persist_state="session",
    )
    seed = seed_column.number_input(
        "Seed",
        0,
        2**32 - 1,
        help="The same seed gives the same model.",
        key="seed",
        persist_state="session",
    )
    st.caption(plain(method.summary))

    changed: dict[str, Any] = dict(network)
    settings = method.settings(front_end)
    settings.pop("embedding", None)
    for number, (name, setting) in enumerate(settings.items()):
        if number % _COLUMNS == 0:
            columns = st.columns(_COLUMNS, vertical_alignment="bottom")
        with columns[number % _COLUMNS]:
            value = _control(name, setting, f"setting-{method.name}-{front_end}-{name}")
        if value is not None and value != setting.default:
            changed[name] = value
    return {"method": method.name, "front_end": front_end, "settings": changed, "seed": seed}


def _control(name: str, setting: Setting, key: str) -> Any:
    words = name.replace("_", " ").replace(" hz", " (Hz)").replace(" ms", " (ms)")
    words = re.sub("^n ", "number of ", words)
    label = plain(words[0].upper() + words[1:])
    common: dict[str, Any] = {
        "help": plain(f"{setting.help} It is called {name}, and is {setting.allowed}."),
        "key": key,
        "persist_state": "session",
    }
    if setting.choices:
        index = setting.choices.index(setting.default) if setting.default else None
        return st.selectbox(label, setting.choices, index, placeholder="Automatic", **common)
    if setting.kind is bool:
        return st.toggle(label, setting.default, **common)
    if setting.low is None or setting.high is None:
        return st.text_input(label, setting.default, placeholder="None", **common)
    number = setting.kind
    return st.number_input(
        label,
        number(setting.low),
        number(setting.high),
        None if setting.default is None else number(setting.default),
        format="%g" if number is float else None,
        placeholder="Automatic",
        **common,
    )
