"""Bring recordings in, mark the calls in long ones, and listen to the examples."""

from pages.widgets.example_views import choose_view, next_view, show_view
from pages.widgets.frame import guarded, page
from pages.widgets.session import current_dataset

with page("examples", "The labelled sounds that a model learns from.") as title_row:
    with title_row:
        view = choose_view()
    with guarded():
        show_view(view, current_dataset())
    next_view(view, current_dataset())
