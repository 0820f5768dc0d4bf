"""The home page."""

from pages.widgets.frame import next_step, page

with page("home", "Sub", title="Archesong"):
    from archesong.datasets import Example
    from archesong.samples import SAMPLE_CLIPS
    from pages.widgets.sound import show_sound

    show_sound(Example(min(SAMPLE_CLIPS.iterdir())).read(), key="home")
    next_step("examples")
