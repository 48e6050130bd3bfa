"""What a session is told as it starts, as it takes up earlier work, and after a compaction."""
