"""Always-link rules as blocking keys, so that a record finds its partners by any column that a rule names."""

from functools import reduce

import pyarrow as pa

from linkwright.candidates.key_values import Key
from linkwright.rules.conditions import Condition, Rules
from linkwright.sources.inputs import Inputs
from linkwright.spec import Spec


def rule_keys(inputs: Inputs, spec: Spec) -> list[pa.Array]:
    """Return, for each rule that wants some columns equal, each row's values of those."""
    found = []
    for rule in Rules.read(inputs, spec, spec.always_link).each:
        keys = [
            each.key for each in rule if isinstance(each, Condition) and each.alike and not each.by_metric
        ]
        if keys:
            key = reduce(Key.plus, keys)
            found.append(key.values.arrow().take(key.codes))
    return found
