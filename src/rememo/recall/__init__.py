"""What comes out: search results, recall for a prompt, and the brief for a session."""
