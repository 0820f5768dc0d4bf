"""Find similar, and the background that is offered."""

from dataclasses import replace

import numpy as np
import pytest

from archesong.datasets import Example
from archesong.errors import ArchesongError
from archesong.sound.decoding import read_audio, resample
from archesong.sound.synthesis import VOICES, soundscape
from archesong.survey.negatives import varied_background
from archesong.survey.similar import find_similar
from archesong.survey.stretches import overlaps_any, spread_stretches
from tests.long_recordings import FROG, hours_of_silence, pond_at_night
from tests.recordings import RATE, chirps, write


@pytest.fixture(scope="module")
def calls(tmp_path_factory):
    return pond_at_night(tmp_path_factory.mktemp("pond") / "pond.wav", 97, every=6)


@pytest.fixture
def frogs(calls):
    return [call for call in calls if call.label == FROG]


def middle(example):
    return sum(example.span()) / 2


def test_the_other_calls_come_first_each_once_and_in_place(frogs, tmp_path):
    (tmp_path / "bad.wav").write_text("not audio")
    recordings = [Example(tmp_path / "bad.wav"), Example(frogs[0].file, group="pond")]
    found = find_similar(frogs[:2], recordings)
    first = sorted((suggestion.example for suggestion in found[: len(frogs) - 2]), key=Example.span)
    assert list(map(middle, first)) == pytest.approx(list(map(middle, frogs[2:])), abs=0.25)
    assert {(e.label, e.band, e.group) for e in first} == {(FROG, frogs[0].band, "pond")}
    assert not any(map(overlaps_any(frogs), (s.example for s in found[len(frogs) - 2 :])))


@pytest.mark.parametrize("at", [29.3, 29.6, 58.9])
def test_a_call_across_two_stretches_or_at_the_end_is_found_once(frogs, tmp_path, at):
    call = frogs[2].read().samples[:RATE]
    samples = np.random.default_rng(0).normal(0, 0.005, 60 * RATE)
    samples[round(at * RATE) :][: len(call)] += call
    # Quieter, and from another recorder.
    other = write(tmp_path / "other.wav", resample(samples / 10, RATE, 44_100), 44_100)
    best, second, *_ = find_similar(frogs[:2], [Example(other)])
    assert middle(best.example) == pytest.approx(at + len(call) / RATE / 2, abs=0.25)
    assert second.likeness < 0.7 * best.likeness


def test_a_chorus_that_fills_a_file_is_found(frogs, tmp_path):
    def chorus(name):
        scene = soundscape([VOICES[name]], 6, rate=RATE, background="quiet", calls_per_minute=240)
        return Example(write(tmp_path / f"{name}.wav", scene.samples))

    found = find_similar(frogs[:2], map(chorus, ("nasal caller", FROG, "slow triller")))
    assert {suggestion.example.file.stem for suggestion in found[:3]} == {FROG}


def test_ultrasound_is_searched_at_its_own_speed(frogs, tmp_path):
    bat = write(tmp_path / "bat.wav", read_audio(frogs[0].file)[0], 24 * RATE)
    calls = [Example(bat, "bat", f.start / 24, f.end / 24, (21_600, 64_800)) for f in frogs]
    found = find_similar(calls[:2], [Example(bat)])
    assert all(map(overlaps_any(calls[2:]), (suggestion.example for suggestion in found[:3])))


def test_silence_suggests_nothing_and_unreadable_input_says_so(frogs, tmp_path):
    silent = Example(write(tmp_path / "silent.wav", np.zeros(3 * RATE)))
    assert find_similar(frogs[:1], [silent]) == []
    assert varied_background([silent], frogs) == []
    with pytest.raises(ArchesongError, match="can be read"):
        find_similar(frogs[:1], [Example(tmp_path / "gone.wav")])
    with pytest.raises(ArchesongError, match="no such file"):
        find_similar([replace(frogs[0], file=tmp_path / "gone.wav")], [silent])
    with pytest.raises(ArchesongError, match="Mark a call"):
        find_similar([], [silent])


def test_hours_are_sampled_from_all_over(tmp_path):
    long = Example(hours_of_silence(tmp_path / "long.wav", 10, chirps(), 0))
    stretches = spread_stretches([long], hours=0.5)
    assert sum(e.end - e.start for e in stretches) == pytest.approx(1800)
    assert len({e.start // 3600 for e in stretches}) == 10
    part = spread_stretches([replace(long, start=100, end=145)], hours=1)
    assert [e.span() for e in part] == [(100, 122.5), (122.5, 145)]


def test_background_is_varied_and_clear_of_the_marks(calls, frogs):
    offered = varied_background([Example(frogs[0].file)], frogs, n_sounds=12)
    assert len(offered) == 12
    assert not any(map(overlaps_any(frogs), offered))
    heard = {call.label for call in calls if overlaps_any(offered)(call)}
    assert heard == {"nasal caller", "fast triller", "wavy whistler"}
    assert {sound.band is None for sound in offered[:4]} == {True, False}
    assert np.median([e.end - e.start for e in offered]) == pytest.approx(1, abs=0.3)
