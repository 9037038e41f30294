"""A list as one transaction sees it."""

import secrets
import unicodedata
from dataclasses import dataclass
from functools import cached_property, lru_cache
from importlib.metadata import version

import numpy as np
from sqlalchemy import Connection, select

from linkwright.errors import InputError
from linkwright.lists import sql
from linkwright.lists.key_index import MAX_CANDIDATES, StoredIndex
from linkwright.lists.model import ListModel
from linkwright.lists.records import Records
from linkwright.lists.settings import Counters, Settings

# All that decides a value's standard form. A list that another made is renewed before it is used.
STANDARDISER = f"{version('linkwright')} {version('phonenumberslite')} {unicodedata.unidata_version}"
_READ = select(sql.state.c.format, sql.state.c.settings, sql.state.c.counters)
_MAX_MODELS = 16  # So many stay in memory.
_models: dict[str, ListModel] = {}


@dataclass
class State:
    connection: Connection
    settings: Settings
    counters: Counters

    @classmethod
    def read(cls, connection: Connection) -> "State":
        stored_format, settings, counters = connection.execute(_READ).one()
        check_format(stored_format)
        return cls(connection, _settings(settings), Counters.model_validate_json(counters))

    def save(self) -> None:
        texts = {"settings": self.settings.model_dump_json(), "counters": self.counters.model_dump_json()}
        self.connection.execute(sql.state.update(), {"format": sql.FORMAT, **texts})

    @property
    def is_outdated(self) -> bool:
        return bool(self.settings.fit) and self.counters.standardiser != STANDARDISER

    @cached_property
    def model(self) -> ListModel:
        """The model of a list that has one, as `settings.fit` says."""
        fit = self.settings.fit
        if (model := _models.get(fit)) is None:
            data = self.connection.scalar(select(sql.models.c.data).where(sql.models.c.fit == fit))
            if len(_models) >= _MAX_MODELS:
                _models.clear()
            model = _models[fit] = ListModel.from_bytes(bytes(data or b""))
        return model

    @property
    def index(self) -> StoredIndex:
        return StoredIndex(self.connection, self.model.index_bits)

    def candidates(self, records: Records) -> tuple[np.ndarray, np.ndarray]:
        """Return, pair by pair, the row of one of these standardised records and a candidate's number."""
        hashes = self.model.key_hashes(self.model.unpacked(records.column("standard")))
        rows, numbers = self.index.lookup(hashes, MAX_CANDIDATES + 1)
        is_other = numbers != records.numbers[rows]
        return rows[is_other], numbers[is_other]

    def store_model(self, model: ListModel | None) -> None:
        self.connection.execute(sql.models.delete())
        self.settings = self.settings.replace(fit=secrets.token_hex(8) if model else "")
        if model:
            self.connection.execute(sql.models.insert(), {"fit": self.settings.fit, "data": model.to_bytes()})
            self.model, self.counters.standardiser = model, STANDARDISER


@lru_cache(_MAX_MODELS)
def _settings(stored: str) -> Settings:
    return Settings.model_validate_json(stored)


def check_format(stored_format: object) -> None:
    if stored_format not in range(1, sql.FORMAT + 1):
        raise InputError("This list was stored by a later release of Linkwright. Upgrade to open it.")


def create_tables(connection: Connection) -> None:
    """Make an empty list, unless another process just has."""
    sql.metadata.create_all(connection)
    if connection.execute(_READ).first() is None:
        counters = Counters(secret=secrets.token_hex(32))
        texts = {"settings": Settings().model_dump_json(), "counters": counters.model_dump_json()}
        connection.execute(sql.state.insert(), {"number": 1, "format": sql.FORMAT, **texts})
