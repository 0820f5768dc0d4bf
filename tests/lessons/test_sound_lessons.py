"""The lessons on sounds show what the classifiers compute, and their claims hold."""

from dataclasses import replace

import numpy as np
import pytest

from archesong.classifiers import ConvCodeClassifier, IMKClassifier, MinHashClassifier
from archesong.datasets import Dataset, Example, load_dataset
from archesong.errors import ArchesongError, Cancelled
from archesong.evaluation import Protocol, evaluate
from archesong.lessons import hash_trace, pairs, selection_rules, sound_map, sound_sample
from archesong.lessons.class_atoms import class_layers
from archesong.lessons.labelled_sets import LabelledSets
from archesong.lessons.listening import blends, faded, in_turn
from archesong.lessons.point_sets import TRIANGLE
from archesong.sound.clip import Clip
from tests import recordings


@pytest.fixture(scope="module")
def pond(tmp_path_factory):
    return load_dataset(recordings.pond(tmp_path_factory.mktemp("pond")))


@pytest.fixture(scope="module")
def sample(pond):
    return sound_sample.mfcc_sample(pond)


@pytest.fixture(scope="module")
def mapped(sample):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sound_map, "MOST_FRAMES", 450)
        return sound_map.map_frames(sample.frames)


@pytest.fixture(scope="module")
def hashes(pond):
    return hash_trace.hash_lesson(pond)


def labels_of(sets):
    return [sets.label(number) for number in range(len(sets))]


def test_a_large_dataset_is_sampled_evenly_and_can_be_taken_in_groups():
    examples = [
        Example(f"{label}-{number}.wav", f"class {label:02}")
        for label in range(25)
        for number in range(5 + label)
    ]
    dataset = Dataset((*examples, Example("unlabelled.wav")))
    taken = sound_sample.sample_examples(dataset)
    assert taken.classes == dataset.classes[5:] and len(taken.examples) == 200
    assert {"24-0.wav", "24-28.wav"} <= {example.file.name for example in taken.examples}

    groups = sound_sample.class_groups(dataset)
    assert sum(groups, ()) == dataset.classes and {len(group) for group in groups} == {5}
    assert sound_sample.sample_examples(dataset, groups[0]).classes == groups[0]


def test_an_unreadable_recording_is_left_out_and_counted(pond, tmp_path):
    broken = Dataset((*pond.examples[::3], Example(tmp_path / "gone.wav", "fast triller")))
    assert sound_sample.mfcc_sample(broken).statement == "4 of the 5 examples, from all 3 classes"


def test_a_frame_plays_the_moment_that_it_describes(sample):
    frame = int(sample.frames.starts[5]) + 7
    start, end = sample.interval(frame)
    whole = sample.examples[5].read()
    expected = whole.samples[round(start * whole.rate) : round(end * whole.rate)]
    (blend,) = blends(sample, [([frame], np.ones(1))])
    np.testing.assert_array_equal(blend.clips[0].samples, expected)
    shown = sample.recording(5)
    assert shown.offset <= start and end <= shown.offset + len(shown.samples) / shown.rate


def test_excerpts_neither_click_nor_differ_in_loudness():
    loud = Clip.whole(recordings.chirps(0.1), recordings.RATE)
    assert faded(loud).samples[0] == faded(loud).samples[-1] == 0
    joined = in_turn([loud, replace(loud, samples=loud.samples / 100)]).samples
    np.testing.assert_allclose(*np.split(joined, 2), atol=1e-5)


def test_the_map_is_balanced_repeatable_and_keeps_classes_together(sample, mapped, monkeypatch):
    assert np.bincount(mapped.targets).tolist() == [150] * 3
    assert sound_map.neighbours(mapped).same_class_elsewhere > 0.8
    monkeypatch.setattr(sound_map, "MOST_FRAMES", 450)
    reports = []
    again = sound_map.map_frames(sample.frames, progress=lambda done, _: reports.append(done))
    np.testing.assert_array_equal(again.positions, mapped.positions)
    assert reports == sorted(reports) and len(reports) > 10 and reports[-1] == 1


def test_the_map_can_be_cancelled_midway(sample):
    def cancel(done, _):
        if done > 0:
            raise Cancelled("Cancelled.")

    with pytest.raises(Cancelled):
        sound_map.map_frames(sample.frames, progress=cancel)


def test_equal_frames_are_refused_a_map():
    with pytest.raises(ArchesongError, match="different frames"):
        sound_map.map_frames(LabelledSets.stack([np.ones((20, 3))] * 2, ["a", "b"]))


