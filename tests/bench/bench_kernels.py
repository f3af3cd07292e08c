"""The kernels alone, against what memory and the bus allow."""

import subprocess
from pathlib import Path


def main(build: Path, scratch: Path) -> None:
    for program in ("cpu_kernels", "gpu_kernels"):
        subprocess.run([build / "tests" / "bench" / program], check=True)
