import io
import struct
import tracemalloc
from itertools import count, takewhile

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from archesong.errors import BadFileError
from archesong.sound import decoding
from archesong.sound.decoding import (
    Recording,
    audio_info,
    find_recordings,
    read_audio,
    resample,
    wav_bytes,
)
from tests.recordings import RATE, chirps, correlation, encode, write


def in_blocks(path, seconds):
    """All of a recording, in consecutive reads of one open file."""
    with Recording(path) as recording:
        reads = (recording.read(n * seconds, (n + 1) * seconds) for n in count())
        yield from takewhile(len, reads)


WRITERS = {
    "a.wav": write,
    "a.flac": write,
    "a.aiff": write,
    "a.ogg": lambda path, x, rate: write(path, x, rate, compression_level=0.2),
    "vbr.mp3": write,
    "a.opus": lambda path, x, rate: write(path, x, rate, format="OGG", subtype="OPUS"),
    "a.mpga": lambda path, x, rate: encode(path, x, rate, "mp3", "mp3"),
    "a.m4a": lambda path, x, rate: encode(path, x, rate, "aac"),
    "lossless.m4a": lambda path, x, rate: encode(path, x, rate, "alac"),
    "a.webm": lambda path, x, rate: encode(path, x, rate, "libopus"),
    "m4a_named.wav": lambda path, x, rate: encode(path, x, rate, "aac", "mp4"),
}


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """Eight seconds in each format, at the one rate that all of them can hold."""
    folder, samples = tmp_path_factory.mktemp("formats"), chirps(8, 48_000)
    return samples, {name: save(folder / name, samples, 48_000) for name, save in WRITERS.items()}


@pytest.fixture
def all_files_are_long(monkeypatch):
    monkeypatch.setattr(decoding, "_BLOCK_VALUES", 2**16)


def wav_header(rate=RATE, channels=1, data_bytes=0):
    layout = struct.pack("<HHIIHH", 1, channels, rate, rate * 2 % 2**32, 2 * channels, 16)
    start = b"RIFF" + struct.pack("<I", 36 + data_bytes) + b"WAVEfmt \x10\0\0\0"
    return start + layout + b"data" + struct.pack("<I", data_bytes)


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_sound_on_time_and_in_silence(files, name, capfd):
    original, paths = files
    samples, rate = read_audio(paths[name])
    assert (rate, samples.dtype) == (48_000, np.float32)
    assert len(samples) / rate == pytest.approx(8, abs=0.03)
    assert audio_info(paths[name]).duration == pytest.approx(8, abs=0.06)
    # One sample of delay would bring this down to 0.97.
    assert correlation(samples, original) > 0.99
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("name", WRITERS)
def test_a_part_and_the_blocks_are_the_samples_of_the_whole(files, name):
    path = files[1][name]
    whole, rate = read_audio(path)
    # AAC and Opus make up noise, and its generator does not restart with a seek.
    tolerance = 0.02 if name in {"a.m4a", "m4a_named.wav", "a.opus"} else 1e-5
    with Recording(path) as recording:
        for start in (6.54321, 0.001, 3.3, 3.35, 7.9, 1.0, 0.75):
            expected = whole[round(start * rate) : round((start + 0.25) * rate)]
            np.testing.assert_allclose(
                recording.read(start, start + 0.25), expected, atol=tolerance
            )
    np.testing.assert_allclose(np.concatenate(list(in_blocks(path, 0.37))), whole, atol=1e-6)
    assert len(read_audio(path, 9, 10)[0]) == 0


def test_an_mp3_of_varying_bit_rate_without_an_index_has_its_true_length(tmp_path):
    samples = np.concatenate([np.zeros(RATE, np.float32), chirps(9)])
    data = write(tmp_path / "indexed.mp3", samples).read_bytes()
    path = tmp_path / "bare.mp3"
    path.write_bytes(data[data.index(data[:2], data.index(b"LAME") + 36) :])
    whole, _ = read_audio(path)
    assert audio_info(path).duration == len(whole) / RATE == pytest.approx(10, abs=0.2)
    np.testing.assert_allclose(read_audio(path, 8, 9)[0], whole[8 * RATE : 9 * RATE], atol=1e-5)


def test_a_tag_that_is_not_utf_8_costs_nothing(tmp_path):
    path = write(tmp_path / "a.mp3")
    path.write_bytes(path.read_bytes() + b"TAG" + "Höckerschwan".encode("cp1252").ljust(125, b"\0"))
    assert correlation(read_audio(path)[0], chirps()) > 0.98


@pytest.mark.parametrize("container", ["WAV", "RF64", "WAVEX"])
@pytest.mark.parametrize("depth", ["PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE"])
def test_every_kind_of_wav_has_the_same_level(tmp_path, container, depth):
    path = write(tmp_path / "A.WAV", format=container, subtype=depth)
    np.testing.assert_allclose(read_audio(path)[0], chirps(), atol=0.012)


