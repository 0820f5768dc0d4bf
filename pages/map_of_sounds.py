"""A t-SNE map of the frames of a dataset, with each class's atoms."""

from pages.widgets.lesson import lesson_page

with lesson_page(
    "map_of_sounds",
    "t-SNE of frames, with each class's archetypes",
    exercise="In *Two ways to fit atoms*, raise the number of atoms. The atoms fitted on the map "
    "soon outline their class. Why do they still explain so little of its sound?",
    answer="They enclose two numbers a frame, and a frame has 390. t-SNE keeps who is near whom "
    "and bends everything else, so a frame at the edge of the picture need not be extreme as a "
    "sound. Atoms fitted in feature space are chosen to rebuild all 390 values, wherever the map "
    "then puts them. A classifier uses only those.",
) as lesson:
    from pages.widgets.sound_map import show_part

    show_part(lesson)
