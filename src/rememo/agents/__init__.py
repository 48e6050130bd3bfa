"""Background agents: the bundled add-on that starts, supervises and ends them."""
