"""`shader`, by way of the C decoder. tests/clients runs the other languages."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
import shader_probe
from support import manifest, random_weights, read_atlas, run, run_json, write_sources

PROGRAM = """
#include <stdio.h>
#include "decoder.h"
#define WORD in[0]
#define IVEC2 tb_ivec2
%s
int main(void) {
    uint32_t in[8];
    %s
    while (fread(in, sizeof in, 1, stdin) == 1) {
        TbVec2 at;
        memcpy(&at, in + 4, sizeof at);
        TbControl c = tb_decode(in[0]);
        TbAtlasPoint p = tb_atlas_point(at, (int)in[6]), h = tb_height_point(at, (int)in[6]);
        TbBlend b = tb_blend(in[0], in[1], in[2], in[3], tb_atlas_point(at, 0).fraction);
        (void)c, (void)p, (void)h, (void)b;
        float out[] = {%s};
        fwrite(out, sizeof out, 1, stdout);
    }
}
"""


def run_in_c(report, expressions, probes):
    Path("decoder.h").write_text(report["source"])
    define = load = ""
    if "uniforms" in report:
        block = "".join(f"\\{byte:o}" for byte in shader_probe.uniform_bytes(report))
        define = "TbUniforms tb_uniforms;"
        load = f'memcpy(&tb_uniforms, "{block}", sizeof tb_uniforms);'
    values = ", ".join(f"(float){expression}" for expression in expressions)
    Path("probe.c").write_text(PROGRAM % (define, load, values))
    strict = "-std=c99 -pedantic -Wall -Wextra -Wconversion -Wdouble-promotion -Werror".split()
    subprocess.run([os.environ.get("CC", "cc"), *strict, "probe.c", "-o", "probe"], check=True)
    return subprocess.check_output(["./probe"], input=probes.tobytes())


@pytest.mark.parametrize("seed", range(6))
def test_the_c_decoder_reads_what_was_packed(seed):
    case = shader_probe.bake(seed)
    report = run_json("shader", "terrain", "--lang", "c", *["--uniforms"] * (seed % 2))
    results = run_in_c(report, shader_probe.outputs(report).values(), case.probes)
    shader_probe.check(case, report, results)


def build_slope(*options, folder="terrain"):
    y, x = np.mgrid[:60, :90]
    heights = (100 + 3 * x + 2 * y).astype("f4")
    sources = write_sources("sources", heights, random_weights(90, 60, 3))
    run("build", *sources, "--block", 16, *options, "-o", folder)


@pytest.mark.parametrize("options", [[], ["--gutter", 4]])
def test_a_slope_is_found_again_at_every_level(options):
    """Filtering keeps a plane, so any misplaced texel shows as a wrong height."""
    build_slope(*options)
    rng = np.random.default_rng(0)
    samples, levels = rng.uniform(8, (72, 44), (2000, 2)).astype("f4"), rng.integers(0, 4, 2000)
    probes = np.zeros((2000, 8), "<u4")
    probes[:, 4:6], probes[:, 6] = (2 * samples).view("u4"), levels
    parts = ["h.texel.x", "h.texel.y", "h.fraction.x", "h.fraction.y"]
    results = run_in_c(run_json("shader", "terrain", "--lang", "c"), parts, probes)
    low, high = manifest("terrain")["height_range"]
    for level, texels in enumerate(read_atlas("terrain", "height")):
        x, y, u, v = np.frombuffer(results, "<f4").reshape(-1, 4)[levels == level].T
        x, y = x.astype(int), y.astype(int)
        north, south = (texels[row, x] * (1 - u) + texels[row, x + 1] * u for row in (y, y + 1))
        found = low + (north * (1 - v) + south * v) * (high - low) / 65535
        assert np.abs(found - 100 - samples[levels == level] @ (3, 2)).max() < 0.02


@pytest.mark.parametrize("options", [[], ["--uniforms"]])
def test_terrain3d_words_decode_by_its_table(options):
    build_slope("--layout", "terrain3d")
    probes = np.zeros((8, 8), "<u4")
    probes[:, 0] = 3 << 27 | 9 << 22 | 51 << 14 | 4 << 10 | np.arange(8) << 7 | 4
    report = run_json("shader", "terrain", "--lang", "c", *options)
    results = run_in_c(report, [f"c.{name}" for name in shader_probe.FIELDS], probes)
    uv_multipliers = [0.5, 0.4, 0.3, 0.2, 0.1, 0.8, 0.7, 0.6]
    wanted = [[3, 9, 0.2, 0.25, 0.5 / multiplier, 1, 0] for multiplier in uv_multipliers]
    assert np.allclose(np.frombuffer(results, "<f4").reshape(8, -1), wanted)


def test_words_come_out_of_floats_and_colours():
    build_slope()
    word = "(tb_word_from_rgba8(tb_vec4(1 / 255.f, 2 / 255.f, 128 / 255.f, 1.f)) == 0xFF800201u)"
    report = run_json("shader", "terrain", "--lang", "c")
    results = run_in_c(report, [word, "tb_word_from_float(1e-44f)"], np.zeros(8, "u4"))
    assert np.frombuffer(results, "<f4").tolist() == [1, 7]


def test_the_uniform_decoder_is_the_same_for_every_terrain():
    build_slope(folder="a")
    build_slope("--layout", '{"blend_bits": 9}', "--gutter", 1, folder="b")
    first, second = (run_json("shader", folder, "--uniforms") for folder in "ab")
    assert first["source"] == second["source"]
    assert [r["uniforms"]["tb_rotation_field"]["value"] for r in (first, second)] == [
        [16, 5],
        [19, 5],
    ]
    assert "//   tb_blend_field = [10, 9]" in run("shader", "b", "--uniforms").stdout


def test_field_names_become_distinct_identifiers():
    fields = ",".join(f'{{"name": "{name}", "bits": 1}}' for name in ("a-b", "a__b", "_", "2"))
    build_slope("--layout", f'{{"custom": [{fields}]}}')
    members = ["c.custom_a_b", "c.custom_a_b_2", "c.custom", "c.custom_2"]
    probe = np.array([0b1010 << 27] + [0] * 7, "<u4")
    results = run_in_c(run_json("shader", "terrain", "--lang", "c"), members, probe)
    assert np.frombuffer(results, "<f4").tolist() == [0, 1, 0, 1]


def test_it_needs_pack_and_uses_an_atlas_if_there_is_one():
    sources = write_sources("sources", np.zeros((9, 9), "f4"), random_weights(9, 9, 3))
    run("import", *sources, "-o", "terrain")
    run("derive", "terrain")
    assert "terrabake pack" in run("shader", "terrain", code=3).stderr
    run("pack", "terrain")
    assert "tb_atlas_point" not in run("shader", "terrain").stdout
    run("atlas", "terrain")
    assert "tb_atlas_point" in run("shader", "terrain").stdout


def test_a_file_gets_the_language_of_its_name_and_only_ours_is_replaced():
    build_slope()
    for _ in range(2):
        run("shader", "terrain", "-o", "shaders/terrain.wgsl")
    assert "fn tb_decode(word: u32)" in Path("shaders/terrain.wgsl").read_text()
    Path("mine.glsl").write_text("void main() {}")
    assert "--overwrite" in run("shader", "terrain", "-o", "mine.glsl", code=2).stderr
    assert Path("mine.glsl").read_text() == "void main() {}"
    run("shader", "terrain", "-o", "mine.glsl", "--overwrite")
    assert "tb_decode" in Path("mine.glsl").read_text()


def test_two_terrains_headers_in_one_program():
    build_slope("--height-range", "0:1000", folder="low")
    build_slope("--height-range", "0:3000", folder="high")
    Path("both.c").write_text(
        '#include "low.h"\n#include "low.h"\n#include "high.h"\n'
        "int main(void) { Peak2Control c = peak2_decode(0u);\n"
        "return c.base + (int)(peak2_height(1.0f) + tb_height(1.0f)) / 100; }\n"
    )
    compile_both = [os.environ.get("CC", "cc"), "both.c", "-o", "both"]
    for folder in ("low", "high"):
        run("shader", folder, "-o", f"{folder}.h")
    assert "--prefix" in subprocess.run(compile_both, capture_output=True, text=True).stderr
    run("shader", "high", "--prefix", "peak2", "-o", "high.h")
    subprocess.run(compile_both, check=True)
    assert subprocess.run(["./both"]).returncode == 40

    report = run_json("shader", "high", "--prefix", "peak2", "--uniforms")
    assert all(f" {name};" in report["source"] for name in report["uniforms"])
    assert "tb_" not in report["source"].lower()
    for prefix in ("2nd", "a-b", "gl"):
        run("shader", "high", "--prefix", prefix, code=2)
