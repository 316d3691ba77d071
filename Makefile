# Needs only Python 3.11 or later and make. Everything is installed into .venv, at the versions in constraints.txt.

PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
FOLDERS := corpus results models inference summarize evaluation report

.PHONY: demo install test lint types format reference constraints clean

demo: install
	@$(BIN)/differentia demo

install: $(VENV)/.installed

# One thread in each test process, or their idle threads spin against each other.
test: lint types
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .

# mypy cannot follow setuptools' package-dir, so it checks links that are laid out as the installed package.
types: $(VENV)/.installed-dev
	@rm -rf build/typed && mkdir -p build/typed/differentia
	@ln -s $(addprefix "$(CURDIR)"/,api/* $(FOLDERS)) build/typed/differentia
	$(BIN)/mypy build/typed/differentia

format: $(VENV)/.installed-dev
	$(BIN)/ruff check --fix .
	$(BIN)/ruff format .

reference: $(VENV)/.installed-dev
	$(BIN)/pdoc differentia differentia.models differentia.summarize --docformat google --output-directory build/reference

# Pins what is installed now. The build suffix goes (+cpu), so that each platform gets its own build.
constraints: $(VENV)/.installed-dev
	$(BIN)/pip freeze --exclude-editable | sed 's/+[a-z0-9.]*$$//' | grep -Ev '^(nvidia|cuda|triton)' > constraints.txt

clean:
	rm -rf build dist *.egg-info .mypy_cache .pytest_cache .ruff_cache .hypothesis $(VENV)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing into $(VENV); the first time takes a few minutes." >&2
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	@$(BIN)/python -m compileall -q api $(FOLDERS)
	@touch $@

$(VENV)/.installed-dev: $(VENV)/.installed
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	@touch $@
