"""What memory learns from sessions: handoffs, facts, lessons, and the slots' own few lines."""
