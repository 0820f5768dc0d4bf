from pages.widgets.frame import next_step, page

with page("workspace"):
    next_step("home")
