"""What one case took."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field


@dataclass
class Figure:
    seconds: float = 0
    cpu_seconds: float = 0
    notes: dict[str, str] = field(default_factory=dict)  # By the heading of their column.

    @classmethod
    def of(cls, work: Callable[[], object], cpu_clock: Callable[[], float] = time.process_time) -> "Figure":
        wall, cpu = time.perf_counter(), cpu_clock()
        work()
        return cls(time.perf_counter() - wall, cpu_clock() - cpu)

    def __str__(self) -> str:
        return f"{self.seconds:.2f} / {self.cpu_seconds:.2f}" if self.seconds else "refused"