@pytest.mark.parametrize("rate", [8_000, 22_050, 192_000, 500_000])
def test_any_rate_is_kept_and_resamples_to_the_same_call(tmp_path, rate):
    def call(rate):
        return 0.5 * np.sin(2 * np.pi * 1000 * np.arange(rate // 5) / rate)

    samples, found = read_audio(write(tmp_path / "a.wav", call(rate), rate))
    assert found == rate
    np.testing.assert_allclose(
        resample(samples, rate, RATE)[200:-200], call(RATE)[200:-200], atol=0.01
    )


@pytest.mark.parametrize("gains", [(1, 1), (1, 0), (0, 1), (1, -1), (0, -1, 1), (1, -1, 1, -1)])
@pytest.mark.parametrize("long", [False, True])
def test_a_call_is_heard_with_dead_and_opposed_channels(tmp_path, gains, long, request):
    if long:
        request.getfixturevalue("all_files_are_long")
    call = chirps(5)
    hiss = np.random.default_rng(1).normal(0, 1e-4, (len(call), len(gains)))
    samples, _ = read_audio(write(tmp_path / "a.wav", np.outer(call, gains) + hiss))
    assert abs(correlation(samples, call)) > 0.999
    assert samples.std() == pytest.approx(call.std(), rel=0.01)


def test_opposed_channels_are_noticed_after_a_long_silence(
    tmp_path, all_files_are_long, monkeypatch
):
    monkeypatch.setattr(decoding, "_PROBED_FRAMES", RATE)
    mono = np.concatenate([np.zeros(10 * RATE), chirps()])
    samples, _ = read_audio(write(tmp_path / "a.wav", np.outer(mono, [1, -1])), 10)
    np.testing.assert_allclose(samples, chirps(), atol=1e-3)


def test_a_sample_does_not_depend_on_what_was_read_first(tmp_path, all_files_are_long):
    stereo = np.c_[chirps(6) + 0.1, chirps(6, seed=1) * np.linspace(-1, 1, 6 * RATE)]
    paths = [write(tmp_path / f"{name}.wav", stereo) for name in "abc"]
    whole, _ = read_audio(paths[0])
    np.testing.assert_array_equal(read_audio(paths[1], 5, 5.5)[0], whole[5 * RATE : -RATE // 2])
    np.testing.assert_array_equal(np.concatenate(list(in_blocks(paths[2], 0.123))), whole)


def test_an_offset_goes_and_a_quiet_file_keeps_its_shape(tmp_path):
    shifted, _ = read_audio(write(tmp_path / "a.wav", chirps() + 0.3))
    quiet, _ = read_audio(write(tmp_path / "b.wav", chirps() / 31.6, subtype="PCM_24"))
    np.testing.assert_allclose(shifted, chirps(), atol=1e-3)
    np.testing.assert_allclose(quiet * 31.6, shifted, atol=1e-3)


def test_digital_silence_stays_zero(tmp_path):
    samples = np.concatenate([np.zeros(3 * RATE), abs(chirps(0.3))])
    assert not read_audio(write(tmp_path / "a.wav", samples), 0, 3)[0].any()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "0 bytes"),
        (wav_header(), "no audio"),
        (wav_header(data_bytes=10**6), "no audio"),
        (b"Field notes, 3 May\n" * 50, "not a recording"),
        (wav_header(rate=2, data_bytes=2000) + bytes(2000), "sample rate"),
        (wav_header(rate=2 * 10**9, data_bytes=2000) + bytes(2000), "sample rate"),
        (wav_header(channels=500, data_bytes=2000) + bytes(2000), "channels"),
    ],
    ids=range(7),
)
@pytest.mark.parametrize("name", ["bad.wav", "bad.mp3"])
def test_a_bad_file_is_named_with_its_cause(tmp_path, name, content, cause, capfd):
    (tmp_path / name).write_bytes(content)
    for reader in (audio_info, read_audio):
        with pytest.raises(BadFileError, match=f"{name}: .*{cause}"):
            reader(tmp_path / name)
    assert capfd.readouterr().err == ""


def test_an_absurd_length_is_refused(tmp_path):
    data = bytearray(write(tmp_path / "a.flac").read_bytes())
    data[21] |= 0x0F  # the top bits of STREAMINFO's count of samples
    (tmp_path / "a.flac").write_bytes(data)
    with pytest.raises(BadFileError, match="31 days"):
        audio_info(tmp_path / "a.flac")


def test_a_playlist_does_not_lead_to_another_file(tmp_path):
    write(tmp_path / "private.wav")
    (tmp_path / "list.wav").write_text("ffconcat version 1.0\nfile private.wav\n")
    with pytest.raises(BadFileError, match="not a recording"):
        read_audio(tmp_path / "list.wav")


@pytest.mark.parametrize("value", [np.nan, np.inf, 1e30])
def test_samples_that_are_no_numbers_are_refused(tmp_path, value):
    samples = chirps()
    samples[5000] = value
    with pytest.raises(BadFileError, match="NaN"):
        read_audio(write(tmp_path / "a.wav", samples, subtype="FLOAT"))


@pytest.mark.parametrize("name", ["a.wav", "a.aiff", "a.flac", "a.ogg", "vbr.mp3"])
def test_a_file_that_was_cut_off_gives_what_is_there(files, tmp_path, name):
    original, paths = files
    data = paths[name].read_bytes()
    (tmp_path / name).write_bytes(data[: len(data) // 2 + 1])
    samples, rate = read_audio(tmp_path / name)
    assert 2.5 < len(samples) / rate < 4.5
    assert correlation(samples, original) > 0.99
    assert sum(map(len, in_blocks(tmp_path / name, 1))) == len(samples)


def test_a_wav_whose_length_was_never_written_is_read(tmp_path):
    (tmp_path / "a.wav").write_bytes(wav_header() + (chirps() * 32767).astype("<i2").tobytes())
    np.testing.assert_allclose(read_audio(tmp_path / "a.wav")[0], chirps(), atol=1e-3)


@pytest.mark.parametrize("name", ["a.wav", "a.flac", "a.ogg", "vbr.mp3", "a.m4a"])
def test_damage_gives_samples_or_a_cause(tmp_path_factory, name):
    original = WRITERS[name](
        tmp_path_factory.mktemp("whole") / name, chirps(0.5), RATE
    ).read_bytes()
    places = st.integers(0, 80) | st.integers(0, len(original) - 1)

    @given(st.dictionaries(places, st.integers(0, 255), min_size=1, max_size=8))
    def check(changes):
        path = tmp_path_factory.mktemp("damaged") / name
        path.write_bytes(bytes(changes.get(at, byte) for at, byte in enumerate(original)))
        try:
            samples, _ = read_audio(path)
        except BadFileError as error:
            assert error.file == path
        else:
            assert len(samples) and np.isfinite(samples).all()

    check()


def test_fifteen_hours_are_read_in_part_and_streamed_in_flat_memory(tmp_path):
    path, rate, hours = tmp_path / "night.wav", 2_000, 15
    size = hours * 3600 * rate * 2
    with path.open("wb") as file:
        file.write(wav_header(rate, data_bytes=size))
        file.seek(44 + size - rate)
        file.write(np.int16(16384).tobytes() * (rate // 2))
    tracemalloc.start()
    last, _ = read_audio(path, hours * 3600 - 1)
    n_loud = sum(np.count_nonzero(block) for block in in_blocks(path, 60))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    np.testing.assert_array_equal(last, np.repeat([0, 0.5], rate // 2))
    assert n_loud == rate // 2
    assert peak < size / 10
    with pytest.raises(BadFileError, match=r"30 minutes.*mark the calls in it, or scan it"):
        read_audio(path)


def test_recordings_are_found_at_any_depth_without_clutter(tmp_path):
    wanted = ["frog/site1/a.WAV", "frog/site2/a.WAV", "rané/b.mpga", "青蛙/叫声.flac"]
    for name in [*wanted, "frog/._a.wav", "__MACOSX/frog/a.wav", ".DS_Store", "CONFIG.TXT"]:
        write(tmp_path / name, format="WAV")
    found = find_recordings(tmp_path)
    assert found == [tmp_path / name for name in wanted]
    assert {audio_info(file).duration for file in found} == {1}


@pytest.mark.parametrize(("rate", "played"), [(2_000, 8_000), (22_050, 22_050), (384_000, 48_000)])
def test_wav_bytes_suit_a_browser(rate, played):
    loud = 3 * np.sin(2 * np.pi * 440 * np.arange(rate) / rate).astype(np.float32)
    samples, found = soundfile.read(io.BytesIO(wav_bytes(loud, rate)))
    assert (found, len(samples)) == (played, played)
    assert correlation(samples, np.sin(2 * np.pi * 440 * np.arange(played) / played)) > 0.999


@pytest.mark.parametrize(
    ("pattern", "rate", "channels", "seconds"),
    [
        ("3ch_*", 10_000, 3, 1.5),
        ("audiomoth_comment*", 48_000, 1, 0.98),
        ("audiomoth_guano_250k*", 250_000, 1, 6.73),
        ("audiomoth_guano_48k*", 48_000, 1, 30),
        ("bat384k*", 384_000, 1, 0.5),
        ("bat500k*", 500_000, 1, 0.5),
        ("songmeter*", 22_000, 1, 10),
        ("*.m4a", 44_100, 2, 47.14),
    ],
)
def test_real_recorders(shared_data, pattern, rate, channels, seconds):
    (path,) = (shared_data / "formats" / "audio").glob(pattern)
    info, (samples, _) = audio_info(path), read_audio(path)
    assert (info.rate, info.channels) == (rate, channels)
    assert (info.duration, len(samples) / rate) == pytest.approx((seconds, seconds), abs=0.06)
    assert abs(samples.mean()) < 0.1 * samples.std()
