"""Data sets: reading, roles of columns, the audit and folds."""
