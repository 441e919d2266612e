PYTHON ?= python3
VENV ?= .venv
DEV_VENV ?= .venv-dev
# Extras for the tests. Those that need another extra or a system tool skip and say so.
EXTRAS ?= dev,align,media,cluster,large

.PHONY: demo dev test lint clean

demo: $(VENV)/.installed
	$(VENV)/bin/speechseg segment data/demo.ctm --audio data/demo.opus

dev: $(DEV_VENV)/.installed

# With a worker on each core, the libraries' own threads only spin.
test: $(DEV_VENV)/.installed
	PATH="$(abspath $(DEV_VENV))/bin:$$PATH" OMP_NUM_THREADS=1 $(DEV_VENV)/bin/python -m pytest -n auto --dist worksteal $(PYTEST_ARGS)

lint: $(DEV_VENV)/.installed
	$(DEV_VENV)/bin/ruff check .
	$(DEV_VENV)/bin/ruff format --check .
	$(DEV_VENV)/bin/mypy
	$(DEV_VENV)/bin/lint-imports

$(VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/pip install --quiet --editable .
	touch $@

$(DEV_VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(DEV_VENV)
	$(DEV_VENV)/bin/pip install --quiet --editable ".[$(EXTRAS)]" $(ALSO)
	touch $@

clean:
	rm -rf $(VENV) $(DEV_VENV) build dist
