# Copy to .github/workflows/terrain.yml. It expects terrabake's source in tools/terrabake, as a
# submodule, and terrain.recipe.json at the top of the repository.
name: terrain
on: [push, pull_request]
permissions:
  contents: read

jobs:
  bake:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true
          lfs: true

      # terrabake is compiled once for each of its commits, into an archive that needs nothing else.
      - id: tool
        run: echo "commit=$(git rev-parse HEAD:tools/terrabake)" >>"$GITHUB_OUTPUT"
      - id: archive
        uses: actions/cache@v4
        with:
          path: tools/terrabake/build/terrabake-*-linux-*.tar.gz
          key: terrabake-${{ runner.arch }}-${{ steps.tool.outputs.commit }}
      - name: Compile terrabake
        if: steps.archive.outputs.cache-hit != 'true'
        run: |
          docker run --rm -v "$PWD/tools/terrabake:/source" -w /source debian:13 \
            sh -c 'apt-get update && apt-get install -y make && make dist-linux'
      - name: Unpack terrabake
        run: |
          mkdir "$RUNNER_TEMP/terrabake"
          tar -xf tools/terrabake/build/terrabake-*-linux-*.tar.gz \
            -C "$RUNNER_TEMP/terrabake" --strip-components 1
          echo "$RUNNER_TEMP/terrabake" >>"$GITHUB_PATH"

      # Any earlier build will do: terrabake compares contents, not timestamps.
      - uses: actions/cache@v4
        with:
          path: terrain
          key: terrain-${{ github.sha }}
          restore-keys: terrain-
      - name: Bake
        run: terrabake build terrain.recipe.json --strict --explain

      # The page comes before the check, so that it is there to show why a check failed.
      - name: Draw the page
        run: terrabake preview terrain --html -o report.html
      - uses: actions/upload-artifact@v4
        with:
          name: terrain-report
          path: report.html
          if-no-files-found: error
      - name: Check
        run: terrabake check terrain --max-dropped 5 --max-size 500
