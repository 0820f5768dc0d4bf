"""The parts of the page Conv-codes."""

import numpy as np
import streamlit as st

from archesong.classifiers import ConvCodeClassifier, MinHashClassifier
from archesong.classifiers.conv_codes import HashingClassifier
from archesong.classifiers.dictionaries import class_slices
from archesong.lessons.hash_trace import (
    MOST_TRAINING_FRAMES,
    CodedFrame,
    HashLesson,
    bloom_trace,
    hash_lesson,
    min_hash_trace,
    sweep,
)
from archesong.plots.hashing import (
    bloom_figure,
    min_hash_figure,
    similarities_figure,
    super_frame_figure,
    sweep_figure,
    votes_figure,
)
from pages.widgets.lesson import Lesson, download_atoms, show_figure
from pages.widgets.lesson_sounds import (
    Sounds,
    class_colours_of,
    example_title,
    play_frame,
    remembered,
    show_clickable,
)
from pages.widgets.plane_controls import above
from pages.widgets.text import counted, plain

PARTS = {
    "code": "A frame becomes a vote",
    "min-hash": "Min-hash needs one look-up",
    "collisions": "Short codes collide",
}

_SET_SIZES = (1, 2, 4, 8, 16)
_LENGTHS = (8, 32, 128, 1024, 4096)


def show_part(lesson: Lesson, part: str) -> None:
    sounds = Sounds(lesson)
    hashes = sounds.compute("Learning the atoms", lambda p: hash_lesson(sounds.dataset, progress=p))
    if not hashes:
        return
    if part == "collisions":
        _collisions(lesson, sounds, hashes)
    else:
        (_conv_code if part == "code" else _min_hash)(lesson, hashes)
    atoms, classes, _ = hashes.dictionaries
    dictionaries = [atoms[own] for own in class_slices(classes)]
    download_atoms(dict(zip(hashes.sample.frames.classes, dictionaries, strict=True)))
    st.caption(
        f"{sounds.statement(hashes.sample)} {counted(len(hashes.held_out), 'example')} held out, "
        + ("in whole recordings" if hashes.whole_recordings else "from the training recordings")
        + f". Atoms and tables learn from up to {MOST_TRAINING_FRAMES} frames a class of the rest."
    )


@remembered
def _conv_code_table(hashes: HashLesson, set_size: int, n_bits: int) -> ConvCodeClassifier:
    return hashes.table(ConvCodeClassifier(set_size=set_size, n_bits=n_bits))


@remembered
def _min_hash_table(hashes: HashLesson, set_size: int, seed: int) -> MinHashClassifier:
    return hashes.table(MinHashClassifier(set_size=set_size, random_state=seed))


def _steps(lesson: Lesson, label: str, key: str, values: tuple[int, ...], default: int) -> int:
    options = {value: str(value) for value in values}
    return lesson.select(label, key, options, default, widget=st.select_slider, width=130)


@remembered
def _clearest(hashes: HashLesson) -> dict[int, int]:
    return hashes.clearest(hashes.table(ConvCodeClassifier()))


def _frame(lesson: Lesson, hashes: HashLesson) -> int:
    sample, clearest = hashes.sample, _clearest(hashes)
    calls = {number: f"{number + 1}. {example_title(sample, number)}" for number in clearest}
    label = "A held-out example (the easiest come first)"
    call = lesson.select(label, "call", calls, clears=("frame",), width=330)
    rows = sample.frames.rows(call)
    return int(
        rows[lesson.stepper("Frame", "frame", 1, len(rows), clearest[call] + 1, width=125) - 1]
    )


def _show_start(hashes: HashLesson, frame: int, table: HashingClassifier) -> CodedFrame:
    """The steps that both methods share, as far as the heading of the effective set."""
    sample, coded = hashes.sample, hashes.coded(frame, table)
    votes = hashes.votes(sample.frames.owners[frame], table)
    left, right = st.columns([3, 2], gap="medium")
    with left, st.container(gap=None):
        st.markdown("**The example.** Each tick is one frame's vote. Click one to follow it.")
        show_clickable(
            votes_figure(sample, frame, votes, class_colours_of(sample)), "votes", "frame"
        )
    with right, st.container(gap=None):
        st.markdown("**1. Super-frame:** neighbouring spectra, compressed.")
        figure = super_frame_figure(hashes.super_frame(frame), coded.vector, sample)
        show_figure(figure, "super-frame")
    return coded


def _weights_sentence(coded: CodedFrame) -> str:
    return (
        f"**2. Convex weights** on all classes' atoms: {np.count_nonzero(coded.weights)} are above "
        f"zero. **3. Effective set:** the {len(coded.members)} heaviest, with "
        f"{coded.weights[coded.members].sum():.0%} of the weight."
    )


def _show_tally(hashes: HashLesson, frame: int, table: HashingClassifier, vote: str) -> None:
    frames = hashes.sample.frames
    number = frames.owners[frame]
    shares = hashes.votes(number, table).mean(axis=0)
    best, truth = frames.classes[shares.argmax()], frames.label(number)
    verdict = "which is right" if best == truth else f"but it is {plain(truth)}"
    words, sound = st.columns([3, 2], gap="medium", vertical_alignment="center")
    with words, st.container(key="vote"):
        st.markdown(
            f"**6. Vote.** This frame {vote}. The whole example goes to **{plain(best)}** with "
            f"{shares.max():.0%} of its {counted(len(frames.sets[number]), 'vote')}, {verdict}."
        )
    with sound:
        play_frame(hashes.sample, frame)


