"""The generated decoders, compiled by other people's compilers and run on what `pack` packed."""

import json
import subprocess
from pathlib import Path

import browser
import pytest
import shader_probe
from shader_probe import PROBES
from support import ROOT, run, run_json

STEPS = """
    TbControl c = tb_decode(WORD);
    TbAtlasPoint p = tb_atlas_point(at, level);
    TbAtlasPoint h = tb_height_point(at, level);
    TbBlend b = tb_blend(WORD, probes[n + 1u], probes[n + 2u], probes[n + 3u],
                         tb_atlas_point(at, 0).fraction);
"""

PROGRAMS = {
    "glsl": """#version 450
DECODER
layout(local_size_x = 64) in;
layout(binding = 1) buffer Probes { uint probes[]; };
layout(binding = 2) buffer Results { float results[]; };
void main() {
    uint id = gl_GlobalInvocationID.x, n = 8u * id;
    vec2 at = uintBitsToFloat(uvec2(probes[n + 4u], probes[n + 5u]));
    int level = int(probes[n + 6u]);
    BODY
}""",
    "hlsl": """DECODER
[[vk::binding(1)]] RWStructuredBuffer<uint> probes;
[[vk::binding(2)]] RWStructuredBuffer<float> results;
[numthreads(64, 1, 1)]
void main(uint3 thread : SV_DispatchThreadID) {
    uint id = thread.x, n = 8u * id;
    float2 at = asfloat(uint2(probes[n + 4u], probes[n + 5u]));
    int level = int(probes[n + 6u]);
    BODY
}""",
    "wgsl": """DECODER
@group(0) @binding(1) var<storage> probes: array<u32>;
@group(0) @binding(2) var<storage, read_write> results: array<f32>;
@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
    let id = thread.x;
    let n = 8u * id;
    let at = bitcast<vec2f>(vec2u(probes[n + 4u], probes[n + 5u]));
    let level = i32(probes[n + 6u]);
    BODY
}""",
}


def probe_program(report):
    language, expressions = report["lang"], shader_probe.outputs(report).values()
    body, to_float = STEPS, "float"
    if language == "wgsl":
        to_float = "f32"
        for kind in ("TbControl", "TbAtlasPoint", "TbBlend"):
            body = body.replace(kind, "let")
    for index, expression in enumerate(expressions):
        body += f"results[id * {len(expressions)}u + {index}u] = {to_float}({expression});\n"
    pair = {"glsl": "ivec2", "hlsl": "int2", "wgsl": "vec2i"}[language]
    body = body.replace("WORD", "probes[n]").replace("IVEC2", pair)
    program = PROGRAMS[language].replace("BODY", body).replace("DECODER", report["source"])
    return program, 4 * PROBES * len(expressions)


def glslang(*arguments):
    done = subprocess.run(["glslangValidator", *arguments], capture_output=True, text=True)
    assert done.returncode == 0 and "WARNING" not in done.stdout, done.stdout


def on_lavapipe(case, report):
    program, size = probe_program(report)
    Path("probe.comp").write_text(program)
    glslang("-V", *["-D", "-e", "main"] * (report["lang"] == "hlsl"), "probe.comp")
    Path("probes").write_bytes(case.probes.tobytes())
    Path("uniforms").write_bytes(shader_probe.uniform_bytes(report))
    files = ["comp.spv", "probes", "uniforms", "results"]
    runner = ROOT / "build" / "clients" / "run_compute"
    subprocess.run([runner, *files, str(size), str(PROBES // 64)], check=True)
    return Path("results").read_bytes()


def decoder(language, uniforms):
    return run_json("shader", "terrain", "--lang", language, *["--uniforms"] * uniforms)


@pytest.mark.parametrize("seed", range(10, 18))
def test_glsl_and_hlsl_decode_random_layouts_on_lavapipe(seed):
    case = shader_probe.bake(seed)
    for language, uniforms in (("glsl", False), ("glsl", True), ("hlsl", seed % 2)):
        report = decoder(language, uniforms)
        shader_probe.check(case, report, on_lavapipe(case, report))


WEBGPU = """
const [code, size, groups, uniforms] = %s;
const device = await (await navigator.gpu.requestAdapter()).requestDevice();
const module = device.createShaderModule({code});
const {messages} = await module.getCompilationInfo();
if (messages.length) throw messages.map((m) => `${m.lineNum}: ${m.message}`).join("\\n");
const {UNIFORM, STORAGE, COPY_SRC, COPY_DST, MAP_READ} = GPUBufferUsage;
const buffers = [];
for (const data of [new Uint8Array(uniforms ?? 4), await (await fetch("probes")).bytes(),
                    new Uint8Array(size)]) {
    buffers.push(device.createBuffer(
        {size: data.length, usage: UNIFORM | STORAGE | COPY_SRC | COPY_DST}));
    device.queue.writeBuffer(buffers.at(-1), 0, data);
}
const pipeline = await device.createComputePipelineAsync({layout: "auto", compute: {module}});
const entries = buffers.map((buffer, binding) => ({binding, resource: {buffer}}));
const results = device.createBuffer({size, usage: MAP_READ | COPY_DST});
const commands = device.createCommandEncoder(), pass = commands.beginComputePass();
pass.setPipeline(pipeline);
pass.setBindGroup(0, device.createBindGroup(
    {layout: pipeline.getBindGroupLayout(0), entries: entries.slice(uniforms ? 0 : 1)}));
pass.dispatchWorkgroups(groups);
pass.end();
commands.copyBufferToBuffer(buffers[2], 0, results, 0, size);
device.queue.submit([commands.finish()]);
await results.mapAsync(GPUMapMode.READ);
return Array.from(new Uint8Array(results.getMappedRange()));
"""


@pytest.mark.parametrize("uniforms", [False, True])
def test_wgsl_decodes_in_webgpu(uniforms):
    case = shader_probe.bake(30 + uniforms)
    report = decoder("wgsl", uniforms)
    Path("probes").write_bytes(case.probes.tobytes())
    block = list(shader_probe.uniform_bytes(report)) if uniforms else None
    script = WEBGPU % json.dumps([*probe_program(report), PROBES // 64, block])
    flags = ["--enable-unsafe-webgpu", "--use-webgpu-adapter=swiftshader"]
    shader_probe.check(case, report, bytes(browser.evaluate(script, flags=flags)))


FRAGMENT = """
uniform vec4 texel;
out vec4 color;
void main() {
    uint word = tb_word_from_rgba8(texel) ^ tb_word_from_float(texel.x);
    TbBlend blend = tb_blend(word, word, word, word, tb_atlas_point(gl_FragCoord.xy, 1).fraction);
    color = vec4(blend.weight[0]);
}"""


def test_the_printed_glsl_suits_opengl_and_webgl():
    shader_probe.bake(40)
    texts = [run("shader", "terrain", *options).stdout for options in ([], ["--uniforms"])]
    for text in texts:
        for version in ("330 core", "300 es"):
            Path("shader.frag").write_text(f"#version {version}\n{text}{FRAGMENT}")
            glslang("shader.frag")
    script = """
        const gl = document.createElement("canvas").getContext("webgl2");
        return %s.map((source) => {
            const shader = gl.createShader(gl.FRAGMENT_SHADER);
            gl.shaderSource(shader, source);
            gl.compileShader(shader);
            return gl.getShaderParameter(shader, gl.COMPILE_STATUS) || gl.getShaderInfoLog(shader);
        });"""
    sources = [f"#version 300 es\n{text}{FRAGMENT}" for text in texts]
    assert browser.evaluate(script % json.dumps(sources)) == [True, True]
