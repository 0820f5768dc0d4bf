"""How the intermediate matching kernel compares two sets of vectors."""

from pages.widgets.lesson import lesson_page

with lesson_page(
    "local_vector_pairs",
    "The intermediate matching kernel (IMK)",
    exercise="In *Pairs*, add ten points to the middle of set A. Then add one point right "
    "beside a virtual vector. Which change moves the kernel more, and why?",
    answer="Usually the single point. A virtual vector takes one point from each set and ignores "
    "the rest, so points that none of them takes change nothing, however many they are. That is "
    "how a short call can be compared with a long one. It is also why one stray sound near an atom "
    "can matter.",
) as lesson:
    from pages.widgets.pairs import show_part

    show_part(lesson)
