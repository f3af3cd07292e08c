# Copy to .github/workflows/terrain.yml. It expects terrabake's source in tools/terrabake, as a
# submodule, and terrain.recipe.json at the top of the repository.
name: terrain
on: [push, pull_request]

jobs:
  bake:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true
          lfs: true
      - name: Install terrabake
        run: |
          make -C tools/terrabake demo
          sudo make -C tools/terrabake install
      # Any earlier build will do: terrabake compares contents, not timestamps.
      - uses: actions/cache@v4
        with:
          path: terrain
          key: terrain-${{ github.sha }}
          restore-keys: terrain-
      - name: Bake and check
        run: |
          terrabake build terrain.recipe.json --strict --explain
          terrabake check terrain --max-dropped 5 --max-size 500
          terrabake preview terrain --html -o report.html
      - uses: actions/upload-artifact@v4
        with:
          name: terrain-report
          path: report.html
