"""Find out which way of predicting bankruptcy really works on your imbalanced data."""

from benchbk.errors import InputError
from benchbk.hooks import Component, Download, Method, Metric, Source, hookimpl

__all__ = ["Component", "Download", "InputError", "Method", "Metric", "Source", "hookimpl"]
