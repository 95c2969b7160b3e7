"""Writing many rows at once."""

from collections.abc import Sequence

from django.db.models import Model


def update_rows(rows: Sequence[Model], fields: Sequence[str]) -> None:
    """As `bulk_update`, which spends far longer on its CASE expressions than an upsert takes."""
    if rows:
        type(rows[0])._base_manager.bulk_create(
            rows, update_conflicts=True, update_fields=fields, unique_fields=["id"]
        )
