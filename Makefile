# `make` builds build/terrabake and installs nothing. `make demo` and the test targets first
# install the Debian packages that they lack.

BUILD ?= build
CFLAGS ?= -O2 -g
PYTHON ?= /usr/bin/python3
JOBS ?= $(shell nproc)
CORPUS ?=
PREFIX ?= /usr/local
# The folder of src/base/os to build.
SYSTEM = posix

# `make V=1` prints whole commands.
say = $(if $(filter 1,$(V)),,@printf '  %-6s %s\n' $(1) $(2);)

LINKED = libtiff-4 libzstd libdeflate zlib libpng jansson libxxhash
# GDAL is opened at run time, and OpenEXR's own flags would bring its C++ libraries.
LIBRARIES = $(LINKED) gdal OpenEXR
GDAL_LIBRARY ?= $(firstword $(wildcard $(shell pkg-config --variable=libdir gdal)/libgdal.so) \
	$(shell $(CC) -print-file-name=libgdal.so))
system_includes = $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(1) 2>/dev/null))
INCLUDES := -I. -Isrc -isystem $(BUILD)/generated $(call system_includes,$(LIBRARIES))
WARNINGS = -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wformat=2
# Fused multiply-adds would round differently from one processor to the next.
LANGUAGE = -std=gnu11 -D_GNU_SOURCE -ffp-contract=off -fno-math-errno -pthread
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) $(INCLUDES) $(CPPFLAGS) $(CFLAGS) $(TUNING) -MD -MP
LIBS := $(shell pkg-config --libs $(LINKED) 2>/dev/null && pkg-config --libs-only-L OpenEXR) \
	-lOpenEXRCore -lmeshoptimizer -ldl -lm -pthread
LINK = $(call say,LINK,$@)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

