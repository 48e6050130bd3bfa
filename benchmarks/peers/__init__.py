"""rememo beside basic-memory and MemPalace, in one run."""
