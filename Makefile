PYTHON ?= python3
IN_VENV = PATH="$(CURDIR)/.venv/bin:$$PATH"

.PHONY: demo lint quick test

demo: .venv/installed
	rm -rf .demo && cp -R examples/demo .demo
	cd .demo && $(IN_VENV) burnish refine guide.md

test: lint
	sh tests/programs.sh
	.venv/bin/pytest -q -n 2 --dist loadgroup

quick: lint
	.venv/bin/pytest -q -n 2 -m "not slow"

lint: .venv/installed
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports --no-logo

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet --constraint constraints.txt --editable '.[local,dev]'
	touch $@
