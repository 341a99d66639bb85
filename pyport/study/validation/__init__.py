"""Scoring models on rows that they have not seen, and how sure those scores are."""
