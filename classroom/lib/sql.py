"""Running SQL that is written out. A lab worker does, as building a query costs more than it.

The text must suit both PostgreSQL and SQLite, and hold nothing that a user wrote.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.models import Model

# SQLite and PostgreSQL both limit the values of one statement.
_ROWS_PER_INSERT = 500


def execute(sql: str, values: Sequence[Any]) -> None:
    with connection.cursor() as cursor:
        cursor.execute(sql, values)


def all_rows(sql: str, values: Sequence[Any]) -> list[Any]:
    with connection.cursor() as cursor:
        cursor.execute(sql, values)
        return list(cursor.fetchall())


def first_row(sql: str, values: Sequence[Any]) -> Any:
    return next(iter(all_rows(sql, values)), None)


def insert(rows: Sequence[Model], names: tuple[str, ...], on_conflict: str = "") -> None:
    """Add these fields of the rows, which are of one model."""
    for at in range(0, len(rows), _ROWS_PER_INSERT):
        batch = rows[at : at + _ROWS_PER_INSERT]
        start, places = _insertion(type(batch[0]), names)
        values = [value for row in batch for value in values_of(row, names)]
        execute(f"{start} {', '.join([places] * len(batch))} {on_conflict}", values)


@cache
def _insertion(model: type[Model], names: tuple[str, ...]) -> tuple[str, str]:
    start = f'INSERT INTO "{model._meta.db_table}" ({", ".join(columns_of(model, names))}) VALUES'
    return start, f"({', '.join(['%s'] * len(names))})"


@cache
def _fields(model: type[Model]) -> dict[str, Any]:
    return {field.name: field for field in model._meta.fields}


@cache
def columns_of(model: type[Model], names: tuple[str, ...]) -> list[str]:
    return [f'"{_fields(model)[name].column}"' for name in names]


def values_of(row: Model, names: Sequence[str]) -> list[Any]:
    # `connection` is a proxy, which looks up the thread's own at every use.
    fields, database = _fields(type(row)), connections[DEFAULT_DB_ALIAS]
    return [
        fields[name].get_db_prep_save(fields[name].value_from_object(row), database)
        for name in names
    ]
