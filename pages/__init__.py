"""The app's pages: one short script each, built from the parts in `widgets`."""
