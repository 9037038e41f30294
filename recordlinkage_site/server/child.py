"""The program that the supervisor starts for each worker."""

import os
import sys
import threading
from contextlib import suppress
from pathlib import Path

from linkwright.core.memory import share_one_heap
from recordlinkage_site.server.loading import without_collecting


def _end_with_parent() -> None:
    """The supervisor holds the other end of standard input, which closes however it dies."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


def main(name: str, size: str) -> None:
    share_one_heap()
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with suppress(OSError):
        # When memory runs out, Linux should end a worker rather than the web server or the database.
        Path("/proc/self/oom_score_adj").write_text("500")

    with without_collecting():
        import django

        django.setup()
        from linkwright.methods import METHODS
        from linkwright.metrics import METRICS
        from worker.process import Process

        list(METHODS), list(METRICS)  # Importing them takes seconds, which no job should wait for.

    Process(name, small_only=size == "small").run()


if __name__ == "__main__":
    main(*sys.argv[1:])
