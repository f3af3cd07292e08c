# `make test`, with newer compilers and libraries than this machine's. Both take ONE_IN.

.PHONY: test-debian-13 test-newest-gdal
test-debian-13:
	@scripts/install-packages godot
	scripts/elsewhere/in-debian trixie make test BUILD=/root/build JOBS=$(JOBS) ONE_IN=$(ONE_IN) \
		CFLAGS='-O2 -Werror'

# The tests still write their inputs with Debian's GDAL. GDAL shares libraries with the program, so
# the run path must hold for both: it is of the old kind, which is inherited.
NEWEST_GDAL = $(abspath $(BUILD)/newest-gdal)
test-newest-gdal:
	@test -d $(NEWEST_GDAL)/conda || micromamba create --quiet --yes --prefix $(NEWEST_GDAL)/conda \
		--override-channels --channel conda-forge 'libgdal-core>=3.13'
	@PKG_CONFIG_PATH=$(NEWEST_GDAL)/conda/lib/pkgconfig $(MAKE) --no-print-directory test \
		BUILD=$(NEWEST_GDAL) LDFLAGS=-Wl,--disable-new-dtags,-rpath,$(NEWEST_GDAL)/conda/lib
