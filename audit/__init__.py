"""Corpus scans, model audits, their statistics, the run store and reports."""
