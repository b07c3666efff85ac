"""From a file to its prose, formulas and directives, with includes and macros resolved."""
