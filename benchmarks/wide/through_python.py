"""The cases as calls within this process, beside pandas and recordlinkage."""

import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import pyreadstat
from pydantic import TypeAdapter

import linkwright
from benchmarks.wide.figure import Figure
from benchmarks.wide.jobs import JOBS, ONE, PREPARE_STEPS, READ_ENDINGS, WRITTEN_ENDINGS, Job
from linkwright.core.threads import cancelled_when
from linkwright.progress import Progress
from linkwright.tables.read import read_table
from linkwright.tables.write import write_table
from linkwright.transform.steps import Step, reshape

WARMING_ROWS = (1500,)
_MAX_OPENPYXL_ROWS = 5000  # Its time for these is multiplied up.


class Heed(Progress):
    """Finds the most CPU time between two moments at which Cancel would have stopped the work."""

    def __init__(self) -> None:
        self.longest, self._last, self._report = 0.0, time.process_time(), None

    def asked(self) -> bool:
        now = time.process_time()
        self.longest, self._last = max(self.longest, now - self._last), now
        return False

    def advance(self, done: float, doing: str) -> None:
        if (done, doing) != self._report:  # A repeat may come from a thread that only waits for the work.
            self.asked()
        self._report = done, doing


@dataclass(frozen=True)
class Call:
    files: tuple[str, ...]
    work: Callable[[Any, Path, Progress], object]  # Given what `before` returns, and a scratch folder.
    before: Callable[[Path], Any] = lambda scratch: None  # Not timed.
    peer: Callable[[Any, Path], Figure] | None = None
    recordlinkage: str | None = None  # Its method.


def _link(name: str, job: Job) -> Call:
    def work(_: None, scratch: Path, progress: Progress) -> None:
        linked = linkwright.link(*job.sources, id="id", progress=progress, **job.settings, **job.other_files)
        linked.save(scratch, also=job.also, progress=progress)

    return Call(job.files, work, recordlinkage=job.settings["method"] if "recordlinkage" in name else None)


def _read(ending: str) -> Call:
    name, as_text = f"people.{ending}", {"dtype": str, "keep_default_na": False}
    peer = {
        "cp1252.csv": partial(pd.read_csv, sep=";", encoding="cp1252", **as_text),
        "json": partial(pd.read_json, dtype=False),
        "jsonl": partial(pd.read_json, dtype=False, lines=True),
        "parquet": pd.read_parquet,
        "xlsx": partial(pd.read_excel, engine="calamine", **as_text),
        "sav": pyreadstat.read_sav,
        "dta": pd.read_stata,
    }.get(ending, partial(pd.read_csv, engine="pyarrow", **as_text))
    return Call((name,), lambda *_: read_table(name), peer=lambda *_: Figure.of(lambda: peer(name)))


def _write(ending: str) -> Call:
    def work(table: Any, scratch: Path, _: Progress) -> None:
        with (scratch / "ours").open("wb") as file:
            write_table("people", table, file, ending)

    def peer(table: Any, scratch: Path) -> Figure:
        frame = table[: _MAX_OPENPYXL_ROWS if ending == "xlsx" else None].to_pandas()
        write = getattr(frame, {"xlsx": "to_excel"}.get(ending, f"to_{ending}"))
        options = {"orient": "records"} if ending == "json" else {}
        took, times = Figure.of(lambda: write(scratch / f"peer.{ending}", **options)), len(table) / len(frame)
        return Figure(took.seconds * times, took.cpu_seconds * times)

    return Call(ONE, work, lambda _: read_table(*ONE).cells, peer)


def _prepare(step: dict[str, str]) -> Call:
    steps = [TypeAdapter(Step).validate_python(step)]
    return Call(
        ("unsplit.csv",),
        lambda table, _, progress: reshape(table, steps, progress),
        lambda _: read_table("unsplit.csv"),
    )


def _on_job(work: Callable[[Any, Path], object]) -> Call:
    return Call(ONE, lambda job, scratch, _: work(job, scratch), lambda _: linkwright.link(*ONE, id="id"))


def _loaded(scratch: Path) -> Any:
    kept = linkwright.open_list(scratch / "list")
    kept.load("crm", "a.csv", id="id")
    return kept


def _use_list(kept: Any, scratch: Path, progress: Progress) -> None:
    with kept:
        kept.search("smith")
        kept.match_table("few_b.csv", id="id", progress=progress)
        kept.load("web", "few_b.csv", id="id", progress=progress)
        kept.export(scratch / "exported")


CASES = {
    **{f"read {ending}": _read(ending) for ending in READ_ENDINGS},
    **{f"write {ending}": _write(ending) for ending in WRITTEN_ENDINGS},
    **{name: _link(name, job) for name, job in JOBS.items()},
    "a DataFrame in and out": Call(
        ONE,
        lambda frame, _, progress: linkwright.link(frame, id="id", progress=progress).merged,
        lambda _: pd.read_csv(*ONE),
    ),
    "review one pair": _on_job(lambda job, _: job.answer(0, "same").merged),
    "another level": _on_job(lambda job, _: job.change(level=0.9).merged),
    **{f"prepare: {name}": _prepare(step) for name, step in PREPARE_STEPS.items()},
    "profile": Call(ONE, lambda _, __, progress: linkwright.profile(*ONE, id="id", progress=progress)),
    "geocode": Call(
        ("places.csv", "reference.csv"),
        lambda _, __, progress: linkwright.geocode("places.csv", "reference.csv", id="id", progress=progress),
    ),
    "encode": Call(
        (*ONE, "secret.txt"),
        lambda *_: linkwright.encode_table(*ONE, id="id", secret=Path("secret.txt").read_text()),
    ),
    "list: first load of half the rows": Call(("a.csv",), lambda _, scratch, __: _loaded(scratch).close()),
    "list: search, match, load a twentieth, export": Call(("a.csv", "few_b.csv"), _use_list, _loaded),
}


def run(cases: dict[str, Call], peer_python: Path | None) -> Iterator[tuple[str, Figure]]:
    for name, call in cases.items():
        with tempfile.TemporaryDirectory() as scratch:
            given, heed = call.before(Path(scratch)), Heed()
            try:
                with cancelled_when(heed.asked):
                    figure = Figure.of(partial(call.work, given, Path(scratch), heed), _cpu_with_children)
            except linkwright.InputError as refusal:
                print(refusal, file=sys.stderr)
                figure = Figure()
            heed.asked()
            figure.notes["Unheeding"] = f"{heed.longest:.1f}"
            if call.peer:
                figure.notes["Peer"] = str(call.peer(given, Path(scratch)))
            elif call.recordlinkage and peer_python:
                script = Path(__file__).with_name("recordlinkage_peer.py")
                said = subprocess.check_output([peer_python, "-W", "ignore", script, call.recordlinkage])
                figure.notes["Peer"] = str(Figure(*map(float, said.split())))
        yield name, figure


def _cpu_with_children() -> float:
    """Workbooks and the files of statistics packages are read in a process of their own."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime
