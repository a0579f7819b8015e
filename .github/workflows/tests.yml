name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.13"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
          cache: pip
      - name: Install as a user does
        run: python -m pip install .
      - name: Run the README's first command
        run: satcausal integrate examples/health/studies.toml -o report.html
      - name: Run clingo on the installed rules
        run: satcausal integrate examples/chain/studies.toml --method asp
      - name: Install for the tests
        run: python -m pip install -e ".[test]"
      - run: pytest
        env:
          PYTHONUTF8: "1" # for the files that the tests themselves write

  lint:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
      - run: python -m pip install -e ".[dev]"
      - run: ruff check . && ruff format --check .
      - run: mypy
      - run: lint-imports --no-cache
      - run: zensical build --strict --clean
