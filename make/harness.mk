.PHONY: bench-grid bench-timings bench-acs
bench-grid: $(ENV) $(PEERS) ## Time a grid on Adult beside a plain script and scikit-fair, which is installed apart
	PYTHONPATH=$(PEERS) $(BIN)/python tests/benchmarks/grid_speed.py

bench-timings: $(ENV) ## Time every method and command on four tables, with peak memory (needs DATA)
	$(BIN)/python tests/benchmarks/timings.py $(DATA)

bench-acs: $(ENV) ## Time two whole comparisons on ACS income, and four methods on ten times its rows (needs DATA)
	$(BIN)/python tests/benchmarks/timings.py $(DATA) --tables full --parts acs
	$(BIN)/python tests/benchmarks/timings.py $(DATA) --tables full 10x --parts cli --methods reweigh stargan nn smote
