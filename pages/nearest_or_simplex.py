"""The two rules by which an atom selects a local vector."""

from pages.widgets.lesson import lesson_page

with lesson_page(
    "nearest_or_simplex",
    "Two ways for an atom to select a local vector",
    exercise="In *Where they must differ*, leave P, Q and the top atom where they are. "
    "Can you make the simplex rule change its choice by dragging one of the other two atoms? "
    "And the nearest rule?",
    answer="The simplex rule, yes: drag the right-hand atom upwards. The top atom's weight is the "
    "height above the opposite side, so tilting that side changes which point is higher. The "
    "nearest rule, never: a distance depends on one atom and one point alone.",
) as lesson:
    from pages.widgets.selection_rules import PARTS

    lesson.show(PARTS)
