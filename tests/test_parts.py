"""Parts follow scikit-learn's protocol without inheriting it."""

import numpy as np
import pytest
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from archesong import IMKClassifier
from archesong.errors import SettingError
from archesong.model import FRONT_ENDS, METHODS


@pytest.mark.parametrize("new", [*FRONT_ENDS.values(), *(m.classifier for m in METHODS.values())])
def test_a_clone_has_the_same_parameters(new):
    part = new()
    assert set(part.settings) <= set(part.get_params())
    assert clone(part).get_params() == part.get_params()


def test_a_search_over_a_pipeline_finds_the_setting_that_works():
    random = np.random.default_rng(0)
    labels = np.repeat(["a", "b"], 6)
    sets = [random.normal(3 * (label == "a"), 1, (12, 3)) for label in labels]
    pipeline = make_pipeline(FunctionTransformer(), IMKClassifier(3, depth=1))
    search = GridSearchCV(pipeline, {"imkclassifier__width": [1000, 0.5]}, cv=2).fit(sets, labels)
    assert is_classifier(pipeline)
    assert (search.best_params_, search.best_score_) == ({"imkclassifier__width": 0.5}, 1)
    assert repr(search.best_estimator_[-1]) == "IMKClassifier(depth=1, n_atoms=3, width=0.5)"


def test_mistakes_are_named():
    with pytest.raises(SettingError, match="no parameter 'atoms'"):
        IMKClassifier().set_params(atoms=3)
    with pytest.raises(NotFittedError):
        IMKClassifier().predict([np.ones((2, 2))])
