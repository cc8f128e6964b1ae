"""What a command says when Ctrl-C stops it. It imports nothing new, so that the answer comes at once."""

import contextlib
import sys
from collections.abc import Iterator
from pathlib import Path

from gofish_sim.cli.output import console, destination, print_json, stdout_kept_clean
from gofish_sim.reports.blocks import Block, Command, Paragraph
from gofish_sim.reports.terminal import show
from gofish_sim.shell import command_line


@contextlib.contextmanager
def job_output(kind: str, out: Path | None, no_save: bool, resume: bool, as_json: bool) -> Iterator[Path | None]:
    """Around a job that can be resumed: its folder, a clean standard output, and an answer to Ctrl-C."""
    with (
        destination(kind, out, no_save, resume) as folder,
        interrupt_explained(folder, as_json),
        stdout_kept_clean(as_json),
    ):
        yield folder


@contextlib.contextmanager
def interrupt_explained(folder: Path | None, as_json: bool) -> Iterator[None]:
    """On Ctrl-C, print any `results` that the interrupt carries and the command to resume, and let it go on."""
    try:
        yield
    except KeyboardInterrupt as interrupt:
        results = getattr(interrupt, "results", None)
        blocks: list[Block] = results._so_far() if results else [Paragraph("There are no standings to show yet.")]
        if folder:
            blocks.append(Command("Interrupted. To resume:", resume_command(sys.argv[1:], folder)))
        else:
            blocks.append(Paragraph("Interrupted. With --no-save nothing was stored, so there is nothing to resume."))
        print(file=sys.stderr)  # to get past the ^C
        show(console(stderr=as_json), blocks)
        if results and as_json:
            print_json(results.to_dict())
        raise


def resume_command(typed: list[str], folder: Path) -> str:
    """The command as it was typed, with `--out` and `--resume` added if it lacks them."""
    end = typed.index("--") if "--" in typed else len(typed)
    given = {word.partition("=")[0] for word in typed[:end]}
    added = [*([] if "--out" in given else ["--out", str(folder)]), *([] if "--resume" in given else ["--resume"])]
    return command_line(*typed[:end], *added, *typed[end:])
