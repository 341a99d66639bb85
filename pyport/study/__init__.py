"""Comparing and training classifiers on a user's own table.

`compare` and `train` read the table with `data`, score models with `validation`, and return one of
the `results`. `model` is what `train` saves.
"""
