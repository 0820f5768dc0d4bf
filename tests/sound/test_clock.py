import struct
from datetime import timedelta

import pytest
import soundfile

from archesong.errors import SettingError
from archesong.sound.clock import read_clock, time_zone
from tests.recordings import RATE, chirps


def recording(path, comment="", guano=""):
    with soundfile.SoundFile(path, "w", RATE, 1, "FLOAT", format="WAV") as file:
        if comment:
            file.comment = comment
        file.write(chirps(0.1))
    if guano:
        with path.open("ab") as file:
            file.write(b"guan" + struct.pack("<I", len(guano)) + guano.encode())
    return path


def moth(zone):
    return f"Recorded at 04:30:00 02/05/2021 ({zone}) by AudioMoth 24F3 at medium gain."


@pytest.mark.parametrize(
    ("zone", "offset"),
    [("UTC", "+00:00"), ("UTC-5", "-05:00"), ("UTC+5:30", "+05:30"), ("UTC-3:30", "-03:30")],
)
def test_a_comment_is_day_first_in_its_own_zone_and_beats_the_name(tmp_path, zone, offset):
    clock = read_clock(recording(tmp_path / "X_20200101_000000.wav", moth(zone)), "Asia/Tokyo")
    assert clock.start.isoformat() == f"2021-05-02T04:30:00{offset}"
    assert (clock.recorder, clock.source) == ("24F3", "AudioMoth comment")


def test_guano_beats_the_comment(tmp_path):
    fields = "GUANO|Version: 1.0\nSerial: S4U1\nTimestamp: 2022-06-01 21:00:05-04:00\n"
    clock = read_clock(recording(tmp_path / "a.wav", moth("UTC"), fields))
    assert (clock.start.isoformat(), clock.recorder) == ("2022-06-01T21:00:05-04:00", "S4U1")


def test_guano_without_a_zone_needs_one(tmp_path):
    path = recording(tmp_path / "a.wav", guano="Timestamp:2022-06-01T21:00:05\n")
    assert read_clock(path).start is None
    assert read_clock(path, "UTC+2").start.isoformat() == "2022-06-01T21:00:05+02:00"


@pytest.mark.parametrize(
    ("name", "start", "recorder"),
    [
        ("S4A01_20190522_060000.wav", "2019-05-22T06:00:00+02:00", "S4A01"),
        ("20190122_060000.WAV", "2019-01-22T06:00:00+01:00", ""),
        ("P_20190522_070000_20190522_060000.wav", "2019-05-22T06:00:00+02:00", "P"),
        ("AMAR1.4.20190916T061248Z.wav", "2019-09-16T06:12:48+00:00", "AMAR1.4"),
        ("pond 2019-05-22 06-00-00.m4a", "2019-05-22T06:00:00+02:00", "pond"),
    ],
)
def test_a_name_gives_the_time_in_the_users_zone(tmp_path, name, start, recorder):
    clock = read_clock(recording(tmp_path / name), "Europe/Berlin")
    assert (clock.start.isoformat(), clock.recorder) == (start, recorder)


@pytest.mark.parametrize(
    ("name", "zone", "reason"),
    [
        ("S4A01_20190522_060000.wav", None, "time zone"),
        ("frog.wav", "UTC", "neither"),
        ("X_20191345_060000.wav", "UTC", "neither"),
        ("19700101_000012.WAV", "UTC", "neither"),
        ("20190522_060000T.WAV", "UTC", "triggered"),
    ],
)
def test_otherwise_the_time_is_unknown(tmp_path, name, zone, reason):
    clock = read_clock(recording(tmp_path / name), zone)
    assert (clock.start, clock.at(5)) == (None, None)
    assert reason in clock.reason


def test_elapsed_time_is_right_when_summer_time_begins(tmp_path):
    clock = read_clock(recording(tmp_path / "20240331_013000.wav"), "Europe/Berlin")
    assert clock.at(3600).isoformat() == "2024-03-31T03:30:00+02:00"


def test_zones():
    assert time_zone("utc-05:00").utcoffset(None) == timedelta(hours=-5)
    for name in ("Mars/Olympus", "UTC+99", "", "../x", "Europe"):
        with pytest.raises(SettingError, match="not a time zone"):
            time_zone(name)


@pytest.mark.parametrize(
    ("pattern", "start", "recorder"),
    [
        ("audiomoth_comment*", "2021-05-02T04:00:00+00:00", "247AA5075E06337D"),
        ("audiomoth_guano_48k*", "2025-05-03T03:13:00+00:00", "242A2604603691DD"),
        # Renamed, but its GUANO remembers that it was a triggered recording.
        ("audiomoth_guano_250k*", None, "24E144055E080032"),
        ("songmeter*", "2019-05-22T06:00:00-05:00", "songmeter_named_S4A03895"),
    ],
)
def test_real_recorders(shared_data, pattern, start, recorder):
    (path,) = (shared_data / "formats" / "audio").glob(pattern)
    clock = read_clock(path, "UTC-5")
    assert (clock.start and clock.start.isoformat(), clock.recorder) == (start, recorder)
