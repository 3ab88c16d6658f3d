name: Test

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    # Monthly: browsers, runners and package indexes change under a book that does not.
    - cron: "17 5 3 * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
      - uses: actions/setup-node@v7
        with:
          node-version: 26
      - run: make lint
      - run: make test ALL=1
      - run: make rehearse-binder rehearse-install
