"""The papers' experiments: accuracy against one setting, or against the amount of data."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from archesong.errors import SettingError
from archesong.evaluation.candidates import Methods, as_candidates
from archesong.evaluation.evaluating import Source, evaluate
from archesong.evaluation.protocol import LIMITS
from archesong.evaluation.results import Evaluation
from archesong.parts import Setting

PAPERS_METHOD = "daa-imk-simplex"

USUAL_VALUES: dict[str, tuple[float, ...]] = {
    "depth": (1, 2, 3, 4, 5, 7, 9),
    "n_atoms": (4, 8, 16, 32, 64, 128),
    "training_share": (0.1, 0.25, 0.5, 0.75, 1.0),
    "examples_per_class": (1, 2, 3, 5, 10, 20),
}

_AMOUNTS = {
    "training_share": Setting(float, "", 0.001, 1, default=1.0),
    "examples_per_class": replace(LIMITS["examples_per_class"], default=1),
}


def vary(
    dataset: Source,
    varied: str,
    values: Iterable[Any] | None = None,
    methods: Methods = PAPERS_METHOD,
    *,
    front_end: str | None = None,
    settings: Mapping[str, Any] | None = None,
    **options: Any,
) -> Evaluation:
    """Evaluate each method at each value of one setting, on the same test rows: see `curves`.

    `varied` is any setting of the methods, such as "depth" or "n_atoms", or an amount of training
    data: "training_share" or "examples_per_class". The `options` are those of `evaluate`.
    """
    values = list(USUAL_VALUES.get(varied, ()) if values is None else values)
    if not values:
        raise SettingError(f"give the values of {varied} to try")
    candidates = []
    for base in as_candidates(methods, front_end, settings):
        for given in values:
            if varied in _AMOUNTS:
                value = _AMOUNTS[varied].parse(varied, given)
                changed = replace(base, **{varied: value})
            else:
                changed = base.with_settings({varied: given})
                value = changed.settings[varied]
            candidates.append(replace(changed, name=f"{base.name}, {varied}={value}"))
    evaluation = evaluate(dataset, candidates, **options)
    grouped = evaluation.grouped and replace(evaluation.grouped, varied=varied)
    return replace(evaluation, varied=varied, grouped=grouped)
