TERRABAKE ?= terrabake

# terrabake leaves a manifest alone when its bytes would not change, so Make needs the touch.
terrain/terrain.json: terrain.recipe.json
	$(TERRABAKE) build $< --depfile terrain.d
	touch $@

-include terrain.d
