"""Speed and memory beside the fastest peer, and the simulations behind the verdicts."""
