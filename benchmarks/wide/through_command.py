"""The cases as whole processes of the command line."""

import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from benchmarks.timer import LINKWRIGHT, timed
from benchmarks.wide.figure import Figure
from benchmarks.wide.jobs import JOBS, ONE, READ_ENDINGS, WRITTEN_ENDINGS, Job

WARMING_ROWS = ()


@dataclass(frozen=True)
class Command:
    words: tuple[str, ...]  # OUT stands for a scratch path.
    files: tuple[str, ...]


def _link(job: Job, *more: str) -> Command:
    options = job.settings | job.other_files | ({"also": ",".join(job.also)} if job.also else {})
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    return Command(("link", *job.sources, "--id", "id", *flags, *more, "--out", "OUT"), job.files)


def _other(line: str) -> Command:
    return Command(
        tuple(line.split()), tuple(word for word in line.split() if word.endswith((".csv", ".txt")))
    )


CASES = {
    **{name: _link(job) for name, job in JOBS.items()},
    **{f"read {ending}": _link(Job((f"people.{ending}",))) for ending in READ_ENDINGS[1:]},
    **{f"write {ending}": _link(Job(ONE), "--format", ending) for ending in WRITTEN_ENDINGS[1:]},
    "profile": _other("profile people.csv --out OUT"),
    "geocode": _other("geocode places.csv reference.csv --id id --out OUT"),
    "encode": _other("encode people.csv --id id --secret-file secret.txt --out OUT"),
    "list load": _other("list load OUT crm people.csv --id id"),
}


def run(cases: dict[str, Command], peer_python: Path | None) -> Iterator[tuple[str, Figure]]:
    for name, command in cases.items():
        with tempfile.TemporaryDirectory() as scratch:
            out = Path(scratch, "out.csv" if command.words[0] == "encode" else "out")
            try:
                took = timed(LINKWRIGHT, *(out if word == "OUT" else word for word in command.words))
            except subprocess.CalledProcessError:
                yield name, Figure()
            else:
                yield (
                    name,
                    Figure(took.seconds, took.cpu_seconds, {"Memory": f"{took.megabytes / 1000:.1f} GB"}),
                )
