"""`Memory`, and the work behind it that draws on several of the packages below."""
