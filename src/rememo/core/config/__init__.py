"""Settings: what exists (`options`), reading them (`settings`) and changing them (`editor`)."""
