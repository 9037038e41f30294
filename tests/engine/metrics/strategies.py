"""Hypothesis strategies for cells and for a metric's settings."""

from hypothesis import strategies as st

from linkwright.metrics import METRICS
from linkwright.spec import Choice

# Few letters make near misses common, and the lengths straddle what fits a vector lane.
CELLS = st.one_of(
    st.text("abhsÉ 1-", max_size=7),
    st.text("ab ", min_size=29, max_size=35),
    st.sampled_from(
        ["", " ", "Smith", "smyth", "12", "13", "12.0", "1990-04-05", "5/4/1990", "1, 2", "Иван"]
    ),
)


def choices(name):
    def values(parameter):
        if parameter.type is bool:
            return st.booleans()
        if parameter.type is str:
            return st.sampled_from(
                parameter.choices or ["a/b=0.3 h/%20s=0.2 */=0.05", "a/=0.1 b/aa=0.5 **=0.2"]
            )
        if parameter.keyword:
            return st.just(parameter.keyword) | st.integers(int(parameter.minimum), 4)
        if parameter.type is int:
            return st.integers(int(parameter.minimum), 4)
        return st.sampled_from([0, 0.5, 0.7, 0.75, 0.85, 1] if parameter.maximum == 1 else [0, 0.25, 1, 3, 8])

    def in_order(chosen):
        every = {parameter.name: parameter.default for parameter in METRICS[name].parameters} | chosen
        for parameter in METRICS[name].parameters:
            if parameter.name in chosen and every.get(parameter.at_least) is not None:
                chosen[parameter.name] = max(chosen[parameter.name], every[parameter.at_least])
        return chosen

    optional = {parameter.name: values(parameter) for parameter in METRICS[name].parameters}
    given = {"edits": optional.pop("edits")} if "edits" in optional else {}  # Or they would be learned first.
    return st.fixed_dictionaries(given, optional=optional).map(
        lambda chosen: Choice(name=name, parameters=in_order(chosen))
    )
