"""Archetypal analysis, one claim at a time."""

from pages.widgets.lesson import lesson_page

with lesson_page(
    "archetypes",
    "Archetypal analysis: describing data by its extremes",
    exercise="Under **Corners**, add one point in the empty middle of the three clusters, then one "
    "far beyond one of them. Which moves the atoms, and which moves the k-means centres?",
    answer="The inner point is already a mix of the atoms. Its residual is zero, so the best atoms "
    "stay where they were. The outer point has a residual, and draws an atom towards it. A k-means "
    "centre is the mean of its points, so either point moves one, by about a thirtieth of its "
    "distance. Archetypes depend on the few points at the edge; centres on all points alike.",
) as lesson:
    from pages.widgets import archetype_basics, archetype_fitting, archetype_table

    lesson.show(
        {
            "corners": ("Corners", archetype_basics.corners),
            "weights": ("Weights", archetype_basics.weights),
            "recipes": ("Many recipes", archetype_basics.many_recipes),
            "steps": ("Steps", archetype_fitting.steps),
            "starts": ("Starts", archetype_fitting.starts),
            "outliers": ("Outliers", archetype_fitting.outliers),
            "spare": ("Spare atoms", archetype_basics.spares),
            "count": ("How many?", archetype_fitting.how_many),
            "table": ("Your table", archetype_table.table),
        }
    )
