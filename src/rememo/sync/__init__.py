"""Memory across machines and teams, on git."""
