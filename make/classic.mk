WEKA ?= /usr/share/java/weka.jar

.PHONY: bench-weka
bench-weka: $(ENV) ## Fit C4.5 beside Weka's J48 (needs Debian's weka package, or WEKA=path/to/weka.jar)
	$(BIN)/python tests/benchmarks/weka_speed.py --jar $(WEKA)
