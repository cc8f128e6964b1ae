"""Play the bundled studies, or those named, and copy each one's tables and leading chart into findings/."""

import shutil
import sys
import tempfile
from pathlib import Path

import gofish_sim

RESULTS = Path(__file__).parent
TABLES = ("cells.csv", "effects.csv", "standings.csv")


def publish(name: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        summary = gofish_sim.study(
            RESULTS.parent / "experiments" / f"{name}.toml", out=scratch, progress=True
        ).to_dict()
        charts = {f"charts/{summary['headline']}.{kind}": f"chart.{kind}" for kind in ("png", "svg")}
        folder = RESULTS / "findings" / name
        folder.mkdir(parents=True, exist_ok=True)
        for source, target in ({table: table for table in TABLES} | charts).items():
            shutil.copyfile(Path(scratch, source), folder / target)
    print(f"{name}: {summary['findings'][-1]}")


if __name__ == "__main__":
    for each in sys.argv[1:] or sorted(path.stem for path in RESULTS.parent.glob("experiments/*.toml")):
        publish(each)
