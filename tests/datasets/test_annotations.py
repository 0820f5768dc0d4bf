"""Raven, Audacity, Praat, BirdNET and Kaleidoscope files."""

import re
from contextlib import suppress
from dataclasses import replace

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from archesong.datasets import LABEL_SUFFIXES, Annotation, LabelColumnError, read_annotations
from archesong.datasets.examples import tidy
from archesong.datasets.formats import audacity, raven, spreadsheet
from archesong.errors import BadFileError

TIMES = "Selection\tView\tBegin Time (s)\tEnd Time (s)"
RAVEN = (
    f"{TIMES}\tLow Freq (Hz)\tHigh Freq (Hz)\tPeak Freq (Hz)\tWho\tNotes\n"
    "1\tWaveform 1\t1.5\t2.5\t\t\t\twren\tfaint\n"
    "1\tSpectrogram 1\t1.5\t2.5\t2000\t8000\t4100\twren\tfaint\n"
    "2\tSpectrogram 1\t3\t4\t100\t900\n"
)
AUDACITY = '0.5\t1.5\twren\n\\\t2000.0\t8000.0\n2\t2\t"tick\n\\\t-1\t-1\n3\t4\n'
KALEIDOSCOPE = "FOLDER,IN FILE,OFFSET,DURATION,MANUAL ID\nE:\\pond\\,a.wav,1.5,2,toad\n"
TEXTGRID = """File type = "ooTextFile"
Object class = "TextGrid"

0\n9\n<exists>\n2
"IntervalTier"\n"phrases"\n0\n9\n3\n0\n1\n""\n1\n2.5\n"aé"\n2.5\n9\n""
"TextTier"\n"clicks"\n0\n9\n1\n4\n"tick"
"""


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("annotations")

    def read_text(text, name="labels.txt", **options):
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_annotations(folder / name, **options)

    return read_text


def test_a_raven_selection_counts_once_with_its_band_and_the_users_column(read):
    assert read(RAVEN) == [
        Annotation(1.5, 2.5, "wren", (2000, 8000)),
        Annotation(3, 4, "", (100, 900)),
    ]


def test_a_raven_table_over_several_files_is_timed_within_each(read):
    rows = "1\tS\t10\t11\tC:\\a.wav\t10\twren\n2\tS\t65\t66.5\tC:\\b.wav\t5\ttoad\n"
    assert read(f"{TIMES}\tBegin Path\tFile Offset (s)\tSpecies\n{rows}") == [
        Annotation(10, 11, "wren", file="C:\\a.wav"),
        Annotation(5, 6.5, "toad", file="C:\\b.wav"),
    ]
    with pytest.raises(BadFileError, match="add the measurement File Offset"):
        read(f"{TIMES}\tBegin Path\tOther (s)\tSpecies\n{rows}")


def test_two_columns_of_the_users_in_a_raven_table_are_a_question(read):
    with pytest.raises(LabelColumnError, match="one of 'Who', 'Sex'"):
        read(RAVEN.replace("Notes", "Sex"))


