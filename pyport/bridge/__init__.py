"""Getting R, calling it, and passing values both ways. It knows nothing of the notebook."""
