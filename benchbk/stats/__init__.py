"""Metrics, ranks and tests, as pure functions of arrays and tables."""
