"""gpverify audits derivations in probability and Bayesian statistics."""
