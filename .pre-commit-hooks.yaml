- id: gpverify
  name: gpverify
  description: Check the derivations at the paths of [tool.gpverify], or in ./proofs.
  entry: gpverify check
  language: python
  # Passing the changed files would run every changed Python file as a proof.
  pass_filenames: false
  # A document may pull in a file of any name, and pre-commit does not list deleted files.
  always_run: true
