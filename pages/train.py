"""Train a model on a dataset, and see how well it will do."""

from pages.widgets.frame import next_step, page
from pages.widgets.session import current_dataset, current_model

with page("train", "Make a model from a dataset, and see how often it will be right."):
    from archesong.workspace.datasets import open_dataset
    from pages.widgets.check import show_model
    from pages.widgets.training import training_form

    training_form(current_dataset())
    show_model(current_model(), current_dataset())
    if any(example.marked for example in open_dataset(current_dataset()).examples):
        next_step("scan", "Let the model listen to all of your recordings.")
    else:
        next_step("identify", "Try the model on a recording that it has not heard.")
