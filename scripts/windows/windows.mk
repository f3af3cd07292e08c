# The Windows build: cross-compiled with MinGW-w64, and tested under Wine. The first half of this
# file starts make again with SYSTEM=windows, and the second half is for that make.

WINDOWS_LIBRARIES ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/terrabake/windows
# Debian's source packages, each after those that it needs.
FOR_LINKING = zlib libzstd libdeflate libpng1.6 jansson xxhash meshoptimizer imath openexr tiff
FOR_WINDOWS = libjpeg-turbo lerc $(FOR_LINKING) openjpeg2 sqlite3 expat proj gdal
MINGW = x86_64-w64-mingw32

ifneq ($(SYSTEM),windows)

FOR_MINGW = $(AGAIN) SYSTEM=windows CC=$(MINGW)-gcc-posix
IN_WINE = tests/windows/in-wine $(BUILD)/wine
pytest_in_wine = WINDOWS_BUILD=$(abspath $(BUILD)/$(1)) TERRABAKE=$(abspath tests/windows/terrabake) \
	$(IN_WINE) $(PYTHON) -m pytest -q -n $(JOBS) -p tests.windows.only_on_linux
WINDOWS_NAME = terrabake-$(VERSION)-windows-x86_64

.PHONY: windows dist-windows test-mingw test-windows
windows:
	@scripts/install-packages build mingw windows
	@scripts/windows/build-libraries $(WINDOWS_LIBRARIES) $(FOR_WINDOWS)
	@$(FOR_MINGW) BUILD=$(BUILD)/windows windows-program

dist-windows: windows
	scripts/archive/gather-windows $(BUILD)/windows $(WINDOWS_LIBRARIES) $(BUILD)/$(WINDOWS_NAME)
	cd $(BUILD) && rm -f $(WINDOWS_NAME).zip && zip -qrmX $(WINDOWS_NAME).zip $(WINDOWS_NAME)

# What needs no GDAL. For speed it has libraries of its own, which are not optimised.
test-all: test-mingw
test-mingw:
	@scripts/install-packages build test mingw
	@OPTIMISE=-O0 scripts/windows/build-libraries $(abspath $(BUILD)/mingw) $(FOR_LINKING) check
	@$(FOR_MINGW) BUILD=$(BUILD)/mingw WINDOWS_LIBRARIES=$(BUILD)/mingw CFLAGS='-O0 -Werror' \
		$(addprefix $(BUILD)/mingw/,terrabake.exe unit-tests.exe hold_open.exe)
	$(IN_WINE) wine $(BUILD)/mingw/unit-tests.exe
	$(call pytest_in_wine,mingw) tests/windows/test_windows_ways.py

test-windows: dist-windows
	@scripts/install-packages test
	@$(AGAIN) all
	@$(FOR_MINGW) BUILD=$(BUILD)/windows $(BUILD)/windows/hold_open.exe
	$(call pytest_in_wine,windows) tests/windows tests/cli --one-in $(or $(ONE_IN),1)

else

# volk, Vulkan and stb are headers alone, so Linux's serve. Its GDAL stands in for the one
# that `make test-mingw` does not build.
INCLUDES = -I. -Isrc -isystem $(BUILD)/generated -isystem $(WINDOWS_LIBRARIES)/include \
	$(addprefix -idirafter /usr/include/,. gdal)
GDAL_LIBRARY := $(firstword $(wildcard $(WINDOWS_LIBRARIES)/lib/libgdal.dll.a) \
	$(shell cc -print-file-name=libgdal.so))
# GCC cannot align the stack beyond 16 bytes on Windows, yet it spills vectors as if it had.
LANGUAGE += -D_WIN32_WINNT=0x0A00 -Wa,-muse-unaligned-vector-move
# Every thread gets as much stack as on Linux.
LIBS = -L$(WINDOWS_LIBRARIES)/lib -static -Wl,--stack,0x800000,--no-insert-timestamp -ltiff \
	$(wildcard $(WINDOWS_LIBRARIES)/lib/libLerc.a $(WINDOWS_LIBRARIES)/lib/libjpeg.a) -lOpenEXRCore \
	-lmeshoptimizer -lstdc++ -lpng -lzstd -ldeflate -lz -ljansson -lxxhash -lntdll -pthread

$(BUILD)/manifest.o: src/base/os/windows/program.manifest
	$(call say,RC,$@)echo '1 24 "$<"' | $(MINGW)-windres -o $@

$(BUILD)/terrabake.exe: $(BUILD)/src/cli/main.o $(OBJECTS) $(BUILD)/manifest.o
	$(LINK)

$(BUILD)/unit-tests.exe: $(UNIT_OBJECTS) $(OBJECTS)
	$(LINK) -lcheck

$(BUILD)/hold_open.exe: $(BUILD)/tests/windows/hold_open.o
	$(LINK)

.PHONY: windows-program
windows-program: $(BUILD)/terrabake.exe
	@cp -u $(WINDOWS_LIBRARIES)/bin/libgdal*.dll $(BUILD)
	@scripts/archive/copy-gdal-data $(addprefix $(WINDOWS_LIBRARIES)/share/,gdal proj) $(BUILD)

endif
