"""Play the bundled studies, or those named, and write each one's tables and leading chart into findings/."""

import sys
from pathlib import Path

import gofish_sim
from gofish_sim.reports import figures
from gofish_sim.reports.blocks import Chart
from gofish_sim.reports.spreadsheet import to_csv
from gofish_sim.storage.files import write_file

RESULTS = Path(__file__).parent


def publish(name: str) -> None:
    results = gofish_sim.study(RESULTS.parent / "experiments" / f"{name}.toml", progress=True)
    folder, tables = RESULTS / "findings" / name, results._spreadsheets()
    if "goals.csv" in tables:
        del tables["effects.csv"]  # thousands of rows, on which the finding does not rest
    for file, rows in tables.items():
        write_file(folder / file, to_csv(rows))
    figures.save(next(block.draw for block in results._page() if isinstance(block, Chart)), folder, "chart")
    print(f"{name}: {results.to_dict()['findings'][-1]}")


if __name__ == "__main__":
    for each in sys.argv[1:] or sorted(path.stem for path in RESULTS.parent.glob("experiments/*.toml")):
        publish(each)
