import numpy as np
import pytest

from archesong.sound.clip import Clip
from archesong.sound.segmentation.energy import Hearing
from archesong.sound.segmentation.phrases import (
    find_choruses,
    find_phrases,
    only_within,
    phrase_context,
    two_turns,
    two_voices,
)

RATE, BAND = 16_000, (300.0, 7000.0)


def tones(seconds, notes, seed=0):
    """Faint noise with notes, each (start, length, hertz)."""
    samples = np.random.default_rng(seed).normal(0, 0.01, round(seconds * RATE))
    for start, length, hertz in notes:
        part = samples[round(start * RATE) : round((start + length) * RATE)]
        time = np.arange(len(part)) / RATE
        edges = np.minimum(np.minimum(time, time[::-1]) / 0.01, 1)
        part += 0.1 * edges * np.sin(2 * np.pi * hertz * time)
    return Clip.whole(samples.astype(np.float32), RATE)


def spans(phrases):
    return [(phrase.start, phrase.end) for phrase in phrases]


def only_phrase(notes):
    hearing = Hearing.of(tones(6, notes), BAND)
    (phrase,) = find_phrases(hearing, 0.3, 3)
    return hearing, phrase


def test_short_pauses_are_bridged_and_long_ones_are_not():
    hearing = Hearing.of(tones(6, [(1, 0.2, 2000), (1.4, 0.2, 2000), (2.2, 0.1, 2000)]), BAND)
    first, second = phrases = find_phrases(hearing, 0.3, 3)
    np.testing.assert_allclose(spans(phrases), [(1, 1.6), (2.2, 2.3)], atol=0.03)
    assert first.strength == pytest.approx(4 * second.strength, rel=0.15)


def test_a_long_run_is_cut_between_its_notes():
    hearing = Hearing.of(tones(30, [(0.3 * n, 0.1, 2000) for n in range(100)]), BAND)
    starts, ends = np.transpose(spans(find_phrases(hearing, 0.3, 3)))
    np.testing.assert_allclose(starts[1:] - ends[:-1], 0.2, atol=0.04)
    assert (ends - starts > 1).all() and (ends - starts < 4.6).all()


@pytest.mark.parametrize(("seed", "length"), [(0, 0.15), (1, 1), (2, 3), (3, 3)])
def test_blocks_give_the_phrases_and_choruses_of_the_whole(seed, length):
    random = np.random.default_rng(seed)
    lengths = random.choice([0.05, 0.3, 3, 12], 150, p=[0.6, 0.3, 0.07, 0.03])
    notes = zip(random.uniform(0, 99, 150), lengths, random.uniform(600, 6000, 150), strict=True)
    whole, context = tones(100, notes, seed), phrase_context(BAND, length)

    def found(start, end):
        first = round(max(start - context, 0) * RATE)
        samples = whole.samples[first : round((end + context) * RATE)]
        clip = Clip(samples, RATE, first / RATE, first / RATE, (first + len(samples)) / RATE)
        hearing = Hearing.of(clip, BAND)
        sounds = find_phrases(hearing, length / 10, length) + find_choruses(hearing)
        return {sound for sound in sounds if start <= sound.start < end}

    assert len(expected := found(0, 100)) > 20
    assert set().union(*(found(start, start + 7.3) for start in np.arange(0, 100, 7.3))) == expected


def test_voices_in_two_bands_are_parted_but_harmonics_are_not():
    low = [(2 + 0.25 * n, 0.1, 1000) for n in range(5)]
    hearing, phrase = only_phrase([*low, (2.35, 0.4, 4000)])
    (lower, _), (upper, side) = two_voices(hearing, phrase)
    np.testing.assert_allclose(spans([lower, upper]), [(2, 3.1), (2.35, 2.75)], atol=0.03)

    alone = Hearing.of(only_within(hearing, hearing.clip, side), BAND)
    assert spans(find_phrases(alone, 0.3, 3)) == [pytest.approx((2.35, 2.75), abs=0.03)]
    np.testing.assert_allclose(alone.floor.mean(axis=0), hearing.floor.mean(axis=0), rtol=0.4)

    assert not two_voices(*only_phrase([*low, *((start, 0.1, 3000) for start, *_ in low)]))


def test_a_phrase_is_cut_where_another_voice_takes_over():
    first = [(2, 0.1, 1000), (2.2, 0.1, 1000)]
    turns = two_turns(*only_phrase([*first, (2.5, 0.3, 4000)]))
    np.testing.assert_allclose(spans(turns), [(2, 2.3), (2.5, 2.8)], atol=0.03)
    assert not two_turns(*only_phrase([*first, (2.5, 0.3, 1000)]))


def test_a_steady_tone_is_a_chorus_and_noise_is_not():
    assert not find_choruses(Hearing.of(tones(20, []), BAND))
    choruses = find_choruses(Hearing.of(tones(20, [(0, 20, 2000)]), BAND))
    assert sum(end - start for start, end in spans(choruses)) == pytest.approx(20)
    assert all(1400 < each.band[0] < 2000 < each.band[1] < 2700 for each in choruses)
