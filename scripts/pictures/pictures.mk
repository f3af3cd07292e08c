# `make pictures` draws the manual's pictures again; PICTURES='presets eroded' chooses among them.
.PHONY: pictures
pictures:
	@scripts/install-packages build test godot pictures
	@$(AGAIN) all
	@tests/godot/godot --install
	TERRABAKE=$(abspath $(BUILD)/terrabake) PYTHONPATH=tests:tests/godot \
		$(PYTHON) scripts/pictures/draw.py $(PICTURES)
