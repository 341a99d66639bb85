"""Comparing and training classifiers on a user's own table."""
