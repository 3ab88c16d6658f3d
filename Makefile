# Only installs uv, which then finds or downloads the Python of .python-version.
PYTHON ?= python3
PYTHON_VERSION := $(shell cat .python-version)
PORT ?= 8000
BIN := .venv/bin
UV := .cache/uv/bin/uv
ESLINT := tools/eslint/node_modules/.bin/eslint
READY := .venv/.installed-$(PYTHON_VERSION)
PACKAGES := --quiet --requirement requirements.txt --editable .

.PHONY: serve book test test-browsers lint lab bench pdf has-tex tidy lock rehearse-binder rehearse-install clean

serve: book
	@echo "The book is at http://127.0.0.1:$(PORT)/"
	$(BIN)/python -m http.server $(PORT) --bind 127.0.0.1 --directory _build/html

book: $(READY)
	$(BIN)/jupyter-book build . --warningiserror

# The tests start about a hundred Pythons, which keep every core busy without threads of their own.
test: export OPENBLAS_NUM_THREADS := 1
test: book
	$(BIN)/python -m tools.browsing
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadgroup $(if $(ALL),,--quick)

# In a network namespace, so that the browsers can reach nothing but the tests' own server.
test-browsers: book
	unshare --net --map-root-user sh -c 'ip link set lo up && \
		xvfb-run --auto-servernum --server-args="-screen 0 1400x1000x24" \
		$(BIN)/pytest tests/browsers/main_paths.py'

lint: $(READY) $(ESLINT)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	PYTHONPATH=book/_ext $(BIN)/lint-imports --no-cache --no-logo
	$(ESLINT) --config tools/eslint/eslint.config.mjs --max-warnings 0

lab: $(READY)
	JUPYTER_CONFIG_PATH="$(CURDIR)/.binder/jupyter" \
		$(BIN)/jupyter lab book/welcome.ipynb --notebook-dir .

bench: book
	$(BIN)/python -m benchmarks $(ONLY)

pdf: has-tex $(READY)
	$(BIN)/jupyter-book build . --builder latex --warningiserror
	latexmk -cd -g -xelatex -halt-on-error -silent _build/latex/book.tex || \
		{ grep -A4 '^!' _build/latex/book.log; exit 1; }
	@echo "The book is in _build/latex/book.pdf"

has-tex:
	@{ command -v xelatex && command -v latexmk && kpsewhich texgyrepagella-math.otf && \
		kpsewhich texgyrepagella-regular.otf && kpsewhich pzdr.tfm; } >/dev/null 2>&1 || { \
		echo "The PDF needs XeLaTeX, latexmk and the TeX Gyre fonts. On Debian or Ubuntu:"; \
		echo "  sudo apt-get install texlive-xetex latexmk texlive-fonts-recommended fonts-texgyre fonts-texgyre-math"; \
		echo "Elsewhere, install TeX Live or MacTeX in full."; exit 1; } >&2

tidy: $(READY)
	$(BIN)/python -m tools.tidy book/*.ipynb
	$(BIN)/ruff format
	$(BIN)/python -m assignments pages

lock: $(READY)
	$(UV) pip compile pyproject.toml --quiet $(if $(UPGRADE),--upgrade) \
		--group student --group instructor --group book --group checks \
		--universal --python-version $(PYTHON_VERSION) --no-annotate --custom-compile-command "make lock" \
		--output-file requirements.txt
	$(UV) pip compile pyproject.toml --quiet --group student --constraint requirements.txt \
		--universal --python-version $(PYTHON_VERSION) --no-annotate --custom-compile-command "make lock" \
		--output-file .binder/requirements.txt

rehearse-binder: $(READY)
	$(BIN)/pytest --capture no tests/distribution/rehearse_binder.py

rehearse-install: book
	$(BIN)/pytest tests/distribution/rehearse_install.py

clean:
	rm -rf _build

$(ESLINT): tools/eslint/package-lock.json
	npm ci --prefix tools/eslint --ignore-scripts --no-audit --no-fund
	touch $@

# From the root directory, since pyenv's python3 fails beside a .python-version that it lacks.
$(UV): requirements.txt
	cd / && $(PYTHON) -m venv --clear "$(CURDIR)/.cache/uv"
	.cache/uv/bin/python -m pip install --quiet --constraint requirements.txt uv

# uv takes a third of pip's time, but does not know of a mirror or certificate in pip's settings.
$(READY): requirements.txt pyproject.toml $(wildcard .venv/pyvenv.cfg) | $(UV)
	$(BIN)/python --version 2>/dev/null | grep -qF "Python $(PYTHON_VERSION)." || \
		$(UV) venv --quiet --clear --no-project --python $(PYTHON_VERSION) .venv
	$(BIN)/python -m ensurepip --default-pip >/dev/null
	$(UV) pip install --python $(BIN)/python --compile-bytecode $(PACKAGES) || \
		$(BIN)/python -m pip install $(PACKAGES)
	touch $@
