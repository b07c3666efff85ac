def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="run seeded samples at full length")
