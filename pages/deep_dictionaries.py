"""Deep archetypal analysis, one claim at a time."""

from pages.widgets.lesson import lesson_page

with lesson_page(
    "deep_dictionaries",
    "Deep archetypal analysis: archetypes of the weights, layer upon layer",
    exercise="Under **Three layers**, choose the triangle mixture and three atoms. Before you "
    "look: where will the atoms of layer 3 lie? Could any setting put one outside layer 1's "
    "polytope?",
    answer="On the same three corners. The weights of layer 1 fill a triangle whose corners are "
    "the pure recipes, such as (1, 0, 0). Those are the archetypes of the weights, so each layer "
    "copies the last. And no: a deep atom is a convex mix of the atoms above it, so it can never "
    "leave their polytope.",
) as lesson:
    from pages.widgets import deep_parts

    lesson.show(
        {
            "three": ("Three layers", deep_parts.three_layers),
            "mix": ("What an atom mixes", deep_parts.family),
            "nine": ("Nine layers", deep_parts.nine_layers),
            "when": ("When atoms move", deep_parts.not_a_law),
            "sizes": ("Your own layers", deep_parts.own_sizes),
            "dimensions": ("Many dimensions", deep_parts.dimensions),
        }
    )