@pytest.mark.parametrize("mark", ".,")
def test_audacity_labels_with_bands_points_and_no_text(read, mark):
    assert read(AUDACITY.replace(".", mark)) == [
        Annotation(0.5, 1.5, "wren", (2000, 8000)),
        Annotation(2, 2, '"tick'),
        Annotation(3, 4),
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_textgrid_gives_the_named_tier(read, encoding):
    content = TEXTGRID.encode(encoding)
    with pytest.raises(LabelColumnError, match="'phrases', 'clicks'"):
        read(content, "a.TextGrid")
    assert read(content, "a.TextGrid", label_column="phrases") == [Annotation(1, 2.5, "aé")]
    assert read(content, "a.TextGrid", label_column="clicks") == [Annotation(4, 4, "tick")]


def test_birdnets_nocall_rows_are_dropped(read):
    text = f"{TIMES}\tCommon Name\tConfidence\n1\tS\t0\t3\tnocall\t1.0\n2\tS\t3\t6\tBlue Jay\t0.4\n"
    assert read(text) == [Annotation(3, 6, "Blue Jay")]


def test_a_kaleidoscope_row_is_an_offset_and_a_duration(read):
    assert read(KALEIDOSCOPE) == [Annotation(1.5, 3.5, "toad", file="E:\\pond/a.wav")]


labels = st.text(st.sampled_from("ab 07é鳥\"',;=+-@|\\<*\t\n"), max_size=8).map(tidy).filter(bool)
marks = st.builds(
    lambda start, length, label, low: Annotation(
        start / 8, (start + length) / 8, label, (low, 2 * low) if low else None
    ),
    st.integers(0, 10**5),
    st.integers(0, 100),
    labels,
    st.integers(0, 10**5),
)


@pytest.mark.parametrize("module", [raven, audacity, spreadsheet])
@given(written=st.lists(marks, min_size=1, max_size=4))
def test_what_is_written_reads_back(read, module, written):
    if module is spreadsheet:
        written = [replace(mark, file=f"{mark.label}.wav") for mark in written]
    # Audacity does not quote, so this cannot be told from a spreadsheet's quoting.
    assume(module is not audacity or not any(re.fullmatch('".*"', mark.label) for mark in written))
    assert read(module.text(written)) == written


def test_ditto_marks_swallow_no_rows(read):
    assert [row.label for row in read('0\t1\twren\n2\t3\t"\n4\t5\t"\n')] == ["wren", '"', '"']


SAMPLES = {
    "raven.txt": RAVEN,
    "audacity.txt": AUDACITY,
    "kaleidoscope.csv": KALEIDOSCOPE,
    "table.csv": "file,label,start,end,low,high\na.wav,wren,1,2.5,100,900\n",
    "one.TextGrid": TEXTGRID.replace("phrases", "label"),
}
insertions = st.sampled_from([*'\t\n,;"\\-0\0²٣', "", "nan", "1e999", "9" * 400])


@pytest.mark.parametrize("name", SAMPLES)
@given(edits=st.lists(st.tuples(st.integers(0, 300), st.integers(0, 3), insertions), max_size=5))
def test_a_damaged_file_gives_sound_rows_or_a_cause(read, name, edits):
    text = SAMPLES[name]
    for place, removed, inserted in edits:
        place %= len(text)
        text = text[:place] + inserted + text[place + removed :]
    with suppress(BadFileError):
        for row in read(text, name):
            assert 0 <= (row.start or 0) <= (1e7 if row.end is None else row.end) <= 1e7
            assert row.band is None or 0 <= row.band[0] < row.band[1] < float("inf")


# The start of a name: how many rows, and the first row's times, label and band.
REAL_FILES = {
    "558_marron1": (42, 0, 4.142, "SIL", None),
    "cold_forest": (160, 0.595, 1.053, "1", (3324.9, 5152.3)),
    "spinetail": (18, 0.101, 0.368, "SP", (6441.1, 12296.6)),
    "early_soundscape": (27, 0, 3, "Black-capped Chickadee", None),
    "v2.0_soundscape.BirdNET.results": (33, 0, 3, "Black-capped Chickadee", None),
    "v2.0_soundscape.BirdNET.selection": (33, 0, 3, "Black-capped Chickadee", (150, 12000)),
    "AM20": (166, 26.942, 28.763, "bird", None),
    "67674121": (773, 9.754, 9.985, "fish", (25, 208.6)),
    "7817": (5, 23.376, 27.183, "CE", (495.3, 3402.7)),
    "AMAR173": (557, 6.041, 9.226, "Seal", (0, 2478)),
    "EmptyExample": (0,),
    "MSD-0003": (10, 1.898, 4.111, "WOTH", (1326.3, 3266.5)),
    "Recording_1": (112, 0.752, 1.22, "EATO", (2816.5, 4650.9)),
    "1286": (167, 6.722, 7.069, "fq", None),
}


def test_every_real_file(shared_data):
    files = [f for f in shared_data.glob("formats/*/*") if f.suffix.lower() in LABEL_SUFFIXES]
    assert len(files) >= len(REAL_FILES)
    for file in files:
        (expected,) = (facts for start, facts in REAL_FILES.items() if file.name.startswith(start))
        rows = read_annotations(file)
        found = [len(rows)]
        for first in rows[:1]:
            band = first.band and tuple(round(bound, 1) for bound in first.band)
            found += [round(first.start, 3), round(first.end, 3), first.label, band]
        assert tuple(found) == expected, file.name
        assert not any(row.fault for row in rows), file.name
