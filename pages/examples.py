"""Bring recordings in, label them and listen to them."""

from pages.widgets.frame import next_step, page
from pages.widgets.session import current_dataset

with page("examples", "The labelled recordings that a model learns from."):
    from pages.widgets.example_table import show_examples
    from pages.widgets.importing import import_recordings

    import_recordings(current_dataset())
    show_examples(current_dataset())
    next_step("train", "Turn these examples into a model.")
