"""The cases as requests to a real server. CPU time is that of the web server and its workers together."""

import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, get_args

import click
import psutil

from benchmarks.pages import awaited, signed_in
from benchmarks.wide.figure import Figure
from benchmarks.wide.jobs import JOBS, ONE, PREPARE_STEPS, READ_ENDINGS, Job
from linkwright.declarations import choice_from
from linkwright.spec import Output
from tests.stack import Stack

WARMING_ROWS = ()


class Site:
    def __init__(self, stack: Stack) -> None:
        self._stack, self._client, self._made = stack, signed_in(stack), {}

    def ask(self, method: str, path: str, **sent: Any) -> Any:
        answer = self._client.request(method, f"{self._stack.url}/api/{path}", **sent)
        if not answer.ok:
            raise click.ClickException(answer.text)
        return answer

    def finish(self, kind: str, path: str, method: str = "POST", **sent: Any) -> str:
        """Send what makes or changes a dataset or a job, and wait for the workers."""
        return awaited(self._client, self._stack.url, kind, self.ask(method, path, **sent).json())["id"]

    def upload(self, name: str) -> str:
        with open(name, "rb") as file:
            kind = "truth" if name == "truth.csv" else "rows"
            return self.finish("datasets", "datasets", files={"file": file}, data={"kind": kind})

    def dataset(self, name: str) -> str:
        return self._once(name, lambda: self.upload(name))

    def draft(self, job: Job) -> str:
        outputs = [name for name in job.also if name in get_args(Output)]
        spec: dict[str, Any] = {"id": "id", "outputs": outputs, **job.settings}
        if "blocking" in spec:
            spec["blocking"] = [choice_from(spec["blocking"]).model_dump()]
        body = {"datasets": [self.dataset(name) for name in job.sources], "spec": spec}
        if truth := job.other_files.get("truth"):
            body["truth"] = self.dataset(truth)
        return self.ask("POST", "jobs", json=body).json()["id"]

    def run(self, draft: str) -> str:
        return self.finish("jobs", f"jobs/{draft}/run")

    def finished_job(self) -> str:
        return self._once("job", lambda: self.run(self.draft(JOBS["people"])))

    def _once(self, name: str, make: Callable[[], str]) -> str:
        if name not in self._made:
            self._made[name] = make()
        return self._made[name]

    def cpu_seconds(self) -> float:
        server, seconds = psutil.Process(self._stack.server.process.pid), 0.0
        for process in (server, *server.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                seconds += sum(process.cpu_times()[:4])
        return seconds


@dataclass(frozen=True)
class Request:
    files: tuple[str, ...]
    work: Callable[[Site, Any], object]  # Given what `before` returns.
    before: Callable[[Site], Any] = Site.finished_job  # Not timed.
    notes: Callable[[Site, Any], dict[str, str]] = lambda site, given: {}


def _run(job: Job) -> Request:
    def work(site: Site, draft: str) -> None:
        site.run(draft)
        for name in job.also:
            site.ask("GET", f"jobs/{draft}/files/{name}.{'html' if name == 'report' else 'csv'}")

    return Request(job.files, work, lambda site: site.draft(job), _estimate)


def _estimate(site: Site, draft: str) -> dict[str, str]:
    seconds = site.ask("GET", f"jobs/{draft}/workload").json()["seconds"]
    return {"Wizard's estimate": f"{seconds:.1f}"} if seconds else {}


def _derive(action: str, source: str, body: Callable[[Site], dict], *more: str) -> Request:
    return Request(
        (source, *more),
        lambda site, given: site.finish("datasets", f"datasets/{given[0]}/{action}", json=given[1]),
        lambda site: (site.dataset(source), body(site)),
    )


def _get(path: str) -> Request:
    return Request(ONE, lambda site, job: site.ask("GET", path.format(job=job, dataset=site.dataset(*ONE))))


CASES = {
    **{
        f"upload {ending}": Request((f"people.{ending}",), Site.upload, lambda _, e=ending: f"people.{e}")
        for ending in READ_ENDINGS
    },
    "upload 60 columns": Request(("wide.csv",), Site.upload, lambda _: "wide.csv"),
    **{name: _run(job) for name, job in JOBS.items() if name not in ("suppression", "review questions")},
    "suppression": Request(
        (*ONE, "few_a.csv"),
        lambda site, given: site.finish(
            "jobs", f"jobs/{given[0]}/suppression", "PUT", json={"datasets": given[1:]}
        ),
        lambda site: [site.run(site.draft(JOBS["people"])), site.dataset("few_a.csv")],
    ),
    "prepare": _derive("prepare", "unsplit.csv", lambda _: {"steps": list(PREPARE_STEPS.values())[::-1]}),
    "geocode": _derive(
        "geocode", "places.csv", lambda site: {"reference": site.dataset("reference.csv")}, "reference.csv"
    ),
    "encode": Request(
        (*ONE, "secret.txt"),
        lambda site, dataset: site.ask(
            "POST",
            f"datasets/{dataset}/encode",
            json={"secret": Path("secret.txt").read_text(), "id_column": "id"},
        ),
        lambda site: site.dataset(*ONE),
    ),
    "search rows": _get("datasets/{dataset}/rows?q=smith"),
    "search entities": _get("jobs/{job}/entities?q=smith"),
    **{
        f"download {ending}": _get(f"jobs/{{job}}/files/merged.{ending}")
        for ending in ("csv", "json", "xlsx")
    },
    "review: get pairs": Request(ONE, lambda site, job: site.ask("POST", f"jobs/{job}/review")),
    "review: a decision reaches the downloads": Request(
        ONE,
        lambda site, job: site.finish(
            "jobs", f"jobs/{job}/decisions", json={"a": 0, "b": 1, "verdict": "same"}
        ),
    ),
}


def run(cases: dict[str, Request], peer_python: Path | None) -> Iterator[tuple[str, Figure]]:
    with tempfile.TemporaryDirectory() as folder, Stack(Path(folder)) as stack:
        stack.serve()
        site = Site(stack)
        for name, request in cases.items():
            try:
                given = request.before(site)
                notes = request.notes(site, given)
                figure = Figure.of(partial(request.work, site, given), site.cpu_seconds)
                yield name, replace(figure, notes=notes)
            except click.ClickException as refusal:
                print(refusal.message, file=sys.stderr)
                yield name, Figure()
