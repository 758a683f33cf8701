"""Runs on disk, and the DuckDB views over them. Nothing here imports torch."""
