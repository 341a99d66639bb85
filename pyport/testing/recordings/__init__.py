"""R's answers on disk: what they depend on, how they are stored, and when they are stale."""