def _conv_code(lesson: Lesson, hashes: HashLesson) -> None:
    with st.container(horizontal=True, gap="medium"):
        frame = _frame(lesson, hashes)
        set_size = _steps(lesson, "Set size", "size", _SET_SIZES, 4)
        table = _conv_code_table(hashes, set_size, _steps(lesson, "Bits", "bits", _LENGTHS, 1024))
    coded = _show_start(hashes, frame, table)
    trace, colours = bloom_trace(table, coded.members), class_colours_of(hashes.sample)
    names = hashes.sample.frames.classes
    n_on, lost = int(trace.bits.sum()), trace.positions.size - int(trace.bits.sum())
    with st.container(gap=None):
        st.markdown(
            f"{_weights_sentence(coded)} **4. Bloom filter:** Murmur3 (solid) and SpookyHash "
            f"(dotted) each turn on one bit a member: {n_on} in all"
            + (f", as {lost} fell on a bit that was on already." if lost else ".")
        )
        show_figure(bloom_figure(coded, trace, table, colours), "conv-code")
    shared, either = (
        int(bits.sum()) for bits in (trace.bits & trace.medoid_bits, trace.bits | trace.medoid_bits)
    )
    words, equation = st.columns([3, 2], gap="medium", vertical_alignment="center")
    words.markdown(
        f"**5. Jaccard similarity** to each of the {len(table.medoids_)} medoids, or typical "
        "training codes: the bits that both codes have, over the bits that either has. The "
        "closest gives:"
    )
    equation.latex(
        rf"J(c,m) = \frac{{|c \wedge m|}}{{|c \vee m|}} = \frac{{{shared}}}{{{either}}}"
        f" = {trace.similarities.max():.2f}"
    )
    show_figure(similarities_figure(trace, table, colours), "jaccard")
    voted = " and ".join(f"**{plain(names[target])}**" for target in trace.winners)
    vote = f"votes for {voted}" if voted else "shares no bit with any medoid, and abstains"
    _show_tally(hashes, frame, table, vote)


def _min_hash(lesson: Lesson, hashes: HashLesson) -> None:
    with st.container(horizontal=True, gap="medium"):
        frame = _frame(lesson, hashes)
        set_size = _steps(lesson, "Set size", "size", _SET_SIZES, 4)
        seed = lesson.seed(width=125, help="Another seed shuffles the atoms differently.")
    table = _min_hash_table(hashes, set_size, seed)
    coded = _show_start(hashes, frame, table)
    trace, colours = min_hash_trace(table, coded.members), class_colours_of(hashes.sample)
    with st.container(gap=None):
        st.markdown(
            f"{_weights_sentence(coded)} **4. Min-hash:** in one fixed shuffle of the atoms, "
            f"member {trace.ranks.argmin() + 1} comes first. **5. Look-up:** its slot holds the "
            "class that most training frames with this min-hash had."
        )
        show_figure(min_hash_figure(coded, trace, table, colours), "min-hash")
    voted = plain(hashes.sample.frames.classes[trace.winner])
    _show_tally(hashes, frame, table, f"votes for **{voted}**")
    words, equation = st.columns([3, 2], gap="medium", vertical_alignment="center")
    words.markdown(
        "No medoid is searched. Over all shuffles, two sets get the same min-hash exactly as often "
        "as their Jaccard similarity says. But one shuffle keeps one member and forgets the rest: "
        "change the seed, and votes change."
    )
    equation.latex(r"\Pr[h(S) = h(T)] = \frac{|S \cap T|}{|S \cup T|}")


def _collisions(lesson: Lesson, sounds: Sounds, hashes: HashLesson) -> None:
    found = sounds.compute(
        "Trying sizes of code", lambda progress: sweep(hashes, _SET_SIZES, _LENGTHS, 0, progress)
    )
    if not found:
        return
    stage = above("Too few bits make unrelated frames alike")
    with stage.controls:
        with st.container(horizontal=True, gap="medium"):
            set_size = _steps(lesson, "Set size", "size", _SET_SIZES, 4)
            n_bits = _steps(lesson, "Bits", "bits", _LENGTHS, 1024)
        units = {"frames_right": "Accuracy of frames", "examples_right": "Of whole examples"}
        unit = lesson.buttons("Accuracy", "unit", units, label_visibility="collapsed")
    stage.words.markdown(
        "Two frames are unrelated if their sets have no atom in common. With sets of $k$ atoms and "
        r"$m$ bits, their codes still overlap with probability about $1 - e^{-(2k)^2/m}$. A few "
        "stray bits cost little; once most bits are on, every medoid looks alike. A whole example "
        "survives many wrong votes, as long as they scatter."
    )
    outcome, min_hash = found.conv_codes[set_size][n_bits], found.min_hash[set_size]
    left, right = st.columns(2, gap="medium")
    with left, st.container(gap=None, key="collided"):
        st.markdown(f"**Collisions: {outcome.collisions:.1%}** of unrelated frames share a bit.")
        show_figure(sweep_figure(found, "collisions", set_size, n_bits), "collisions")
    with right, st.container(gap=None):
        st.markdown(
            f"**Accuracy: {getattr(outcome, unit):.0%}**; min-hash {getattr(min_hash, unit):.0%}; "
            f"chance {1 / len(hashes.sample.frames.classes):.0%}."
        )
        show_figure(sweep_figure(found, unit, set_size, n_bits), "hash-accuracy")
    st.caption("A frame that shares no bit with any medoid abstains, and counts as wrong.")
