"""Set-up that many tests share: it is done once in each process, and copied for the later tests."""

import uuid
from functools import wraps
from pathlib import Path

from django.conf import settings
from django.db import connection

from core.models.sharing import owned_models


def made_once(make):
    """For a function of a user and `work` that only adds rows and files, and returns a dataset, job or list.

    Each copy gets ids of its own, because the site caches by them.
    """
    made = {}

    @wraps(make)
    def make_or_copy(user, work):
        before = _rows()
        start = user.pk, *map(len, before.values())  # The rows' numbers depend on what is there already.
        if start in made:
            return made[start].copy()
        earlier_ids = _ids()
        subject = make(user, work)
        made[start] = _Made(subject, before, _ids() - earlier_ids)
        return subject

    return make_or_copy


def _rows():
    with connection.cursor() as cursor:
        tables = connection.introspection.table_names(cursor)
        return {table: cursor.execute(f'SELECT * FROM "{table}"').fetchall() for table in tables}


def _ids():
    return {pk for model in owned_models() for pk in model.objects.values_list("pk", flat=True)}


def _folders():
    return Path(settings.MEDIA_ROOT), settings.HOME


class _Made:
    def __init__(self, subject, before, ids):
        self.model, self.pk, self.ids = type(subject), subject.pk, ids
        self.rows = {
            table: [row for row in rows if row not in before[table]] for table, rows in _rows().items()
        }
        self.files = [
            {
                str(path.relative_to(folder)): path.read_bytes()
                for pk in ids
                for path in folder.glob(f"*/{pk}/**/*")
                if path.is_file()
            }
            for folder in _folders()
        ]

    def copy(self):
        new_ids = {old: uuid.uuid4() for old in self.ids}

        def renamed(value):
            if isinstance(value, str):
                for old, new in new_ids.items():
                    value = value.replace(old.hex, new.hex).replace(str(old), str(new))
            return value

        with connection.cursor() as cursor:
            for table, rows in self.rows.items():
                for row in rows:
                    places = ", ".join(["%s"] * len(row))
                    cursor.execute(f'INSERT INTO "{table}" VALUES ({places})', [*map(renamed, row)])
        for folder, files in zip(_folders(), self.files, strict=True):
            for name, content in files.items():
                path = folder / renamed(name)
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
        return self.model.objects.get(pk=new_ids[self.pk])
