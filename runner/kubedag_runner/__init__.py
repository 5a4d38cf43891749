"""Runs one attempt of one task and reports it."""
