import numpy as np
import pytest
from sklearn.svm import SVC

from archesong.archetypes import simplex_encode
from archesong.classifiers import IMKClassifier, matching
from archesong.classifiers.matching import LocalVectors, matching_kernel
from archesong.classifiers.selection import SELECTIONS, Selector
from tests.classifiers.calls import calls


def literal_local_vectors(frames, dictionaries, selection):
    """Equations 8 to 12, an atom at a time. Equal weights go to the nearer frame."""
    local = []
    for atoms in dictionaries:
        codes = simplex_encode(frames.astype(float), atoms)
        for j, atom in enumerate(atoms):
            weights = codes[:, j] if selection == "simplex" else np.zeros(len(frames))
            ranked = [(-w, np.linalg.norm(x - atom)) for w, x in zip(weights, frames, strict=True)]
            local.append(frames[ranked.index(min(ranked))])
    return local


def literal_kernel(left, right, dictionaries, selection, delta):
    """Equation 13, a pair of examples at a time."""
    rows, columns = (
        [literal_local_vectors(frames, dictionaries, selection) for frames in sets]
        for sets in (left, right)
    )
    return np.array(
        [
            [
                sum(np.exp(-delta * np.square(x - y).sum()) for x, y in zip(m, n, strict=True))
                for n in columns
            ]
            for m in rows
        ]
    )


def local_vectors(sets, dictionaries, selection):
    return LocalVectors.gather(sets, Selector(dictionaries, selection).select(sets))


@pytest.fixture
def dictionaries():
    return list(np.random.default_rng(1).normal(size=(2, 6, 12)))


@pytest.mark.parametrize("selection", SELECTIONS)
@pytest.mark.parametrize("gather_cost", [-10, 10**6], ids=["by atom", "by pair of vectors"])
def test_the_kernel_is_the_papers(dictionaries, selection, gather_cost, monkeypatch):
    monkeypatch.setattr(matching, "_GATHER_COST", gather_cost)
    monkeypatch.setattr(matching, "_SETS_AT_ONCE", 5)
    monkeypatch.setattr(matching, "_VECTORS_AT_ONCE", 8)
    train, test = calls(4, seed=0, lengths=(1, 40))[0], calls(2, seed=1)[0]
    trained = local_vectors(train, dictionaries, selection)
    for sets, local in (train, trained), (test, local_vectors(test, dictionaries, selection)):
        expected = literal_kernel(sets, train, dictionaries, selection, 0.02)
        np.testing.assert_allclose(12 * matching_kernel(local, trained, 0.02), expected, rtol=1e-4)


@pytest.mark.parametrize("selection", SELECTIONS)
@pytest.mark.parametrize("delta", [0.001, 0.02, 1])
def test_the_gram_matrix_is_positive_semi_definite(dictionaries, selection, delta):
    sets = calls(100, seed=0)[0]
    local = local_vectors(sets + sets[:10], dictionaries, selection)
    gram = matching_kernel(local, local, delta)
    np.testing.assert_allclose(gram, gram.T, atol=1e-4)
    np.testing.assert_allclose(gram.diagonal(), 1, atol=1e-4)
    assert np.linalg.eigvalsh(gram).min() > -1e-4


def test_an_atom_that_no_frame_uses_selects_the_nearest():
    atoms = np.array([[0, 0], [10, 0], [5, 10]], np.float32)
    frames = np.array([[1, -6], [9, -6], [5, -1]], np.float32)
    assert Selector([atoms], "simplex").select([frames]).tolist() == [[0, 1, 2]]
    assert Selector([atoms], "nearest").select([frames]).tolist() == [[2, 2, 2]]


@pytest.mark.parametrize("selection", SELECTIONS)
def test_the_classifier_is_an_svm_a_class_on_that_kernel(selection):
    (train, labels), (test, _) = calls(4, seed=0), calls(2, seed=1)
    model = IMKClassifier(4, selection=selection).fit(train, labels)
    frames = np.vstack(train)
    train, test = ([(x - frames.mean(0)) / frames.std(0) for x in sets] for sets in (train, test))
    gram, kernel = (
        literal_kernel(sets, train, np.split(model.atoms_, 3), selection, model.delta_) / 12
        for sets in (train, test)
    )
    machine = SVC(kernel="precomputed", C=model.C, class_weight="balanced")
    expected = [machine.fit(gram, labels == c).decision_function(kernel) for c in model.classes_]
    scores = model.decision_function(calls(2, seed=1)[0])
    np.testing.assert_allclose(scores, np.transpose(expected), atol=5e-3)
