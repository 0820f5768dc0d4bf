"""How conv-codes and min-hash turn a frame into a vote."""

from pages.widgets.lesson import lesson_page

with lesson_page(
    "conv_codes",
    "Audio hashing with convex codes and Bloom filters",
    exercise="With 1,024 bits and sets of 4, how often should two frames that have no atom in "
    "common still share a bit? Estimate it, then check in *Short codes collide*.",
    answer="Each code has up to 8 bits on. Each of one code's 8 bits hits one of the other's with "
    "probability 8/1,024, so the chance of at least one hit is about 8 × 8/1,024, or 6%. The "
    "measured share differs a little, because some atoms are used far more than others. Such a "
    "collision gives a similarity of only 1/15, against 2/14 for one shared atom, so it rarely "
    "decides a vote.",
) as lesson:
    from pages.widgets.hashing import PARTS, show_part

    show_part(lesson, lesson.claims(PARTS))
