"""How long pages and downloads take on a real server, for a list of invented people and its automatic job.

Run it from the project's root, on Linux: `.venv/bin/python -m benchmarks.pages`.
"""

import os
import statistics
import tempfile
import time
from itertools import pairwise
from pathlib import Path

import click
import requests

from linkwright.synth.people import generate
from linkwright.tables.write import write_csv
from tests.stack import Stack

PASSWORD = "only for this benchmark"
REPEATS = 5
LAST = "page=999999999"


@click.command(help=__doc__)
@click.option("--rows", default=1_000_000, show_default=True)
def main(rows: int) -> None:
    with tempfile.TemporaryDirectory() as folder, Stack(Path(folder)) as stack:
        people, file = generate(rows).table.cells, Path(folder, "people.csv")
        write_csv(people, file)
        stack.serve()
        client = signed_in(stack)
        dataset, job = _upload_and_run(client, stack.url, file)
        click.echo(f"{'Milliseconds':36} {'first':>7} {'median':>7} {'CPU':>7}")
        for name, path in _pages(dataset, job, people.slice(rows - 1).to_pylist()[0]).items():
            figures = _page_seconds(client, stack.url + path, stack.server.process.pid)
            click.echo(f"{name:36}" + "".join(f"{seconds * 1000:8.0f}" for seconds in figures))
        _time_decisions(client, stack, job, rows)
        for name in ("merged.csv", "merged.json", "merged.xlsx"):
            began, ended, size = _fetch(client, f"{stack.url}/jobs/{job}/files/{name}")
            click.echo(
                f"{name}: first byte after {began * 1000:.0f} ms, {size / 1e6:.0f} MB in {ended:.1f} s"
            )
        web, *workers = map(_peak_megabytes, [stack.server.process.pid, *stack.server.workers.values()])
        click.echo(f"Peak memory: web server {web:.0f} MB, worker {max(workers):.0f} MB")
        stored = sum(path.stat().st_size for path in (stack.home / "files").rglob("*") if path.is_file())
        click.echo(
            f"Stored: {stored / 1e6:.0f} MB, of which the upload is {file.stat().st_size / 1e6:.0f} MB"
        )


def signed_in(stack: Stack) -> requests.Session:
    stack.add_user("benchmark", PASSWORD)
    client, page = requests.Session(), f"{stack.url}/accounts/sign-in/"
    client.trust_env = False
    csrf = client.get(page).cookies["csrftoken"]
    client.post(page, {"username": "benchmark", "password": PASSWORD, "csrfmiddlewaretoken": csrf})
    client.headers["Authorization"] = f"Bearer {stack.run('token', 'benchmark').stdout.strip()}"
    return client


def awaited(client: requests.Session, url: str, kind: str, answer: dict) -> dict:
    """Wait until the workers are done with a dataset or job, given an answer that describes it."""
    while answer.get("status") in ("reading", "queued", "running", "uploading") or answer.get("updating"):
        answer = client.get(f"{url}/api/{kind}/{answer['id']}?wait=60").json()
    if answer.get("status") not in ("ready", "complete"):
        raise click.ClickException(str(answer))
    return answer


def _upload_and_run(client: requests.Session, url: str, file: Path) -> tuple[str, str]:
    def report(doing: str, kind: str, answer: dict) -> dict:
        answer = awaited(client, url, kind, answer)
        marks.append(time.perf_counter())
        click.echo(f"{doing}: {marks[-1] - marks[-2]:.1f} s")
        return answer

    marks = [time.perf_counter()]
    with file.open("rb") as content:
        dataset = report(
            "Upload and reading",
            "datasets",
            client.post(f"{url}/api/datasets", files={"file": content}).json(),
        )
    job = client.post(f"{url}/api/jobs", json={"dataset_a": dataset["id"], "spec": {"id": "id"}}).json()
    address = f"{url}/api/jobs/{job['id']}"
    marks.append(time.perf_counter())
    click.echo(f"Making the job: {marks[-1] - marks[-2]:.1f} s")
    report("Run to Complete", "jobs", client.post(f"{address}/run").json())
    return dataset["id"], job["id"]


