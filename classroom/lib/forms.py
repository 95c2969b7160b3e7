from collections.abc import Iterator
from contextlib import contextmanager

from django.core.exceptions import ValidationError
from django.forms import BaseForm

from simcore.errors import InputError


@contextmanager
def errors_on(form: BaseForm, field: str | None = None) -> Iterator[None]:
    """Show an `InputError` that ends the block as an error of the form, or of one field."""
    try:
        yield
    except InputError as error:
        form.add_error(field, ValidationError(str(error).splitlines()))
