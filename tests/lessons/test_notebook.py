import ast
import json
from pathlib import Path

import numpy as np
import plotly.graph_objects as go
from scipy.spatial.distance import cdist

NOTEBOOK = Path(__file__).resolve().parents[2] / "docs" / "archetypes.ipynb"


def run_cells():
    """The notebook's variables, and what its cells show."""
    names, shown = {}, []
    for cell in json.loads(NOTEBOOK.read_text(encoding="utf-8"))["cells"]:
        if cell["cell_type"] == "code":
            code = ast.parse("".join(cell["source"]))
            last = code.body.pop() if isinstance(code.body[-1], ast.Expr) else None
            exec(compile(code, NOTEBOOK.name, "exec"), names)
            if last:
                shown.append(eval(ast.unparse(last), names))
    return names, shown


def test_the_notebook_runs_and_shows_what_it_says():
    names, shown = run_cells()
    figures = [output for output in shown if isinstance(output, go.Figure)]
    assert len(figures) == 7 and all(json.loads(figure.to_json())["data"] for figure in figures)

    atoms = names["model"].archetypes_
    assert cdist(names["corners"], atoms).min(axis=1).max() < 0.25
    (drawn,) = figures[0].select_traces({"name": "Atoms"})
    assert np.array_equal(np.column_stack([drawn.x, drawn.y]), atoms)
    assert figures[0].layout.yaxis.scaleanchor == "x"

    heaviest = names["types"].transform(names["wines"].scaled).argmax(axis=1)
    cultivars = np.array(names["wines"].groups)
    assert len({np.bincount(heaviest[cultivars == name]).argmax() for name in set(cultivars)}) == 3

    assert 0.55 < names["by_group"].mean() < names["shuffled"].mean()
