"""Backups that any later release can restore, into SQLite or PostgreSQL.

A backup is one Zstandard stream of length-prefixed MessagePack frames: a header that names the
migrations it was made under, batches of rows, and an empty frame at the end.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import IO, Any

import msgspec
import zstandard
from django.conf import settings
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.models import Model

from classroom.lib.encryption import remember_keys
from classroom.ops.upgrading import prepare_database
from simcore.errors import InputError

MAGIC = b"batchlab backup 1\n"
# A batch is held in memory, and one row can hold a student's file of many megabytes.
BATCH_ROWS = 20
# Sessions are signed with a key that the backup does not hold, and the processes will be others.
LEFT_OUT = ("sessions.Session", "background.Process", "lib.SentForm")


class Header(msgspec.Struct):
    migrations: list[tuple[str, str]]
    encryption_keys: list[str] = []


class Batch(msgspec.Struct):
    model: str
    columns: list[str]
    rows: list[tuple[Any, ...]]


def write_backup(file: IO[bytes], encryption_keys: list[str]) -> int:
    """Write the database as it was at one moment, while the service runs. Gives the row count."""
    executor = MigrationExecutor(connection)
    applied = sorted(
        key for key in executor.loader.applied_migrations if key in executor.loader.graph
    )
    if not applied:
        raise InputError("this database is empty; check DATABASE_URL or BATCHLAB_DATA")
    count = 0
    compressor = zstandard.ZstdCompressor(write_checksum=True)
    with compressor.stream_writer(file, closefd=False) as stream, _consistent_read():
        stream.write(MAGIC + _frame(Header(applied, encryption_keys)))
        for label, model in _models(executor, applied).items():
            fields = model._meta.local_concrete_fields
            rows = (
                model._base_manager.order_by()
                .values_list(*(field.attname for field in fields))
                .iterator(BATCH_ROWS)
            )
            while label not in LEFT_OUT and (batch := list(islice(rows, BATCH_ROWS))):
                stream.write(_frame(Batch(label, [str(field.column) for field in fields], batch)))
                count += len(batch)
        stream.write(bytes(4))
    return count


def _frame(content: Header | Batch) -> bytes:
    data = msgspec.msgpack.encode(content)
    return len(data).to_bytes(4) + data


@contextmanager
def _consistent_read() -> Iterator[None]:
    if connection.vendor == "sqlite":
        # A reader needs no write lock, and holding one would stop the class.
        connection.transaction_mode = "DEFERRED"  # type: ignore[attr-defined]
    with transaction.atomic(), connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        yield


def _models(
    executor: MigrationExecutor, migrations: list[tuple[str, str]]
) -> dict[str, type[Model]]:
    """The tables as those migrations left them, whatever this release's models say."""
    models = executor.loader.project_state(migrations).apps.get_models(include_auto_created=True)
    return {model._meta.label: model for model in models if not model._meta.proxy}


def restore_backup(file: IO[bytes]) -> int:
    """Fill a database that has no accounts yet, then upgrade it. Gives the row count."""
    try:
        count = _restore(_frames(file))
    except (zstandard.ZstdError, msgspec.DecodeError):
        raise InputError("this is not a batchlab backup, or it is damaged") from None
    # A backup of a running class always has steps to replay, and it must open all the same.
    prepare_database(accept_changes=True)
    return count


def _frames(file: IO[bytes]) -> Iterator[bytes]:
    stream = zstandard.ZstdDecompressor().stream_reader(file, closefd=False)

    def read(size: int) -> bytes:
        if len(data := stream.read(size)) < size:
            raise InputError("this backup is incomplete")
        return data

    if read(len(MAGIC)) != MAGIC:
        raise InputError("this is not a batchlab backup")
    while size := int.from_bytes(read(4)):
        yield read(size)
    stream.read(1)  # Reaching the end verifies the checksum.


def _restore(frames: Iterator[bytes]) -> int:
    header = msgspec.msgpack.decode(next(frames, b""), type=Header)
    models = _models(_migrate_empty_database(header.migrations), header.migrations)
    count = 0
    with transaction.atomic(), connection.cursor() as cursor:
        for frame in frames:
            batch = msgspec.msgpack.decode(frame, type=Batch)
            cursor.executemany(*_insertion(models[batch.model], batch))
            count += len(batch.rows)
        for statement in connection.ops.sequence_reset_sql(no_style(), list(models.values())):
            cursor.execute(statement)
        remember_keys(header.encryption_keys)
    return count


def _migrate_empty_database(migrations: list[tuple[str, str]]) -> MigrationExecutor:
    executor = MigrationExecutor(connection)
    graph, applied = executor.loader.graph, executor.loader.applied_migrations
    if any(key not in graph for key in migrations):
        raise InputError("this backup was made by a later release; restore it with that one")
    if applied:
        users = _models(executor, list(applied)).get(settings.AUTH_USER_MODEL)
        if users and users._base_manager.exists():
            raise InputError("this database already has accounts; restore into an empty one")
        executor.migrate([(app, None) for app in executor.loader.migrated_apps])
        executor = MigrationExecutor(connection)
    executor.migrate(list(dict(sorted(migrations)).items()))
    return executor


def _insertion(model: type[Model], batch: Batch) -> tuple[str, list[list[Any]]]:
    """Plain SQL, because saving a model would stamp it with today's date."""
    quote = connection.ops.quote_name
    by_column = {field.column: field for field in model._meta.local_concrete_fields}
    fields = [by_column[column] for column in batch.columns]
    statement = (
        f"INSERT INTO {quote(model._meta.db_table)} ({', '.join(map(quote, batch.columns))}) "
        f"VALUES ({', '.join(['%s'] * len(fields))})"
    )
    rows = [
        [
            field.get_db_prep_save(value, connection)
            for field, value in zip(fields, row, strict=True)
        ]
        for row in batch.rows
    ]
    return statement, rows
