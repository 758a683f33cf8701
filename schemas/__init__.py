"""Words, tables, manifests and errors that every other package shares."""
