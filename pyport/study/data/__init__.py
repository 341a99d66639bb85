"""From a user's table to labelled rows that are safe to split."""
