"""The HTML report: the page, its formulas and its drawings."""
