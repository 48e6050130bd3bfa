"""One module for each kind of source. Each has an `IMPORTER`."""
