"""What comes in without being asked for: conversations, and checkpoints built from them."""
