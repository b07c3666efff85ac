"""What both ways in produce and the audit judges: statements, steps, claims and their slips."""
