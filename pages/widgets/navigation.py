"""The app's pages. A page's address is the name of its file: /identify for pages/identify.py."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Page:
    group: str
    name: str
    title: str
    symbol: str

    @property
    def script(self) -> str:
        return "app.py" if self.name == "home" else f"pages/{self.name}.py"

    @property
    def icon(self) -> str:
        return f":material/{self.symbol}:"


GROUPS = ("", "Your recordings", "Learn", "Advanced")

PAGES = {
    page.name: page
    for page in (
        Page("", "home", "Home", "home"),
        Page("Your recordings", "examples", "Examples", "library_music"),
        Page("Your recordings", "train", "Train and check", "model_training"),
        Page("Your recordings", "identify", "Identify a clip", "graphic_eq"),
        Page("Your recordings", "scan", "Scan a folder", "manage_search"),
        Page("Your recordings", "review", "Review", "checklist"),
        Page("Your recordings", "results", "Results", "calendar_month"),
        Page("Learn", "archetypes", "Archetypes", "change_history"),
        Page("Learn", "deep_dictionaries", "Deep dictionaries", "layers"),
        Page("Learn", "map_of_sounds", "Map of sounds", "scatter_plot"),
        Page("Learn", "local_vector_pairs", "Local-vector pairs", "join"),
        Page("Learn", "nearest_or_simplex", "Nearest or simplex", "compare"),
        Page("Learn", "conv_codes", "Conv-codes", "barcode"),
        Page("Advanced", "compare", "Compare methods", "leaderboard"),
        Page("Advanced", "workspace", "Workspace", "folder_open"),
    )
}
