"""Grids of datasets × methods × classifiers × repeats: reading them, running them and keeping their results."""
