"""Corpora in: files of every usual format become records, and records become passages."""
