.PHONY: imports example-check scaffold-check

lint: imports

imports: $(ENV) ## Check that imports go from plugins to core to the registry
	$(BIN)/lint-imports --no-cache

# In a folder of its own, so that the example stays out of the environment's catalogue.
example-check: $(ENV) ## Install the example plugin with OxonFair, and run its tests
	$(BIN)/python -m pip install --quiet --no-deps --upgrade --target $(VENV)/example 'oxonfair==0.3' ./docs/example-plugin
	PYTHONPATH=$(abspath $(VENV)/example) $(BIN)/pytest docs/example-plugin/tests

scaffold-check: $(ENV) ## Scaffold, install, check, use and remove a plugin of each kind in a new environment
	$(BIN)/pytest -m slow tests/installs/test_scaffolds.py
