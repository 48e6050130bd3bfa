"""Settings: what exists (`options`), what is in force (`settings`), and where (`file`)."""
