"""Synthetic examples as sets of vectors: each class has its own few notes."""

import numpy as np


def calls(n_each, seed, n_classes=3, lengths=(3, 30), n_features=12):
    notes = 2 * np.random.default_rng(0).normal(size=(n_classes, 4, n_features))
    random = np.random.default_rng(seed)
    targets = np.tile(np.arange(n_classes), n_each)
    sung = [notes[t, random.integers(4, size=random.integers(*lengths))] for t in targets]
    sets = [(each + 0.5 * random.normal(size=each.shape)).astype(np.float32) for each in sung]
    return sets, np.array([f"class {target}" for target in targets])
