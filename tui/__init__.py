"""The Textual app. It reads runs through DuckDB and never imports torch."""
