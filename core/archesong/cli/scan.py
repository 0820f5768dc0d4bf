"""`archesong scan`."""

from pathlib import Path
from typing import Annotated

import typer

from archesong.cli.terminal import (
    NOTHING_DONE,
    SOME_FAILED,
    MovedEmbeddingOption,
    progress_bar,
    say,
)
from archesong.errors import SettingError

_MOST_NAMED_FILES = 20


def scan(
    model_file: Annotated[Path, typer.Argument(metavar="MODEL", help="A file that `train` wrote.")],
    inputs: Annotated[
        list[Path], typer.Argument(metavar="INPUT...", help="Recordings, folders or a table.")
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FOLDER", help="Where the results go.")
    ],
    threshold: Annotated[
        list[str] | None,
        typer.Option(metavar="[CLASS=]X", help="The lowest confidence of a detection, 0 to 1."),
    ] = None,
    zone: Annotated[
        str | None, typer.Option(metavar="NAME", help="Your time zone, such as Europe/Berlin.")
    ] = None,
    recorder_zone: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The zone of times in file names, if it is not yours."),
    ] = None,
    sites: Annotated[
        str | None, typer.Option(metavar="FROM", help="auto, recorder, or a folder level.")
    ] = None,
    export: Annotated[
        list[str] | None, typer.Option(metavar="KIND", help="Also write raven, audacity or clips.")
    ] = None,
    jobs: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, max=1024, help="Threads; all cores if not given."),
    ] = None,
    block_seconds: Annotated[
        float | None, typer.Option(metavar="S", help="Audio that a thread holds at a time.")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Scan on this Dask cluster.")
    ] = None,
    embedding: MovedEmbeddingOption = None,
) -> None:
    """Find calls in recordings of any length. Run it again to carry on after a stop."""
    from archesong import load_model, survey
    from archesong.datasets.moves import shared_folder
    from archesong.survey.durations import spoken
    from archesong.survey.exports import checked_kind, export_beside
    from archesong.survey.identity import target_classes
    from archesong.survey.moving import lost_recordings
    from archesong.threads import limit_threads, thread_count

    kinds = [checked_kind(kind) for kind in export or []]
    model = load_model(model_file, embedding)
    with progress_bar() as progress, limit_threads(jobs or thread_count()):
        stored = survey.scan(
            model,
            inputs,
            output,
            threshold=_thresholds(threshold or [], target_classes(model)),
            zone=zone,
            recorder_zone=recorder_zone,
            sites=sites,
            scheduler=scheduler,
            block_seconds=block_seconds,
            progress=progress,
        )
        exported = [export_beside(stored, kind, progress) for kind in dict.fromkeys(kinds)]

    files, events = stored.files(), stored.events()
    failed, done = files[files["outcome"] == "failed"], files[files["outcome"] == "done"]
    for file in failed[:_MOST_NAMED_FILES].itertuples():
        say(f"Could not read {file.file}: {file.cause}")
    if len(failed) > _MOST_NAMED_FILES:
        say(f"Could not read {len(failed) - _MOST_NAMED_FILES:,} more; files.csv has the causes.")
    if lost := lost_recordings(files):
        say(f"Kept the results of {len(lost):,} of the recordings, gone from {shared_folder(lost)}")
    for reason, count in done["no_clock"][done["clock"].isna()].value_counts().items():
        say(f"No clock time for {count:,} of the recordings: {reason}.")
    detections = int(stored.reaches(events).sum())
    say(
        f"Scanned {len(done):,} of {len(files):,} recordings ({spoken(done['analysed'].sum())}). "
        f"Detections: {detections:,}, in {output / 'detections.csv'}. "
        f"Candidates below the threshold: {len(events) - detections:,}."
    )
    for folder in exported:
        say(f"Exported to {folder}")
    if len(failed):
        raise typer.Exit(SOME_FAILED if len(done) else NOTHING_DONE)


def _thresholds(given: list[str], classes: tuple[str, ...]) -> dict[str, float]:
    """`--threshold X` for every class, and `--threshold CLASS=X` for one, in either order."""
    thresholds: dict[str, float] = {}
    for text in sorted(given, key=lambda text: "=" in text):
        label, _, number = text.rpartition("=")
        try:
            thresholds |= dict.fromkeys([label] if label else classes, float(number))
        except ValueError:
            raise SettingError(f"--threshold takes X or CLASS=X, not {text!r}") from None
    return thresholds
