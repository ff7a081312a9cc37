"""From stored results to the files under reports/, without losing what was published before."""
