"""From convex weights to short binary codes, and the similarity between such codes."""

import mmh3
import numba
import numpy as np
import spookyhash

from archesong.archetypes import SparseCodes
from archesong.arrays import Floats, Integers

NO_ATOM = -1
"""Pads an effective set that has fewer members than it may."""


def effective_sets(codes: SparseCodes, size: int) -> Integers:
    """Shape (vectors, at most `size`): the atoms with most weight. A zero weight never counts."""
    return np.where(codes.weights[:, :size] > 0, codes.indices[:, :size], NO_ATOM)


def bloom_positions(n_atoms: int, n_bits: int) -> Integers:
    """Shape (atoms, 2): the bits that Murmur3 and SpookyHash give each atom's 4-byte index."""
    keys = [atom.to_bytes(4, "little") for atom in range(n_atoms)]
    return (
        np.array([(mmh3.hash(key, signed=False), spookyhash.hash32(key)) for key in keys]) % n_bits
    )


def bloom_masks(positions: Integers, n_bits: int) -> Integers:
    """Each atom's bits, packed into 64-bit words; then an empty row, which `NO_ATOM` indexes."""
    bits = np.zeros((len(positions) + 1, -(-n_bits // 64) * 64), bool)
    np.put_along_axis(bits[:-1], positions, True, axis=1)
    return np.packbits(bits, axis=1, bitorder="little").view("<u8")


def conv_codes(sets: Integers, masks: Integers) -> Integers:
    """The Bloom filter of each effective set."""
    return np.bitwise_or.reduce(masks[sets], axis=1)


def unpack(codes: Integers, n_bits: int) -> Integers:
    """Packed codes as rows of 0 and 1."""
    return np.unpackbits(codes.view(np.uint8), axis=-1, count=n_bits, bitorder="little")


def min_hashes(sets: Integers, ranks: Integers) -> Integers:
    """The member of each effective set that comes first when the atoms are ordered by `ranks`."""
    first = np.append(ranks, len(ranks))[sets].argmin(axis=1)
    return sets[np.arange(len(sets)), first]


def jaccard(left: Integers, right: Integers) -> Floats:
    """Shape (left, right): the bits that two codes share, over the bits that either has."""
    if left.shape[1] != right.shape[1]:
        raise ValueError("the codes differ in length")
    shared = _shared_bits(left, np.ascontiguousarray(right.T))
    left_bits, right_bits = (
        np.bitwise_count(codes).sum(axis=1, dtype=np.float32) for codes in (left, right)
    )
    return shared / np.maximum(left_bits[:, None] + right_bits - shared, 1)


@numba.njit(nogil=True, cache=True)
def _shared_bits(left: Integers, right_by_word: Integers) -> Floats:
    shared = np.zeros((len(left), right_by_word.shape[1]), np.float32)
    for row in range(len(left)):
        for word in range(left.shape[1]):
            # Codes are sparse, so visiting the set bits beats counting through whole words.
            remaining = left[row, word]
            while remaining:
                bit = remaining & (~remaining + np.uint64(1))
                remaining ^= bit
                for column in range(shared.shape[1]):
                    shared[row, column] += (right_by_word[word, column] & bit) != 0
    return shared


def k_medoids(similarity: Floats, n_medoids: int) -> Integers:
    """The items whose nearest medoid is, summed over all items, most similar.

    Medoids are added greedily; then each is swapped for the best other item until none gains.
    """

    def gains(others: list[int]) -> Floats:
        covered = similarity[others].max(axis=0, initial=0)
        totals = np.maximum(similarity, covered).sum(axis=1)
        totals[others] = -np.inf
        return totals

    medoids: list[int] = []
    for _ in range(min(n_medoids, len(similarity))):
        medoids.append(int(gains(medoids).argmax()))
    unchanged = 0
    while unchanged < len(medoids):
        current = medoids.pop(0)
        totals = gains(medoids)
        improves = totals.max() > totals[current] * (1 + 1e-6)
        medoids.append(int(totals.argmax()) if improves else current)
        unchanged = 1 if improves else unchanged + 1
    return np.array(medoids)
