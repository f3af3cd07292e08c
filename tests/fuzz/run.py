"""run.py BUILD SECONDS [TARGET...]: fuzz each target in turn, growing its corpus in BUILD."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from seeds import make_seeds, write_inputs

TESTS = Path(__file__).resolve().parent.parent
LIMITS = ["-timeout=10", "-malloc_limit_mb=1024", "-rss_limit_mb=2048"]


def fuzz(build, target, seconds):
    """Whether the target came through. Its log, and an input that it failed on, stay in `build`."""
    work, log = build / "work" / target, build / f"{target}.log"
    shutil.rmtree(work, ignore_errors=True)
    shutil.copytree(build / "prepared", work)
    folders = [build / "corpus" / target, *TESTS.glob(f"fuzz/findings/{target}")]
    options = [*LIMITS, f"-max_total_time={seconds}", f"-artifact_prefix={build}/{target}-"]
    leaks = f"suppressions={TESTS / 'leaks.supp'}:print_suppressions=0"
    with log.open("w") as file:
        done = subprocess.run(
            [build / "fuzzer", *options, *folders],
            cwd=work,
            env={**os.environ, "FUZZ_TARGET": target, "LSAN_OPTIONS": leaks},
            stdout=file,
            stderr=file,
        )
    outcome = re.findall(r"^(?:Done|SUMMARY).*", log.read_text(errors="replace"), re.M)
    print(f"{target}:", *outcome[:1], f"FAILED, see {log}" if done.returncode else "", flush=True)
    return done.returncode == 0


def main(build, seconds, *targets):
    build = Path(build).resolve()
    seeds = make_seeds(build / "prepared")
    for target, inputs in seeds.items():
        write_inputs(build / "corpus" / target, inputs)
    if not set(targets) <= set(seeds):
        return f"The targets are: {' '.join(seeds)}"
    return not all([fuzz(build, target, seconds) for target in targets or seeds])


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
