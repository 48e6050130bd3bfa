"""Add-ons that ship with rememo. Each is off until it is enabled."""
