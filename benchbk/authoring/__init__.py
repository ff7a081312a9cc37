"""For plugin authors: starter files and contract checks."""
