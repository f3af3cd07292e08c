"""A pytest plug-in that skips, under Wine, the command-line tests that are about Linux."""

from fnmatch import fnmatch

import pytest

REASONS = {
    "preloads a Linux library": [
        "test_faults.py::test_a_build_stopped_at_every_write*",
        "test_devices.py::test_a_gpu_that_fails*",
        "test_saved_meanwhile.py::*",
        "test_without_gdal.py::*",
    ],
    "needs a program that is built for Linux alone": [
        "test_needs.py::*",
        "test_fuzz_findings.py::*",
    ],
    "limits the address space, which Wine reserves in advance": ["test_limits.py::*"],
    "fetches a URL, which the GDAL for Windows cannot": [
        "test_import_formats.py::test_network_only_when_allowed",
        "test_shape_files.py::test_a_url_needs_permission*",
    ],
}


def pytest_collection_modifyitems(items):
    for item in items:
        name = f"{item.path.name}::{item.name}"
        for reason, patterns in REASONS.items():
            if any(fnmatch(name, pattern) for pattern in patterns):
                item.add_marker(pytest.mark.skip(reason=f"on Linux only: it {reason}"))
