"""Archetypal analysis of points in the plane."""

from pages.widgets.lesson import lesson_page

with lesson_page(
    "archetypes", "Archetypal analysis", exercise="Add a point.", answer="Click."
) as lesson:
    from archesong.archetypes import ArchetypalAnalysis
    from archesong.lessons.point_sets import SET_TITLES, point_set
    from archesong.plots.scene import INK, Dots, Outline, Scene
    from pages.widgets.point_editor import edited, place_of, point_editor

    name = lesson.select("Points", "set", SET_TITLES, clears=("edits",))
    cloud = edited(lesson, point_set(name))
    model = ArchetypalAnalysis(lesson.slider("Atoms", "atoms", 1, 20, 3), random_state=0)
    atoms = model.fit(cloud.points).archetypes_
    marks = [
        Dots(cloud.points, "Points", ids=cloud.ids.tolist()),
        Outline(atoms, fill=0.1),
        Dots(atoms, "Atoms", size=14, symbol="diamond"),
        Dots(place_of(lesson, "probe", (0.5, 0.5)), "Probe", size=14, colour=INK, handle="probe"),
    ]
    point_editor(lesson, [Scene(marks)], "archetypes")
