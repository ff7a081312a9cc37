"""From a board of results to tables, figures and pages."""
