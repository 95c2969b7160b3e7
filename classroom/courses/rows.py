"""Writing many rows at once."""

from collections.abc import Sequence

from django.db.models import Model


def update_rows(rows: Sequence[Model], fields: Sequence[str]) -> None:
    """Do what `bulk_update` does, but as an upsert, which is far quicker to build."""
    if rows:
        type(rows[0])._base_manager.bulk_create(
            rows, update_conflicts=True, update_fields=fields, unique_fields=["id"]
        )
