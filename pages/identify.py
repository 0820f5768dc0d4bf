from pages.widgets.frame import next_step, page

with page("identify"):
    next_step("home")
