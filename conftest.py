"""Keeps every test, example and bundled proof out of the user's own cache folder."""

import tempfile

import pytest


def pytest_configure(config):
    home, patch = tempfile.TemporaryDirectory(), pytest.MonkeyPatch()
    patch.setenv("GPVERIFY_HOME", home.name)
    config.add_cleanup(home.cleanup)
    config.add_cleanup(patch.undo)
