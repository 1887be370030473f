.PHONY: bench-tables
bench-tables: $(ENV) ## Time the reading and understanding of long and wide tables
	$(BIN)/python tests/benchmarks/understanding.py
