"""The commands: thin calls to the public API."""
