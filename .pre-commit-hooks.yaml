- id: gpverify
  name: gpverify
  description: Check the derivations at the paths of [tool.gpverify], or in ./proofs.
  entry: gpverify check
  language: python
  # Passing the changed files would run every changed Python file as a proof.
  pass_filenames: false
  files: (?i)(\.(md|markdown|qmd|rmd|tex|ipynb|txt|py|json)|(^|/)pyproject\.toml)$
