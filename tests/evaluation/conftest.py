import pytest

from archesong.evaluation import Protocol, evaluate
from tests.evaluation.sets import CHEAP, three_pitches


@pytest.fixture(scope="session")
def pitches(tmp_path_factory):
    return three_pitches(tmp_path_factory.mktemp("pitches"))


@pytest.fixture(scope="session")
def comparison(pitches):
    return evaluate(pitches, ["aa-imk", "min-hash"], protocol=Protocol(n_folds=3), settings=CHEAP)
