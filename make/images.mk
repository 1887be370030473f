FAIRFACE ?= $(DATA)/images/fairface-12k.zip

.PHONY: gpu bench-digits bench-faces bench-image-memory
gpu: $(ENV) ## Run every GPU test and benchmark; without a device, each is skipped with the reason
	$(BIN)/pytest -m gpu -rs
	$(BIN)/python tests/benchmarks/gpu_speed.py

bench-digits: $(ENV) ## Compare the methods on colored-digits, and check the twins
	$(BIN)/python tests/benchmarks/digits.py

bench-faces: $(ENV) ## The image tables on FairFace (needs DATA=folder, or FAIRFACE=your copy)
	for part in gender judge ages two; do $(BIN)/python tests/benchmarks/faces.py $$part $(FAIRFACE) || exit; done

bench-image-memory: $(ENV) ## Peak memory on 12,000 and 120,000 images
	$(BIN)/python tests/benchmarks/image_memory.py