def test_frames_off_the_map_are_placed_among_their_class(sample, mapped):
    np.testing.assert_array_equal(mapped.locate(mapped.rows), mapped.positions)
    others = np.setdiff1d(np.arange(len(sample.times)), mapped.rows)
    offsets = mapped.locate(others)[:, None] - mapped.positions
    beside = mapped.targets[np.linalg.norm(offsets, axis=2).argmin(axis=1)]
    assert np.mean(beside == sample.frames.vector_targets[others]) > 0.85


def test_atoms_on_the_map_outline_it_and_atoms_in_features_explain_more(mapped):
    (flat,) = sound_map.atoms_on_map(mapped, 6, 1)
    (full,) = sound_map.atoms_in_features(mapped, 6, 1)
    for target in range(3):
        assert flat.depths(mapped, target).max() < 0.01 < full.depths(mapped, target).max()
        assert full.explained(mapped, target) > flat.explained(mapped, target)


def test_an_atom_is_the_mix_of_its_ingredients_in_any_order_of_classes():
    random = np.random.default_rng(0)
    vectors, targets = random.normal(size=(60, 4)), random.integers(3, size=60)
    for layer in class_layers(vectors, targets, 5, 3):
        for atom, target in enumerate(layer.classes):
            rows, weights = layer.ingredients(atom)
            np.testing.assert_allclose(weights @ vectors[rows], layer.atoms[atom], atol=1e-6)
            assert set(targets[rows]) == {target} and (np.diff(weights) <= 0).all()


@pytest.mark.parametrize("depth", [1, 3])
def test_the_pairs_and_the_gram_matrix_are_the_classifiers(depth):
    drawn = pairs.plane_sets("moons")
    classifier = IMKClassifier(4, depth=depth, selection="nearest", width=2.0)
    classifier.fit(drawn.sets, labels_of(drawn))
    sets = replace(drawn, vectors=(drawn.vectors - classifier.mean_) / classifier.scale_)
    np.testing.assert_allclose(drawn.standardised().vectors, sets.vectors, atol=1e-5)

    matching = pairs.match(sets, 4, depth)
    np.testing.assert_allclose(matching.virtual, classifier.atoms_, atol=1e-5)
    gram = matching.gram(2.0)
    scores = gram @ classifier.coefficients_ + classifier.intercepts_
    np.testing.assert_allclose(scores, classifier.assess(drawn.sets).scores, atol=0.01)
    first, second, kernels = matching.pairs(2, 13, 2.0)
    distances = np.square(sets.vectors[first] - sets.vectors[second]).sum(axis=1)
    np.testing.assert_allclose(kernels, np.exp(-matching.delta(2.0) * distances), atol=1e-5)
    assert kernels.mean() == pytest.approx(gram[2, 13], abs=1e-5)


def test_points_that_no_atom_takes_leave_the_kernel_alone():
    sets = pairs.plane_sets("clouds")
    matching = pairs.match(sets, 4, 1)

    def kernel(*added):
        edited = sets.with_sets({0: np.vstack([sets.sets[0], *added])})
        return matching.applied_to(edited).pairs(0, 10, 1.0).kernels.mean()

    assert kernel(*[sets.sets[0].mean(axis=0)] * 10) == pytest.approx(kernel())
    assert kernel(matching.virtual[0]) != pytest.approx(kernel(), abs=1e-3)


@pytest.mark.parametrize("shape", pairs.SHAPES)
def test_archetypes_choose_further_out_and_a_middling_width_separates_best(shape):
    sets = pairs.plane_sets(shape, 40)
    centres, archetypes = (pairs.match(sets, 4, layer) for layer in (pairs.CENTRES, 1))
    assert archetypes.outwardness() > centres.outwardness() + 0.1
    wide, middling, narrow = (
        np.subtract(*pairs.contrast(archetypes.gram(width), sets.targets))
        for width in (0.03, 2, 1000)
    )
    assert middling > 2 * max(wide, narrow)


def test_the_fields_are_distances_and_barycentric_weights():
    corners = np.array([[-0.2, -0.3], [0.2, 0.1]])
    distance, weight = selection_rules.score_fields(TRIANGLE, 2, corners, columns=4)
    x, y = np.meshgrid([-0.15, -0.05, 0.05, 0.15], [-0.25, -0.15, -0.05, 0.05])
    np.testing.assert_allclose(distance, np.hypot(x + 0.1, y - 0.9), atol=1e-5)
    system = np.vstack([TRIANGLE.T, np.ones(3)])
    exact = np.linalg.solve(system, [x.ravel(), y.ravel(), np.ones(16)])[2]
    np.testing.assert_allclose(weight.ravel(), exact, atol=1e-5)


