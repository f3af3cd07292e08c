# `make dist-linux`: an archive that runs wherever it is unpacked, with nothing installed.

LINUX_NAME = terrabake-$(VERSION)-linux-$(shell uname -m)

$(BUILD)/launcher: scripts/archive/launcher.c
	@mkdir -p $(@D)
	$(call say,CC,$@)$(CC) $(LANGUAGE) $(WARNINGS) -Os -static -o $@ $<

$(BUILD)/portable/terrabake: $(BUILD)/terrabake $(BUILD)/launcher $(wildcard scripts/archive/*)
	$(call say,COPY,$(@D))scripts/archive/gather-linux $(BUILD) $(GDAL_LIBRARY) $(@D)

.PHONY: dist-linux
dist-linux:
	@scripts/install-packages build
	@rm -rf $(BUILD)/portable && $(AGAIN) $(BUILD)/portable/terrabake
	tar -czf $(BUILD)/$(LINUX_NAME).tar.gz -C $(BUILD) --owner=0 --group=0 \
		--transform 's/^portable/$(LINUX_NAME)/' portable
