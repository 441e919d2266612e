"""Many recordings: planning the work, running it anywhere, and resuming it."""
