"""rememo as the memory of agents that people build themselves. Each module needs its extra."""
