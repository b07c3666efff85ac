"""How a curve behaves at the end of an interval, which decides limits and convergence."""
