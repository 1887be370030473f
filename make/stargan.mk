.PHONY: bench-twins bench-twin-weights bench-twin-speed
bench-twins: $(ENV) ## Measure what stargan does to Adult's gaps, with logistic regression and boosting
	$(BIN)/python tests/benchmarks/stargan_twins.py effect

bench-twin-weights: $(ENV) ## Compare twin weights on five tables (needs DATA=...)
	$(BIN)/python tests/benchmarks/stargan_twins.py weights --splits 2 --data $(DATA)

bench-twin-speed: $(ENV) ## Time stargan's fit and translation at 30,000 and 3 million rows
	$(BIN)/python tests/benchmarks/stargan_twins.py speed
