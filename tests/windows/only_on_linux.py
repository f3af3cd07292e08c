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
    "makes a link, which Wine shows as an ordinary file or folder": [
        "test_cache.py::test_links_in_a_cache*",
        "test_safety.py::test_a_journal[[]*-link]",
        "test_safety.py::test_a_journal_cannot_move_a_file_in_from_outside",
        "test_safety.py::test_a_link*",
        "test_safety.py::test_a_recipe[[]a link that leads out later]",
        "test_safety.py::test_a_recipe[[]a later depfile]",
        "test_usage.py::test_a_manifest_cannot_name_a_file_outside_its_folder[[]link/victim]",
    ],
    "uses a name that Windows forbids": [
        "test_preview_page.py::test_it_holds_everything_and_names_stay_text",
        "test_shards.py::test_the_makefile_runs_under_make_with_odd_names",
    ],
    "counts on Linux's files and libraries": [
        "test_folder_care.py::test_hashes_are_not_believed_after_a_restart",
        "test_import_formats.py::test_tiled_exr[[]dwaa]",
        "test_rebuild_sources.py::test_an_upgrade_of_proj_is_noticed",
        "test_recipes.py::test_a_wrong_recipe_is_refused*Windows drive]",
        "test_truncated_formats.py::test_a_format[[]PDS4*",
    ],
}


def pytest_collection_modifyitems(items):
    for item in items:
        name = f"{item.path.name}::{item.name}"
        for reason, patterns in REASONS.items():
            if any(fnmatch(name, pattern) for pattern in patterns):
                item.add_marker(pytest.mark.skip(reason=f"on Linux only: it {reason}"))
