from itertools import product

import mmh3
import numpy as np
import pytest
import spookyhash

from archesong.archetypes import SimplexCoder, simplex_encode
from archesong.classifiers import ConvCodeClassifier, MinHashClassifier, hashing
from tests.classifiers.calls import calls


def literal_bits(members, n_bits):
    keys = [int(atom).to_bytes(4, "little") for atom in members if atom != hashing.NO_ATOM]
    murmur = {mmh3.hash(key, signed=False) % n_bits for key in keys}
    return murmur | {spookyhash.hash32(key) % n_bits for key in keys}


def literal_set(frame, atoms, size):
    weights = simplex_encode([frame], atoms)[0]
    return [atom for atom in np.argsort(-weights)[:size] if weights[atom] > 0]


def set_bits(codes, n_bits):
    return [set(np.flatnonzero(row)) for row in hashing.unpack(codes, n_bits)]


@pytest.mark.parametrize("n_bits", [8, 100, 1024])
def test_codes_have_the_bits_of_the_hash_libraries_and_jaccard_counts_them(n_bits):
    sets = np.random.default_rng(0).integers(1250, size=(40, 4))
    sets[::3, 2:] = hashing.NO_ATOM
    masks = hashing.bloom_masks(hashing.bloom_positions(1250, n_bits), n_bits)
    codes, bits = hashing.conv_codes(sets, masks), [literal_bits(row, n_bits) for row in sets]
    assert codes.nbytes == 40 * 8 * -(-n_bits // 64)
    assert set_bits(codes, n_bits) == bits
    expected = [[len(a & b) / len(a | b) for b in bits[:7]] for a in bits]
    np.testing.assert_allclose(hashing.jaccard(codes, codes[:7]), expected, rtol=1e-6)


def test_a_zero_weight_is_never_in_an_effective_set():
    frames = np.array([[0, 0, 1, 0, 0], [0.1, 0.4, 0, 0.3, 0.2]])
    sets = hashing.effective_sets(SimplexCoder(np.eye(5)).encode_sparse(frames), 3)
    assert sets.tolist() == [[2, hashing.NO_ATOM, hashing.NO_ATOM], [1, 3, 4]]


def test_min_hashes_agree_as_often_as_jaccard_says():
    sets, random = np.array([[0, 1, 2, 3], [2, 3, 4, hashing.NO_ATOM]]), np.random.default_rng(0)
    hashes = np.array([hashing.min_hashes(sets, random.permutation(9)) for _ in range(2000)])
    assert (hashes[:, 0] == hashes[:, 1]).mean() == pytest.approx(2 / 5, abs=0.03)


def test_no_single_swap_improves_the_medoids():
    points = np.random.default_rng(0).random((30, 2))
    similarity = 2 - np.linalg.norm(points[:, None] - points, axis=2)
    medoids = hashing.k_medoids(similarity, 4).tolist()
    assert len(set(medoids)) == 4
    best = similarity[medoids].max(axis=0).sum()
    for place, item in product(range(4), range(30)):
        swapped = [*medoids[:place], item, *medoids[place + 1 :]]
        assert similarity[swapped].max(axis=0).sum() <= best * (1 + 1e-5)


def test_each_frame_votes_for_the_class_of_its_most_similar_medoid():
    model = ConvCodeClassifier(6).fit(*calls(5, seed=0))
    medoids, votes = set_bits(model.medoids_, 1024), np.zeros(3)
    frames = np.vstack(calls(1, seed=1)[0])
    for frame in frames:
        bits = literal_bits(literal_set(frame, model.atoms_, 4), 1024)
        similarity = np.array([len(bits & other) / len(bits | other) for other in medoids])
        winners = np.unique(model.medoid_classes_[similarity == similarity.max()])
        votes[winners] += 1 / len(winners)
    assert np.bincount(model.medoid_classes_).tolist() == [10, 10, 10]
    np.testing.assert_allclose(model.decision_function([frames])[0], votes / len(frames), atol=1e-3)


def test_a_min_hash_slot_holds_its_training_frames_majority():
    sets, labels = calls(5, seed=0)
    model = MinHashClassifier(6).fit(sets, labels)
    counts = np.zeros((18, 3))
    for frames, target in zip(sets, np.searchsorted(model.classes_, labels), strict=True):
        for frame in frames:
            slot = min(literal_set(frame, model.atoms_, 4), key=model.ranks_.__getitem__)
            counts[slot, target] += 1
    np.testing.assert_array_equal(counts[np.arange(18), model.table_], counts.max(axis=1))
    unused = ~counts.any(axis=1)
    np.testing.assert_array_equal(model.table_[unused], model.atom_classes_[unused])
