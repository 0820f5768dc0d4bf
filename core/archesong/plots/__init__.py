"""Plotly figures of the engine's results, for the app and for notebooks. One module a subject."""
