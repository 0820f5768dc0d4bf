"""Several methods or settings on the same folds."""

from pages.widgets.frame import next_step, page
from pages.widgets.session import current, current_dataset

with page("compare", "Which method and settings suit your recordings? With the papers' baselines."):
    from pages.widgets.comparison import show_comparison
    from pages.widgets.experiments import experiment_form

    experiment_form(current_dataset())
    if entry := current("evaluations"):
        show_comparison(entry)
    next_step("train", "Make a model with the method that you chose.")
