"""The Gamma-Poisson proofs, for other proofs to build on."""

from pathlib import Path

# A wheel holds the proofs in this folder. A checkout keeps them at its top level.
if not (Path(__file__).parent / "mixture.py").exists():
    __path__ = [str(Path(__file__).parents[3] / "proofs")]
