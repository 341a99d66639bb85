"""Logistic regression: by Newton's method, by two descents, and as `glm` reports it."""
