"""What is queued, kept and skipped in a round, and what changed since the last."""
