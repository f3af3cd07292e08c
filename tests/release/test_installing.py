"""make install, dist and deb; the man pages and completions; a locale with decimal commas."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from support import PROGRAM, ROOT, SAMPLE, run, snapshot

REFERENCE = Path(PROGRAM).parent / "reference"
VERSION = run("--version").stdout.split()[1]


def shell(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def make(*arguments, folder=ROOT):
    return shell(
        "make", "-C", folder, f"-j{os.cpu_count()}", *arguments, env={**os.environ, "MAKEFLAGS": ""}
    )


def assert_bakes_with_no_vulkan(program):
    assert "vulkan" not in shell("ldd", program)
    os.makedirs("empty", exist_ok=True)
    Path("empty/libvulkan.so.1").touch()  # found first, and no library
    Path("empty/libvulkan.so").touch()
    without = {"LD_LIBRARY_PATH": os.path.abspath("empty")}
    assert "no Vulkan loader" in shell(program, "devices", env=without)
    shutil.copy(SAMPLE, ".")
    shell(program, "build", SAMPLE.name, "-o", "installed", env=without)
    run("build", SAMPLE, "-o", "here")
    assert snapshot("installed") == snapshot("here")


def test_a_clone_installs_bakes_and_uninstalls():
    shell("git", "clone", "-q", f"file://{ROOT}", "clone")
    places = [f"DESTDIR={os.path.abspath('my root')}", "PREFIX=/opt/tb"]
    make("install", *places, folder="clone")
    assert {"share/man/man1/terrabake-build.1", "share/zsh/site-functions/_terrabake"} <= set(
        snapshot("my root/opt/tb")
    )
    shutil.move("clone", "moved")
    assert "tbs_open" in Path("my root/opt/tb/include/terrabake_stream.h").read_text()
    assert_bakes_with_no_vulkan("my root/opt/tb/bin/terrabake")
    make("uninstall", *places, folder="moved")
    assert snapshot("my root") == {}


def test_the_package_names_its_libraries_and_bakes():
    make("deb", f"BUILD={Path(PROGRAM).parent}")
    (package,) = Path(PROGRAM).parent.glob(f"terrabake_{VERSION}_*.deb")
    depends = shell("dpkg-deb", "--field", package, "Depends", "Recommends")
    assert (
        all(name in depends for name in ("libgdal", "libzstd", "libjansson"))
        and "vulkan" not in depends
    )
    shell("dpkg-deb", "--extract", package, "root")
    assert_bakes_with_no_vulkan("root/usr/bin/terrabake")


def test_dist_holds_every_tracked_file():
    make("dist", f"BUILD={os.getcwd()}")
    listed = shell("tar", "tf", f"terrabake-{VERSION}.tar.gz").splitlines()
    tracked = shell("git", "-C", ROOT, "ls-tree", "-r", "--name-only", "HEAD").splitlines()
    assert {f"terrabake-{VERSION}/{name}" for name in tracked} == {
        name for name in listed if name[-1] != "/"
    }


def test_the_man_pages_and_schema_are_current_and_well_formed():
    assert snapshot(ROOT / "man") == snapshot(REFERENCE / "man"), "run `make man`"
    schema = "docs/recipe.schema.json"
    assert (ROOT / schema).read_text() == (REFERENCE / schema).read_text(), "run `make man`"
    for page in (ROOT / "man").iterdir():
        assert shell("groff", "-man", "-ww", "-z", "-Tutf8", page) == ""


@pytest.mark.parametrize(
    "typed, offered",
    [
        ("bu", ["build"]),
        ("help sh", ["shader", "shaping"]),
        ("atlas --gut", ["--gutter"]),
        ("mips --filter m", ["max", "min"]),
        ("build --target un", ["unity", "unreal"]),
    ],
)
def test_each_shell_completes(typed, offered):
    words, scripts = ["terrabake", *typed.split()], REFERENCE / "completions"
    call = f"COMP_WORDS=({' '.join(words)}) COMP_CWORD={len(words) - 1}; "
    call += f"_terrabake x {words[-1]} {words[-2]}"
    assert (
        sorted(
            shell("bash", "-c", f". {scripts}/terrabake; {call}; echo ${{COMPREPLY[@]}}").split()
        )
        == offered
    )
    fish = shell(
        "fish",
        "--no-config",
        "-c",
        f"source {scripts}/terrabake.fish; complete -C 'terrabake {typed}'",
    )
    assert sorted(line.split()[0] for line in fish.splitlines()) == offered

    # zsh completes only in a line editor, so this types at one.
    zsh = f"""zmodload zsh/zpty; zpty z zsh -f
        zpty -w z 'fpath+=({scripts}); autoload compinit; compinit -uD; unsetopt listambiguous'
        zpty -w z $'terrabake {typed}\\t\\C-a: \\C-e; echo "fin"ished'
        zpty -r z said '*finished*'; echo $said"""
    said = shell("zsh", "-fc", zsh, timeout=60, env={**os.environ, "TERM": "dumb"})
    assert all(word in said for word in offered), said


def test_a_locale_with_decimal_commas_changes_nothing():
    shell("localedef", "-i", "de_DE", "-f", "UTF-8", "./de_DE.UTF-8")
    german = {"LOCPATH": os.getcwd(), "LC_ALL": "de_DE.UTF-8"}
    assert shell("/usr/bin/printf", "%.1f", "2", env=german) == "2,0"
    command = ["build", SAMPLE, "--z-scale", "1.5", "--target", "unreal", "--target", "atlas", "-o"]
    run(*command, "german", env=german)
    run(*command, "plain")
    assert snapshot("german") == snapshot("plain")
