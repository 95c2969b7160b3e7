"""Each kind of injection's name and form fields, made from its struct."""

from typing import Any, get_args

from django import forms
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _
from msgspec import NODEFAULT, inspect, structs

from simcore.workloads.injections import Injection

KINDS: dict[str, type[Injection]] = {
    each.__struct_config__.tag: each for each in get_args(Injection)
}
LONGEST_LINE = 500


def label_of(kind: str) -> str:
    return str(_("Message") if kind == "wall" else capfirst(kind.replace("_", " ")))


def describe(injection: Injection) -> str:
    return injection.summary.format_map(structs.asdict(injection)).strip()


def fields_of(kind: str) -> dict[str, forms.Field]:
    struct: Any = inspect.type_info(KINDS[kind])
    titled = (each for each in struct.fields if isinstance(each.type, inspect.Metadata))
    return {each.name: form_field(each.type, each.default) for each in titled}


def form_field(described: Any, default: object) -> forms.Field:
    """Make a form field from a type's title and limits. Several examples become choices."""
    about = described.extra_json_schema
    examples = about.get("examples", [None if default is NODEFAULT else default])
    types = {type(each): each for each in getattr(described.type, "types", [described.type])}
    options: dict[str, Any] = {
        "label": about["title"],
        "help_text": about.get("description", ""),
        "initial": examples[0],
        "required": not (inspect.NoneType in types or default == "" or default is False),
    }
    if len(examples) > 1:
        choices = [(each, each.replace("_", " ")) for each in examples]
        options["initial"] = default
        return forms.ChoiceField(choices=choices, **options)
    if text := types.get(inspect.StrType):
        if inspect.FloatType in types:
            options["help_text"] = _("Such as 90s, 20min, 3h or 30d.")
        if (most := text.max_length or LONGEST_LINE) > LONGEST_LINE:
            options["widget"] = forms.Textarea(attrs={"rows": 3})
        empty = None if inspect.NoneType in types else ""
        return forms.CharField(max_length=most, empty_value=empty, **options)
    if number := types.get(inspect.IntType) or types.get(inspect.FloatType):
        field = forms.IntegerField if inspect.IntType in types else forms.FloatField
        return field(min_value=number.ge, max_value=number.le, **options)
    if inspect.BoolType in types:
        return forms.BooleanField(**options)
    options["initial"] = ", ".join(map(str, examples[0]))
    return _NumbersField(r"^[0-9]{1,6}([, ]+[0-9]{1,6})*\Z", **options)


class _NumbersField(forms.RegexField):
    def clean(self, value: Any) -> list[int]:
        return [int(size) for size in super().clean(value).replace(",", " ").split()]
