"""The user's rules: adding them, learning them from sessions, and bringing each at its moment."""
