"""Metrics and charts of a schedule."""
