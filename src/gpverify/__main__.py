"""`python -m gpverify`."""

from gpverify.cli import main

raise SystemExit(main())
