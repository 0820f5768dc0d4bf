from pages.widgets.frame import next_step, page

with page("train"):
    next_step("home")