def _time_decisions(client: requests.Session, stack: Stack, job: str, rows: int) -> None:
    """Join two distant rows, as a pair's page does, and time the page that then shows them joined."""
    url, server = stack.url, stack.server.process.pid
    result, seconds, cpu = f"{url}/jobs/{job}", [], [_cpu_seconds(server)]
    for n in range(1 + REPEATS):
        one, other = 1000 + n, rows - 1000 - n
        form = {
            "one": one,
            "other": other,
            "verdict": "same",
            "csrfmiddlewaretoken": client.cookies["csrftoken"],
        }
        started = time.perf_counter()
        client.post(f"{result}/review/answer/", form, allow_redirects=False)
        while f'id="row-{other}"' not in client.get(f"{result}/rows/{one}/").text:
            time.sleep(0.1)
        seconds.append(time.perf_counter() - started)
        cpu.append(_cpu_seconds(server))
    click.echo(f"Decisions show on their groups' pages after {[round(each * 1000) for each in seconds]} ms")
    click.echo(f"The server's CPU time for each: {[round(1000 * (b - a)) for a, b in pairwise(cpu)]} ms")
    while client.get(f"{url}/api/jobs/{job}?wait=60").json()["updating"]:
        pass
    click.echo(f"The last of them reaches the downloads: {time.perf_counter() - started:.1f} s")


def _pages(dataset: str, job: str, last_row: dict[str, str]) -> dict[str, str]:
    """A search that finds nothing reads the whole file."""
    rows, result = f"/datasets/{dataset}", f"/jobs/{job}"
    words = f"q={last_row['surname']} {last_row['city']}"
    return {
        "Dashboard": "/",
        "Dataset": f"{rows}/",
        "Dataset, last page": f"{rows}/?{LAST}",
        "Dataset, search": f"{rows}/?{words}",
        "Dataset, sorted": f"{rows}/?sort=surname",
        "Dataset, filtered": f"{rows}/?f.city={last_row['city']}",
        "Dataset's columns": f"{rows}/columns/",
        "Overview": f"{result}/",
        "Pairs": f"{result}/pairs/",
        "Pairs, last page": f"{result}/pairs/?{LAST}",
        "Pairs, search": f"{result}/pairs/?{words}",
        "A pair explained": f"{result}/pairs/0/2/",
        "Entities": f"{result}/entities/",
        "Entities, search for an id": f"{result}/entities/?q={last_row['id']}",
        "Entities, search for a common word": f"{result}/entities/?q=smith",
        "Entities, search for the last row": f"{result}/entities/?{words}",
        "Entities, search that finds nothing": f"{result}/entities/?q=qqqzzz",
        "Entities, filtered and sorted": f"{result}/entities/?f.size=>2&sort=1",
        "One entity": f"{result}/entities/0/",
        "Review": f"{result}/review/",
        "Review screen": f"{result}/review/doubt/",
        "Accuracy": f"{result}/accuracy/",
        "Costs": f"{result}/costs/",
        "Merged list": f"{result}/merged/",
        "Merged list, search": f"{result}/merged/?{words}",
        "Merged list, sorted": f"{result}/merged/?sort=surname",
        "Downloads": f"{result}/downloads/",
    }


def _page_seconds(client: requests.Session, url: str, server: int) -> tuple[float, float, float]:
    """The first request's time, and of the later ones the median and the server's mean CPU time."""
    first, before = _fetch(client, url)[1], _cpu_seconds(server)
    median = statistics.median(_fetch(client, url)[1] for _ in range(REPEATS))
    return first, median, (_cpu_seconds(server) - before) / REPEATS


def _fetch(client: requests.Session, url: str) -> tuple[float, float, int]:
    """The seconds to the first byte of the body and to the last, and its size."""
    started = time.perf_counter()
    with client.get(url, stream=True, allow_redirects=False) as response:
        if response.status_code != 200:
            raise click.ClickException(f"{url} answered {response.status_code}.")
        chunks = response.iter_content(2**16)
        size, began = len(next(chunks)), time.perf_counter() - started
        size += sum(map(len, chunks))
    return began, time.perf_counter() - started, size


def _cpu_seconds(pid: int) -> float:
    ticks = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


def _peak_megabytes(pid: int) -> float:
    return int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6


if __name__ == "__main__":
    main()
