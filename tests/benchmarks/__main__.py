"""Print the benchmarks as a Markdown table: `./run bench [NAME...]`, where NAME picks `bench_NAME.py`."""

import sys
from importlib import import_module
from pathlib import Path

names = sys.argv[1:] or sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))
print("| Job | Against | Ours | Theirs | Ratio | Target | Met |\n|---|---|--:|--:|--:|--:|---|")
for name in names:
    for row in import_module(f"tests.benchmarks.bench_{name}").measure():
        figures = f"{row.ours:.3g} {row.unit} | {row.peer:.3g} {row.unit} | {row.value:.1f}x | {row.target:g}x"
        print(f"| {row.job} | {row.against} | {figures} | {'yes' if row.value >= row.target else 'no'} |", flush=True)
