"""A variant is one way of matching: a method, its metric and its way of choosing pairs."""

from dataclasses import dataclass
from itertools import product

from jobs.experiments.ranges import check_count
from linkwright.candidates import BLOCKERS
from linkwright.declarations import Declaration
from linkwright.errors import InputError
from linkwright.methods import METHODS
from linkwright.metrics import METRICS
from linkwright.spec import Choice, Spec


@dataclass(frozen=True)
class Variant:
    method: Choice
    metric: Choice = Spec().metric
    blocking: tuple[Choice, ...] = ()

    @classmethod
    def of(cls, spec: Spec) -> "Variant":
        return cls(spec.method, spec.metric, spec.blocking)

    def on(self, spec: Spec) -> Spec:
        return spec.replace(**vars(self))

    @property
    def name(self) -> str:
        """With the parameters that are not at their defaults."""
        method = METHODS[self.method.name]
        parts: list[tuple[Declaration, Choice]] = [(method, self.method)]
        if method.compares_by_metrics(self.method):
            parts.append((METRICS[self.metric.name], self.metric))
        parts += [(BLOCKERS[choice.name], choice) for choice in self.blocking]
        return ", ".join(declared.described(choice, defaults=False) for declared, choice in parts)


def crossed(methods: list[Choice], metrics: list[Choice], blockers: list[Choice]) -> list[Variant]:
    """Every combination. A method that uses no metric is not repeated for each."""
    variants: list[Variant] = []
    for method in methods:
        declared = METHODS[method.name]
        uses_metrics = declared.compares_by_metrics(method)
        if uses_metrics and not metrics:
            raise InputError(f"Tick at least one metric for {declared.title}.")
        own = metrics if uses_metrics else [Spec().metric]
        passes: list[tuple[Choice, ...]] = [(blocker,) for blocker in blockers] or [()]
        check_count(len(variants) + len(own) * len(passes))
        variants += [Variant(method, *rest) for rest in product(own, passes)]
    return variants
