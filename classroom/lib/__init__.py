"""Plumbing that every app may use. It imports no app."""
