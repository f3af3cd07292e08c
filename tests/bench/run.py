#!/usr/bin/python3
"""Run the benchmarks: run.py BUILD [TOPIC...]. Each topic is a bench_TOPIC.py beside this file."""

import importlib
import sys
from pathlib import Path


def main(build: Path, topics: list[str]) -> None:
    known = sorted(path.stem[len("bench_") :] for path in Path(__file__).parent.glob("bench_*.py"))
    if not set(topics) <= set(known):
        sys.exit(f"The topics are: {' '.join(known)}")
    scratch = build / "bench"
    scratch.mkdir(exist_ok=True)
    for topic in topics or known:
        print(f"\n== {topic}", flush=True)
        importlib.import_module(f"bench_{topic}").main(build, scratch)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]).resolve(), sys.argv[2:])
