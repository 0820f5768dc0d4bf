from pages.widgets.frame import next_step, page

with page("examples"):
    next_step("home")
