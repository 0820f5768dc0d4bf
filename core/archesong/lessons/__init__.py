"""What the teaching pages compute, with the engine that classifies. One module a subject."""
