"""The extra tables of a result. Each is worked out only when it is first asked for."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from linkwright.core.components import components
from linkwright.merge.layout import ENTITY_ID
from linkwright.merge.opt_outs import forbids_contact
from linkwright.outputs import mailing, suppression
from linkwright.outputs.checks import refuse_impossible
from linkwright.outputs.entities import Entities
from linkwright.outputs.homes import homes
from linkwright.outputs.households import household_ids, households
from linkwright.outputs.related_firms import related, related_table
from linkwright.tables.cells import as_text, blanks, is_filled, whole, words_at
from linkwright.tables.column_names import side_by_side
from linkwright.tables.table import name_key
from linkwright.text.folding import fill_blanks

SUPPRESSED = "suppressed"  # The merged list's column that says why an entity is.


@dataclass(frozen=True)
class Outputs:
    """The tables that need to know who each entity is and where it lives."""

    entities: Entities

    def households(self) -> pa.Table:
        refuse_impossible(["households"], self.entities.typed)
        inputs, entity = self.entities.inputs, self.entities.decided.entity
        ids = {ENTITY_ID: self.entities.ids.take(entity), "household_id": self._household_ids.take(entity)}
        return pa.table({"source": inputs.letters(), "id": inputs.ids} | ids)

    def mailing(self) -> pa.Table:
        refuse_impossible(["mailing"], self.entities.typed)
        is_mailed = ~is_filled(self._why_not_mailed)
        ids = self._household_ids if self._of_people else household_ids(self.entities, self._addressee)
        return mailing.mailing_table(self.entities, self._home, self._addressee, ids, is_mailed)

    def not_mailed(self) -> pa.Table:
        table = {ENTITY_ID: self.entities.ids, "name": self.entities.full_name, "why": self._why_not_mailed}
        return pa.table(table).filter(is_filled(self._why_not_mailed))

    def related(self) -> pa.Table:
        refuse_impossible(["related"], self.entities.typed)
        return related_table(self.entities, *self._related)

    def suppressed(self) -> pa.Table:
        """Return each suppressed entity with its name, the reason, and the list's line that it matched."""
        found, lists = self._suppressed, self.entities.inputs.suppression
        starts = np.cumsum([0, *map(len, lists)])
        of_list = np.searchsorted(starts, found.line, "right") - 1
        first = {
            ENTITY_ID: self.entities.ids.take(found.entity),
            "name": self.entities.full_name.take(found.entity),
            "why": words_at(suppression.REASONS, found.reason),
            "list": words_at([table.name for table in lists], of_list),
            "list_row": found.line - starts[of_list] + 1,
        }
        lines = pa.concat_tables([table.cells for table in lists], promote_options="default").take(found.line)
        listed = pa.table([*map(as_text, lines.columns)], [f"list_{name}" for name in lines.column_names])
        return side_by_side(first, listed, {}, "_")

    def marked(self, merged: pa.Table) -> pa.Table:
        """Return the merged list with the column `SUPPRESSED`. What an earlier job wrote there stays."""
        for at, name in enumerate(merged.column_names):
            if name_key(name) == SUPPRESSED:
                return merged.set_column(at, name, fill_blanks(self._why_suppressed, whole(merged[name])))
        return merged.append_column(SUPPRESSED, self._why_suppressed)

    def unsuppressed(self, merged: pa.Table) -> pa.Table:
        """Return the `marked` list without those whom this job or an earlier one suppressed."""
        name = next(name for name in merged.column_names if name_key(name) == SUPPRESSED)
        return merged.filter(~forbids_contact(whole(merged[name]), "any"))

    def counts(self, asked: Collection[str]) -> dict[str, int]:
        """Return the figures of the tables that were `asked` for."""
        counts: dict[str, int | np.integer] = {}
        if "households" in asked:
            sizes = np.bincount(self._household)
            counts |= {"households": (sizes > 0).sum(), "shared_households": (sizes > 1).sum()}
        if "mailing" in asked:
            is_mailed = ~is_filled(self._why_not_mailed)
            letters = len(np.unique(self._addressee[is_mailed]))
            counts |= {"letters": letters, "mailed": is_mailed.sum(), "not_mailed": np.sum(~is_mailed)}
        if "suppressed" in asked:
            counts["suppressed"] = len(self._suppressed.entity)
        return {name: int(count) for name, count in counts.items()}

    @property
    def _of_people(self) -> bool:
        return self.entities.details.of_people

    @cached_property
    def _home(self) -> np.ndarray:
        return homes(self.entities)

    @cached_property
    def _related(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return related(self.entities, self._home)

    @cached_property
    def _household(self) -> np.ndarray:
        """Each entity's household, which among organisations is all that are related."""
        if self._of_people:
            return households(self.entities, self._home)
        return components(len(self.entities), *self._related[:2])

    @cached_property
    def _addressee(self) -> np.ndarray:
        """Which entities share a letter. Each branch of a firm gets its own."""
        return self._household if self._of_people else np.arange(len(self.entities))

    @cached_property
    def _household_ids(self) -> pa.Array:
        return household_ids(self.entities, self._household)

    @cached_property
    def _suppressed(self) -> suppression.Matches:
        return suppression.suppressed(self.entities)

    @cached_property
    def _why_suppressed(self) -> pa.Array:
        if not self.entities.inputs.suppression:
            return blanks(len(self.entities))
        reason = np.zeros(len(self.entities), np.int64)
        reason[self._suppressed.entity] = self._suppressed.reason + 1
        return words_at(["", *suppression.REASONS], reason)

    @cached_property
    def _why_not_mailed(self) -> pa.Array:
        return mailing.why_not_mailed(self.entities, self._home, self._addressee, self._why_suppressed)
