"""Find a model's classes in folders of long recordings."""

from pages.widgets.frame import next_step, page

with page("scan", "Find the calls of a model's classes in any amount of audio."):
    from pages.widgets.scan_form import scan_form
    from pages.widgets.scan_state import show_current_scan

    scan_form()
    show_current_scan()
    next_step("review", "Check some detections: that tells you how far to trust the rest.")
