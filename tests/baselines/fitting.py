"""The comparison methods at a size that fits in milliseconds."""

from archesong.model import METHODS

SMALL = {
    "n_atoms": 5,
    "n_gaussians": 16,
    "most_components": 4,
    "n_centres": 16,
    "n_shared": 3,
    "n_trees": 15,
    "n_units": 32,
}


def small(name, **settings):
    classifier = METHODS[name].classifier()
    own = {key: value for key, value in SMALL.items() if key in classifier.settings}
    if name == "gumi":
        # With a component for each note, no class would shift a mean.
        own["n_gaussians"] = 2
    return classifier.set_params(**own | settings)
