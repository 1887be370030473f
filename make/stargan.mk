.PHONY: bench-twins bench-twin-speed
bench-twins: $(ENV) ## Measure what stargan does to Adult's gaps, with logistic regression and boosting
	$(BIN)/python tests/benchmarks/stargan_twins.py effect

bench-twin-speed: $(ENV) ## Time stargan's fit and translation at 30,000 and 3 million rows
	$(BIN)/python tests/benchmarks/stargan_twins.py speed
