"""Metrics and gates, as pure functions."""
