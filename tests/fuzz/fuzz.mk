# `make fuzz` runs each target of tests/fuzz/targets.c, or those in FUZZ, under libFuzzer.
# Copy what it finds to tests/fuzz/findings/TARGET/, and `make test` replays it.

FUZZ ?=
FUZZ_SECONDS ?= 120

.PHONY: fuzz
fuzz:
	@scripts/install-packages build test fuzz
	@$(AGAIN) all
	@$(AGAIN) $(BUILD)/fuzz/fuzzer BUILD=$(BUILD)/fuzz CC=clang \
		CFLAGS='$(SANITIZE) -fsanitize=fuzzer-no-link'
	TERRABAKE=$(abspath $(BUILD)/terrabake) PYTHONPATH=tests $(PYTHON) tests/fuzz/run.py \
		$(BUILD)/fuzz $(FUZZ_SECONDS) $(FUZZ)

$(BUILD)/fuzzer: $(BUILD)/tests/fuzz/fuzzer.o $(BUILD)/tests/fuzz/targets.o $(OBJECTS)
	$(LINK) -fsanitize=fuzzer

$(BUILD)/fuzz-replay: $(BUILD)/tests/fuzz/replay.o $(BUILD)/tests/fuzz/targets.o $(OBJECTS)
	$(LINK)

run-tests: $(BUILD)/fuzz-replay
