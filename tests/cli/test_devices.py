"""Vulkan: on lavapipe with the validation layers, absent, and failing part-way."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest
from support import ROOT, SAMPLE, build_shim, run, run_json, snapshot, warning_ids

NO_DRIVER = {"VK_ICD_FILENAMES": "/nonexistent.json", "VK_DRIVER_FILES": "/nonexistent.json"}
BUILD = ["build", SAMPLE, "--maps", "all", "--block", 32, "--select", "smooth"]


GROUNDS = {
    "eroded": ["build", SAMPLE, *"--window 0,0,24,20 --resolution 20 --enlarge eroded".split()],
    "generated": "build --generate --size 270x40 --noise ridged --sea 50 --rules highland".split(),
    "masked": ["build", SAMPLE, "--paint", "a,mask=m,aspect=10:200", "--mask", f"m={SAMPLE}"],
}


@pytest.mark.parametrize("name", GROUNDS)
def test_the_ground_is_made_and_painted_alike_on_the_gpu(name):
    for device in ("cpu", "gpu"):
        report = run_json(*GROUNDS[name], "--device", device, "-o", device)
        assert "gpu-failed" not in warning_ids(report)
    assert snapshot("gpu") == snapshot("cpu")


@pytest.mark.parametrize("kernel", sorted(path.name for path in ROOT.glob("kernels/*.comp")))
def test_no_shader_lets_a_driver_fuse_its_floats(kernel):
    command = ["glslangValidator", "-H", "--target-env", "vulkan1.0", ROOT / "kernels" / kernel]
    listing = subprocess.check_output(command, text=True)
    computed = re.findall(r"(\d+):.* F(?:Add|Sub|Mul) ", listing)
    assert set(computed) <= set(re.findall(r"Decorate (\d+)\S* NoContraction", listing))
    assert computed or kernel != "relief.comp"


@pytest.mark.parametrize("build", [BUILD, GROUNDS["eroded"]], ids=["atlas", "eroded"])
def test_the_validation_layers_are_on_and_silent(build):
    validating = {
        "VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation",
        "VK_LAYER_ENABLES": "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT",
        "VK_LOADER_DEBUG": "layer",
    }
    done = run(*build, "--device", "gpu", "--quiet", "-o", "t", env=validating)
    assert any(
        "Insert" in line and "KHRONOS_validation" in line for line in done.stderr.splitlines()
    )
    assert (
        done.stdout == "" and "Validation " not in done.stderr and "gpu-failed" not in done.stderr
    )


def test_devices_lists_them_and_auto_takes_no_software_gpu():
    report = run_json("devices")
    kinds = {device.get("kind", "cpu") for device in report["devices"]}
    assert {"cpu", "software"} <= kinds
    assert report["auto"]["device"] == "cpu" or kinds - {"cpu", "software"}
    assert run_json(*BUILD, "--device", "gpu", "-o", "t")["device"] == "gpu"


def test_a_portability_driver_is_found():
    """The loader hides one that is marked as MoltenVK is, unless it is asked for."""
    driver = json.loads(next(Path("/usr/share/vulkan/icd.d").glob("lvp_icd*")).read_text())
    driver["file_format_version"] = "1.0.1"
    driver["ICD"]["is_portability_driver"] = True
    Path("portable.json").write_text(json.dumps(driver))
    only = dict.fromkeys(NO_DRIVER, os.path.abspath("portable.json"))
    assert "software" in [device.get("kind") for device in run_json("devices", env=only)["devices"]]


def test_with_no_driver_gpu_is_refused_and_auto_works():
    assert "--device cpu" in run(*BUILD, "--device", "gpu", "-o", "t", env=NO_DRIVER, code=5).stderr
    assert not os.path.exists("t")
    assert run_json(*BUILD, "-o", "t", env=NO_DRIVER)["device"] == "cpu"
    assert "none" in run("devices", env=NO_DRIVER).stdout


@pytest.mark.parametrize(
    "function, call", [("vkQueueSubmit", 1), ("vkQueueSubmit", 14), ("vkAllocateMemory", 2)]
)
def test_a_gpu_that_fails_hands_over_to_the_cpu_with_the_same_bytes(function, call):
    loader = subprocess.check_output(["cc", "-print-file-name=libvulkan.so.1"], text=True).strip()
    folder = os.path.dirname(build_shim("failing_gpu", "libvulkan.so.1"))
    failing = {
        "LD_LIBRARY_PATH": folder,
        "REAL_VULKAN": loader,
        "FAULT": function,
        "FAULT_AT": str(call),
    }
    report = run_json(*BUILD, "--device", "gpu", "-o", "t", env=failing)
    assert "gpu-failed" in warning_ids(report) and report["device"] == "cpu"
    run(*BUILD, "--device", "cpu", "-o", "cpu")
    assert snapshot("t") == snapshot("cpu")