def test_agreement_counts_what_the_rules_choose():
    sets = pairs.plane_sets("clouds")
    found = selection_rules.agreement(sets, (1, 5), 2, places=np.arange(len(sets.vectors)) / 3)
    dictionaries = class_layers(sets.vectors, sets.vector_targets, 5, 2)[1].dictionaries
    each = [selection_rules.choices(atoms, one) for atoms in dictionaries for one in sets.sets]
    assert found.same[0, 0] == 1
    assert found.same[1, 1] == pytest.approx(1 - np.mean([c.differ for c in each]))
    unweighted = np.mean([c.weights.max(axis=0) == 0 for c in each])
    assert found.unweighted[1, 1] == pytest.approx(unweighted)
    overlapping = np.mean([abs(c.nearest - c.simplex) < 3 for c in each])
    assert found.overlapping[1, 1] == pytest.approx(overlapping, abs=0.02)


def test_the_race_gives_what_an_evaluation_gives(pond):
    found = selection_rules.race(pond, 4, 1)
    settings = {"n_atoms": 4, "max_frames": sound_sample.MOST_FRAMES_AN_EXAMPLE}
    direct = evaluate(pond, "aa-imk-simplex", protocol=Protocol(n_folds=4), settings=settings)
    assert found.accuracy["simplex"] == list(direct.methods["aa-imk-simplex"].by_fold().values())
    assert [len(values) for values in found.seconds.values()] == [4, 4]


@pytest.mark.parametrize("kind", [ConvCodeClassifier, MinHashClassifier])
def test_a_lessons_table_is_that_of_a_classifier_which_never_saw_the_held_out(hashes, kind):
    frames = hashes.sample.frames
    seen = np.setdiff1d(np.arange(len(frames)), hashes.held_out)
    trained = kind(set_size=2, max_vectors=hash_trace.MOST_TRAINING_FRAMES)
    trained.fit([frames.sets[n] for n in seen], [frames.label(n) for n in seen])
    table, unseen = hashes.table(kind(set_size=2)), [frames.sets[n] for n in hashes.held_out]
    votes = [hashes.votes(number, table).mean(axis=0) for number in hashes.held_out]
    np.testing.assert_allclose(votes, trained.assess(unseen).scores, atol=1e-6)
    truth = [frames.label(number) for number in hashes.held_out]
    assert hashes.outcome(table).examples_right == trained.score(unseen, truth)


def test_each_step_of_a_trace_follows_from_the_one_before(hashes):
    table = hashes.table(ConvCodeClassifier(n_bits=128))
    example, place = next(iter(hashes.clearest(table).items()))
    frame = hashes.sample.frames.starts[example] + place
    coded = hashes.coded(frame, table)
    projected = hashes.super_frame(frame).T.ravel() @ hashes.sample.front_end.projection_
    np.testing.assert_allclose(projected / np.linalg.norm(projected), coded.vector, atol=1e-5)
    assert coded.members.tolist() == np.argsort(-coded.weights)[: len(coded.members)].tolist()

    trace = hash_trace.bloom_trace(table, coded.members)
    assert set(np.flatnonzero(trace.bits)) == set(trace.positions.ravel())
    shared, either = (trace.bits & trace.medoid_bits).sum(), (trace.bits | trace.medoid_bits).sum()
    assert trace.similarities.max() == pytest.approx(shared / either)
    assert trace.winners.tolist() == [hashes.sample.frames.targets[example]]

    min_hash = hashes.table(MinHashClassifier())
    ranks, first, winner = hash_trace.min_hash_trace(min_hash, coded.members)
    assert first == coded.members[ranks.argmin()]
    assert winner == hashes.votes(example, min_hash)[place].argmax()


def test_short_codes_collide_and_cost_accuracy(hashes):
    outcomes = hash_trace.sweep(hashes, [4], [8, 128, 8192]).conv_codes[4]
    short, middling, long = outcomes.values()
    assert short.collisions > 0.95 and long.collisions < 0.05
    assert middling.collisions == pytest.approx(1 - np.exp(-64 / 128), abs=0.15)
    assert long.frames_right > short.frames_right + 0.1
