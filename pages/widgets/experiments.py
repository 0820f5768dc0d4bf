"""The form that starts a comparison, one of the papers' experiments or a search."""

from functools import partial
from typing import Any, NamedTuple

import streamlit as st

from archesong.cli.terminal import parse_settings
from archesong.evaluation import PAPERS_METHOD, Protocol, evaluate, search, vary
from archesong.evaluation.experiments import USUAL_VALUES
from archesong.evaluation.protocol import LIMITS
from archesong.evaluation.searching import SEARCHED, search_protocol
from archesong.model import FRONT_ENDS, METHODS
from archesong.workspace import Entry
from archesong.workspace.datasets import open_dataset
from archesong.workspace.evaluations import SAMPLE_METHODS, run_evaluation
from pages.widgets.birdnet import birdnet_settings
from pages.widgets.frame import chooser, guarded
from pages.widgets.jobs import show_job
from pages.widgets.session import current_workspace


class Question(NamedTuple):
    about: str
    methods: tuple[str, ...]
    varied: str = ""


_COMPARISON, _SEARCH = "Methods", "Best settings"
_QUESTIONS = {
    _COMPARISON: Question("Every method trains and is tested on the same folds.", SAMPLE_METHODS),
    "Depth": Question(
        "Accuracy against the number of layers, as in Fig. 6 of the DAA-IMK paper.",
        (PAPERS_METHOD,),
        "depth",
    ),
    "Atoms": Question("Accuracy against the atoms that a class has.", (PAPERS_METHOD,), "n_atoms"),
    "Training data": Question(
        "Accuracy against the amount of training data, as in Fig. 8 of the DAA-IMK paper.",
        ("auto", PAPERS_METHOD),
        "training_share",
    ),
    _SEARCH: Question(
        "Atoms, depth, width and C are chosen on validation rows, and then tested on other rows.",
        (PAPERS_METHOD,),
    ),
}
_SEPARATE = "separate"
_SPLITS = {
    "grouped": "Recordings and groups whole",
    "by-call": "By call, as in the papers",
    "table": "The table's own splits",
    _SEPARATE: "A separate test set",
}
_SHARES = {
    "n_folds": ("Folds", "All"),
    "train_share": ("Training share", "The rest"),
    "validation_share": ("Validation share", "0"),
    "examples_per_class": ("Examples a class", "All"),
}
_KEPT: dict[str, Any] = {"persist_state": "session"}


def experiment_form(dataset: Entry) -> None:
    workspace = current_workspace()
    job = workspace.jobs.get("compare")
    with st.container(border=True), guarded():
        with st.container(horizontal=True, vertical_alignment="bottom"):
            title = st.segmented_control(
                "Compare", _QUESTIONS, default=_COMPARISON, required=True, key="question", **_KEPT
            )
            chooser("On the dataset", workspace.datasets)
        question = _QUESTIONS[title]
        with (row := st.container(horizontal=True, vertical_alignment="bottom")):
            methods = _methods(title, question)
            values = _values(question.varied) if question.varied else None
        network = birdnet_settings()
        waiting = network is None or not methods or bool(job and job.running)
        pressed = row.button("Run", type="primary", width=120, disabled=waiting)
        with st.expander("Split and settings", icon=":material/tune:", type="compact"):
            options = _split(dataset, searching=title == _SEARCH) | _settings(network or {})
        if pressed:
            if title == _SEARCH:
                experiment = partial(search, method=methods[0])
            elif question.varied:
                experiment = partial(vary, varied=question.varied, values=values, methods=methods)
            else:
                experiment = partial(evaluate, methods=methods)
            work = partial(run_evaluation, workspace, dataset, title, experiment, options)
            workspace.jobs.start("compare", work, f"Comparing {title.lower()}")
            st.rerun()
    with st.container():
        show_job(job)


def _methods(title: str, question: Question) -> list[str]:
    needed = set(SEARCHED) if title == _SEARCH else {question.varied} & set(SEARCHED)
    names = [
        name
        for name, method in METHODS.items()
        if (not needed or needed & method.settings().keys())
        and not (title == _SEARCH and method.comparison_only)
    ]
    common: dict[str, Any] = {
        "format_func": lambda name: METHODS[name].title,
        "help": question.about,
        "key": f"methods-{title}",
        **_KEPT,
    }
    if title == _SEARCH:
        return [st.selectbox("Method", names, names.index(question.methods[0]), **common)]
    return st.multiselect("Methods", names, question.methods, **common)


def _values(varied: str) -> list[str]:
    typed = st.text_input(
        {"depth": "Layers", "n_atoms": "Atoms a class", "training_share": "Shares"}[varied],
        ", ".join(f"{value:g}" for value in USUAL_VALUES[varied]),
        max_chars=200,
        width=220,
        key=f"values-{varied}",
        **_KEPT,
    )
    return str(typed).replace(",", " ").split()


def _split(dataset: Entry, searching: bool) -> dict[str, Any]:
    others = {e.key: e for e in current_workspace().datasets.entries() if e != dataset}
    absent = {"table": not open_dataset(dataset).splits, _SEPARATE: not others}
    first, *columns = st.columns([2, 1, 1, 1, 1], vertical_alignment="bottom")
    split = first.selectbox(
        "Split",
        [name for name in _SPLITS if not absent.get(name)],
        format_func=_SPLITS.__getitem__,
        help="By call, one recording feeds both sides. The grouped figure is then shown beside it.",
        key="split",
        **_KEPT,
    )
    unused = {"table": ["train_share"], _SEPARATE: ["n_folds", "train_share"]}.get(split, [])
    usual = Protocol("table" if split == _SEPARATE else split)
    usual = (search_protocol(usual) if searching else usual).settled()
    given = {}
    for column, (name, (title, if_empty)) in zip(columns, _SHARES.items(), strict=True):
        if name not in unused:
            limit, value = LIMITS[name], getattr(usual, name)
            given[name] = column.number_input(
                title,
                limit.kind(limit.low),
                limit.kind(limit.high),
                None,
                placeholder=f"{value:.2g}" if value else if_empty,
                help=limit.help,
                key=f"split-{name}",
                **_KEPT,
            )
    if split != _SEPARATE:
        return {"protocol": Protocol(split, **given)}
    test = st.selectbox("Test on", others, format_func=lambda key: others[key].name)
    return {"protocol": Protocol(**given), "test": open_dataset(others[test])}


def _settings(network: dict[str, str]) -> dict[str, Any]:
    settings_column, front_end_column, seed_column = st.columns([3, 2, 1])
    typed = settings_column.text_input(
        "Settings",
        placeholder="n_atoms=16; C=100",
        help="Each method takes those that it has. Their names are on Train and check.",
        max_chars=1000,
        key="compare-settings",
        **_KEPT,
    )
    offered = [name for name in FRONT_ENDS if network or name != "birdnet"]
    front_end = front_end_column.selectbox(
        "Front end", offered, None, placeholder="Each method's own", key="compare-front", **_KEPT
    )
    seed = seed_column.number_input("Seed", 0, 2**32 - 1, key="compare-seed", **_KEPT)
    pairs = [pair for pair in str(typed).split(";") if pair.strip()]
    return {"settings": parse_settings(pairs) | network, "front_end": front_end, "seed": seed}
