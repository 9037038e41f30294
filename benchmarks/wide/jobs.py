"""The jobs that every interface is timed on."""

from dataclasses import dataclass, field

from benchmarks.wide.inputs import PARTS

ONE, TWO, FEW = ("people.csv",), ("a.csv", "b.csv"), ("few_a.csv", "few_b.csv")
READ_ENDINGS = ("csv", "cp1252.csv", "csv.gz", "json", "jsonl", "parquet", "xlsx", "sav", "dta")
WRITTEN_ENDINGS = ("csv", "json", "parquet", "xlsx")
PREPARE_STEPS = {
    "split names": {"action": "split-name", "column": "name"},
    "split addresses": {"action": "split-address", "column": "address"},
    **{
        f"standardise {spelling}": {"action": "standardise", "column": column, "spelling": spelling}
        for column, spellings in {
            "name": ("capitalised", "titles", "nicknames"),
            "address": ("street",),
            "date_of_birth": ("date",),
            "phone": ("phone",),
        }.items()
        for spelling in spellings
    },
}
_BLOCKERS = (
    "keys:keys=surname+date_of_birth",
    "sorted-neighbourhood:keys=surname",
    "qgram:keys=phone",
    "canopy",
    "suffix-array:keys=phone",
)


@dataclass(frozen=True)
class Job:
    sources: tuple[str, ...]
    settings: dict[str, str | bool] = field(default_factory=dict)  # By their names in Python.
    other_files: dict[str, str] = field(default_factory=dict)  # Such as the truth.
    also: tuple[str, ...] = ()

    @property
    def files(self) -> tuple[str, ...]:
        return (*self.sources, *self.other_files.values())


JOBS = {
    "people": Job(ONE),
    "two files": Job(TWO),
    "five files": Job(PARTS),
    "60 columns": Job(("wide.csv",)),
    "names and addresses in one cell each": Job(("unsplit.csv",)),
    **{kind: Job((f"{kind}.csv",)) for kind in ("companies", "products", "addresses")},
    "update": Job(TWO, {"kind": "update"}),
    "households and mailing": Job(ONE, also=("households", "mailing")),
    "merge plan": Job(ONE, also=("merge_plan",)),
    "suppression": Job(ONE, other_files={"suppress": "few_a.csv"}, also=("suppressed",)),
    "review questions": Job(ONE, also=("questions", "suggestions", "to_check")),
    "report and link rates": Job(TWO, other_files={"truth": "truth.csv"}, also=("report", "link_rates")),
    "never-link rule": Job(TWO, {"never_link": "sex differs"}),
    "encoded files": Job(("encoded_a.csv", "encoded_b.csv")),
    "method tolerance, a tenth of the rows": Job(FEW, {"method": "tolerance"}),
    "method bayesian, a tenth of the rows": Job(FEW, {"method": "bayesian"}, also=("draws",)),
    **{
        f"method {name}": Job(TWO, {"method": name})
        for name in ("fellegi-sunter", "kmeans", "farthest-first", "hybrid", "rules")
    },
    **{
        f"method {name}": Job(TWO, {"method": name}, {"truth": "truth.csv"})
        for name in ("logistic", "neighbours", "svm", "tree")
    },
    "learned error model": Job(TWO, {"method": "fellegi-sunter", "metric": "learned"}),
    **{f"blocking {each.split(':')[0]}": Job(TWO, {"blocking": each}) for each in _BLOCKERS},
    "keys and EM, as recordlinkage has them": Job(
        TWO, {"method": "fellegi-sunter", "metric": "jaro-winkler", "blocking": "keys:keys=date_of_birth"}
    ),
    "neighbourhood and k-means, as recordlinkage has them": Job(
        TWO, {"method": "kmeans", "metric": "jaro-winkler", "blocking": "sorted-neighbourhood:keys=phone"}
    ),
}
