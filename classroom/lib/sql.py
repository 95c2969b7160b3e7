"""Running SQL that is written out. A lab worker does, as building a query costs more than it.

The text must suit both PostgreSQL and SQLite, and hold nothing that a user wrote.
"""

from collections.abc import Sequence
from contextlib import nullcontext
from datetime import datetime
from functools import cache
from itertools import chain
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections, transaction
from django.db.models import Model

ROWS_PER_INSERT = 32


def execute(sql: str, *rows: Sequence[Any]) -> None:
    """Run the statement once for each row of values."""
    if not rows:
        return
    # `connection` is a proxy, which looks up the thread's own at every use.
    database = connections[DEFAULT_DB_ALIAS]
    adapt = database.ops.adapt_datetimefield_value
    adapted = [[adapt(each) if type(each) is datetime else each for each in row] for row in rows]
    with database.cursor() as cursor:
        if len(adapted) == 1:
            cursor.execute(sql, adapted[0])
        else:
            cursor.executemany(sql, adapted)


def all_rows(sql: str, values: Sequence[Any]) -> list[Any]:
    with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
        cursor.execute(sql, values)
        return list(cursor.fetchall())


def first_row(sql: str, values: Sequence[Any]) -> Any:
    return next(iter(all_rows(sql, values)), None)


def insert(
    model: type[Model], names: tuple[str, ...], rows: Sequence[Sequence[Any]], on_conflict: str = ""
) -> None:
    """Insert all rows or none. Each has the values of the named fields, which hold no JSON."""
    with transaction.atomic(savepoint=False) if len(rows) > ROWS_PER_INSERT else nullcontext():
        for start in range(0, len(rows), ROWS_PER_INSERT):
            part = rows[start : start + ROWS_PER_INSERT]
            execute(_insertion(model, names, len(part), on_conflict), list(chain(*part)))


@cache
def _insertion(model: type[Model], names: tuple[str, ...], rows: int, on_conflict: str) -> str:
    columns, places = ", ".join(columns_of(model, names)), ", ".join(["%s"] * len(names))
    values = ", ".join([f"({places})"] * rows)
    return f'INSERT INTO "{model._meta.db_table}" ({columns}) VALUES {values} {on_conflict}'


@cache
def _fields(model: type[Model]) -> dict[str, Any]:
    return {field.name: field for field in model._meta.fields}


@cache
def columns_of(model: type[Model], names: tuple[str, ...]) -> list[str]:
    return [f'"{_fields(model)[name].column}"' for name in names]


def values_of(row: Model, names: Sequence[str]) -> list[Any]:
    fields, database = _fields(type(row)), connections[DEFAULT_DB_ALIAS]
    return [
        fields[name].get_db_prep_save(fields[name].value_from_object(row), database)
        for name in names
    ]