# A kernels/*_simd.c file is compiled for the baseline processor and, on x86-64, for AVX2 and AVX-512.
SIMD_SOURCES = $(wildcard kernels/*_simd.c)
ON_X86 := $(findstring x86_64,$(shell $(CC) -dumpmachine 2>/dev/null))
SOURCES = $(filter-out src/cli/main.c,$(sort $(wildcard kernels/*.c src/*/*.c src/*/*/*.c \
	src/base/os/$(SYSTEM)/*.c)))
OBJECTS = $(SOURCES:%.c=$(BUILD)/%.o) \
	$(foreach isa,$(if $(ON_X86),avx2 avx512),$(SIMD_SOURCES:%.c=$(BUILD)/%.$(isa).o))
SHADERS = $(patsubst kernels/%.comp,$(BUILD)/generated/%.spv.h,$(wildcard kernels/*.comp))
# Text that is built into the program: src/A/B.EXT.in is `#include "A/B.EXT.h"`, a list of bytes.
TEXTS = $(patsubst src/%.in,$(BUILD)/generated/%.h,$(wildcard src/*/*.in src/*/*/*.in))
# The viewer's modules become one script, in which main.js comes last.
VIEWER = $(filter-out %/main.js,$(sort $(wildcard src/inspect/viewer/*.js))) \
	src/inspect/viewer/main.js
VIEWER_TEXT = $(BUILD)/generated/inspect/viewer/viewer.js.h
GENERATED = $(SHADERS) $(TEXTS) $(VIEWER_TEXT) $(BUILD)/generated/gdal_functions.h
UNIT_OBJECTS = $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/unit/*.c))
BENCH_PROGRAMS = $(patsubst %.c,$(BUILD)/%,$(wildcard tests/bench/*.c))

.PHONY: all demo test run-tests test-sanitized test-corpus test-clients bench lint man clean
.PHONY: test-all test-godot test-threads test-arm64 test-release install uninstall dist deb
.DELETE_ON_ERROR:
.SECONDARY:

all: $(BUILD)/terrabake

$(BUILD)/terrabake: $(BUILD)/src/cli/main.o $(OBJECTS)
	$(LINK)

$(BUILD)/unit-tests: $(UNIT_OBJECTS) $(OBJECTS)
	$(LINK) $(shell pkg-config --libs check)

$(BUILD)/poisoned: $(BUILD)/src/cli/main.o $(BUILD)/tests/shims/poison.o $(OBJECTS)
	$(LINK) $(foreach name,node_new window read_input read_floats,-Xlinker --wrap=tb_$(name))

$(BUILD)/write_reference: $(patsubst %.c,$(BUILD)/%.o,$(wildcard scripts/reference/*.c)) $(OBJECTS)
	$(LINK)

$(BUILD)/reference/written: $(BUILD)/write_reference
	$(call say,MAN,$(@D))rm -rf $(@D) && $< $(@D) && touch $@

$(BENCH_PROGRAMS): %: %.o $(OBJECTS)
	$(LINK)

$(BUILD)/kernels/%.o: TUNING = -O3 -fno-trapping-math

$(BUILD)/%.o: %.c | $(BUILD)/libraries-found $(GENERATED)
	@mkdir -p $(@D)
	$(call say,CC,$@)$(COMPILE) -c -o $@ $<

AVX2 = -mavx2 -mbmi -mbmi2 -mlzcnt -mpopcnt
AVX512 = $(AVX2) -mavx512bw -mavx512dq -mavx512vl -mavx512vbmi -mprefer-vector-width=512

$(BUILD)/%.avx512.o: %.c
	@mkdir -p $(@D)
	$(call say,CC,$@)$(COMPILE) $(AVX512) -DTB_ISA=avx512 -c -o $@ $<

$(BUILD)/%.avx2.o: %.c
	@mkdir -p $(@D)
	$(call say,CC,$@)$(COMPILE) $(AVX2) -DTB_ISA=avx2 -c -o $@ $<

$(BUILD)/generated/%.spv.h: kernels/%.comp $(wildcard kernels/*.glsl kernels/*.h) \
		| $(BUILD)/libraries-found
	@mkdir -p $(@D)
	$(call say,GLSL,$@)glslangValidator --quiet --target-env vulkan1.0 --vn $*_spirv -o $@ $<

AS_BYTES = od -An -v -tu1 | sed 's/[0-9][0-9]*/&,/g'

$(BUILD)/generated/%.h: src/%.in
	@mkdir -p $(@D)
	$(call say,TEXT,$@)<$< $(AS_BYTES) >$@

$(VIEWER_TEXT): $(VIEWER)
	@mkdir -p $(@D)
	$(call say,TEXT,$@)sed '/^import .*;$$/d' $^ | $(AS_BYTES) >$@

# The header is replaced only when the list changes, so that an edit recompiles one file.
$(BUILD)/generated/gdal_functions.h: $(BUILD)/gdal_functions.list
	@mkdir -p $(@D) && { cmp -s $< $@ || cp $< $@; }

$(BUILD)/gdal_functions.list: scripts/list-gdal-functions $(wildcard src/*/*.[ch] src/*/*/*.[ch]) \
		| $(BUILD)/libraries-found
	@$< $(GDAL_LIBRARY) $(filter src/%,$^) >$@

$(BUILD)/libraries-found:
	@pkg-config --exists --print-errors $(LIBRARIES) && command -v glslangValidator \
		>/dev/null || { echo 'Libraries are missing: `make demo` installs them.' >&2; exit 1; }
	@mkdir -p $(@D) && touch $@

# These install first and then start make again, so that pkg-config sees what was installed.
AGAIN = $(MAKE) --no-print-directory -j$(JOBS)
PYTEST = TERRABAKE=$(abspath $(BUILD)/terrabake) $(PYTHON) -m pytest -q -n $(JOBS)

demo:
	@scripts/install-packages build
	@$(AGAIN) all
	$(BUILD)/terrabake build samples/jacksboro.tif -o $(BUILD)/demo
	$(BUILD)/terrabake preview $(BUILD)/demo -o $(BUILD)/demo.png \
		--camera 3d --pitch 26 --exaggeration 2.5 --pixels 820 --compress best
	@echo 'Open $(BUILD)/demo.png to see the result.'

test:
	@scripts/install-packages build test
	@$(MAKE) --no-print-directory demo
	@$(AGAIN) run-tests

run-tests: $(BUILD)/terrabake $(BUILD)/poisoned $(BUILD)/unit-tests $(BUILD)/reference/written
	$(BUILD)/unit-tests
	$(PYTEST) tests/cli --one-in $(or $(ONE_IN),1)

# ONE_IN=4 runs a seeded quarter of each file of tests.
SANITIZE = -O1 -g1 -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
test-sanitized:
	@scripts/install-packages build test
	@LSAN_OPTIONS=suppressions=$(abspath tests/leaks.supp):print_suppressions=0 \
		$(AGAIN) run-tests BUILD=$(BUILD)/sanitized CFLAGS='$(SANITIZE)' \
		LDFLAGS=tests/shims/no_unloading.c

# Vulkan drivers are not built for ThreadSanitizer, so these are the tests that need none.
test-threads:
	@scripts/install-packages build test
	@$(AGAIN) all BUILD=$(BUILD)/threads CFLAGS='-O1 -g1 -fsanitize=thread'
	TSAN_OPTIONS=suppressions=$(abspath tests/threads/races.supp) \
		TERRABAKE=$(abspath $(BUILD)/threads/terrabake) $(PYTHON) -m pytest -q -n $(JOBS) \
		tests/threads

# The kernels alone, for 64-bit Arm under qemu: they must print the digests that they do here.
KERNEL_TRIALS = tests/arm64/digests.c $(wildcard tests/unit/*trial.c) \
	$(addprefix src/compute/,program.c choice.c erosion.c ground.c)
test-arm64:
	@scripts/install-packages build arm64
	@$(AGAIN) $(BUILD)/digests $(BUILD)/digests-arm64
	$(BUILD)/digests >$(BUILD)/digests.txt
	qemu-aarch64 $(BUILD)/digests-arm64 | diff $(BUILD)/digests.txt -

$(BUILD)/digests: $(KERNEL_TRIALS:%.c=$(BUILD)/%.o) $(OBJECTS)
	$(LINK)

$(BUILD)/digests-arm64: $(KERNEL_TRIALS) $(wildcard kernels/*.[ch])
	@mkdir -p $(@D)
	aarch64-linux-gnu-gcc $(LANGUAGE) $(WARNINGS) -Werror -O3 -fno-trapping-math -static -I. -Isrc \
		-idirafter /usr/include -o $@ $(filter %.c,$^) -lm

test-release:
	@scripts/install-packages build test deb release
	@$(AGAIN) all $(BUILD)/reference/written
	@$(AGAIN) dist-linux
	@tests/release/install-actionlint $(BUILD)/actionlint
	PATH="$(abspath $(BUILD)/actionlint/bin):$$PATH" $(PYTEST) tests/release

test-corpus:
	@test -d '$(CORPUS)' || { echo 'Name the folder: make test-corpus CORPUS=DIR' >&2; exit 2; }
	@scripts/install-packages build test
	@$(AGAIN) all
	CORPUS='$(abspath $(CORPUS))' $(PYTEST) tests/corpus

test-clients:
	@scripts/install-packages build test clients
	@$(AGAIN) all
	@set -e; for install in tests/clients/*/install; do $$install; done
	$(PYTEST) tests/clients

test-all: test test-sanitized lint test-threads test-arm64 test-release test-clients test-godot \
	$(if $(CORPUS),test-corpus)

test-godot:
	@scripts/install-packages build test godot
	@$(AGAIN) $(BUILD)/portable/terrabake
	@tests/godot/godot --install
	TERRAIN3D='$(abspath $(TERRAIN3D))' $(PYTEST) tests/godot --basetemp $(BUILD)/godot

bench:
	@scripts/install-packages build test
	@$(AGAIN) all $(BENCH_PROGRAMS)
	$(PYTHON) tests/bench/run.py $(BUILD) $(BENCH)

C_FILES = $(wildcard kernels/*.[ch] src/*/*.[ch] src/*/*/*.[ch] scripts/*/*.[ch] tests/*/*.[ch] \
	tests/*/*/*.[ch] src/base/os/*/*.[ch])
TIDY ?= $(filter-out src/base/os/windows/% tests/windows/%,$(filter %.c,$(C_FILES)))
# The states that the analyser explores in each function. This is clang's own default.
ANALYZER_NODES ?= 225000
# A build that already has warnings as errors need not be made twice.
STRICT = $(if $(filter -Werror,$(CFLAGS)),$(BUILD),$(BUILD)/strict)

lint:
	@scripts/install-packages build test lint
	clang-format --dry-run --Werror $(C_FILES)
	shellcheck --external-sources --check-sourced $$(git grep -lE '^#!/.*\b(ba)?sh$$')
	scripts/check-source
	scripts/eslint/run
	flake8
	mypy $$(git ls-files '*.py' ':!tests/') tests/bench
	@$(AGAIN) tidy
	@$(AGAIN) BUILD=$(STRICT) CFLAGS='$(CFLAGS) -Werror' all $(STRICT)/unit-tests

.PHONY: tidy $(TIDY:%=tidy/%)
tidy: $(TIDY:%=tidy/%)
$(TIDY:%=tidy/%): tidy/%: $(GENERATED)
	$(call say,TIDY,$*)clang-tidy --quiet $* -- $(LANGUAGE) $(WARNINGS) -Werror \
		-fno-caret-diagnostics $(INCLUDES) \
		-Xclang -analyzer-config -Xclang max-nodes=$(ANALYZER_NODES)

man: $(BUILD)/reference/written
	rm -rf man && cp -R $(<D)/man $(<D)/docs .

install: all $(BUILD)/reference/written
	scripts/install-files install '$(DESTDIR)$(PREFIX)' $(BUILD)

uninstall:
	scripts/install-files uninstall '$(DESTDIR)$(PREFIX)' $(BUILD)

VERSION := $(shell sed -n 's/^.define TB_VERSION "\(.*\)"/\1/p' src/base/run.h)

dist:
	@mkdir -p $(BUILD)
	git archive --prefix=terrabake-$(VERSION)/ -o $(BUILD)/terrabake-$(VERSION).tar.gz HEAD

deb:
	@scripts/install-packages build deb
	@$(AGAIN) all $(BUILD)/reference/written
	scripts/make-deb $(VERSION) $(BUILD)

include tests/fuzz/fuzz.mk $(wildcard scripts/*/*.mk)

clean:
	rm -rf $(BUILD)

-include $(wildcard $(BUILD)/kernels/*.d $(BUILD)/src/*/*.d $(BUILD)/src/*/*/*.d \
	$(BUILD)/src/base/os/*/*.d $(BUILD)/tests/*/*.d $(BUILD)/scripts/*/*.d)
