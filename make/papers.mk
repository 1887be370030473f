TABLE_PRESETS := contrastive-adult tyranny augmentation-census augmentation-german

.PHONY: papers papers-conv papers-differences test-papers
papers: $(ENV) ## Run both papers' experiments on tables, into fairtwin-runs/
	for preset in $(TABLE_PRESETS); do $(BIN)/fairtwin run $$preset || exit; done

papers-conv: $(ENV) ## The LR + GAN row of the first paper's Table 1, with its convolutional generator
	$(BIN)/fairtwin run contrastive-adult --methods "stargan(weight=1,network=conv)" --repeats 2

papers-differences: $(ENV) ## The experiments that explain where our figures differ from the papers'
	$(BIN)/python tests/benchmarks/paper_differences.py

test-papers: $(ENV) ## Check the full presets against the papers' figures
	$(BIN)/pytest -m slow tests/test_papers.py
