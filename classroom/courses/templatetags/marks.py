from django import template

register = template.Library()


@register.filter
def points(mark: float | str | None) -> str:
    """7.5 and not 7.50, and a dash for no mark."""
    return f"{round(mark, 2):g}" if isinstance(mark, int | float) else "–"


@register.filter
def share_of(share: float | None, possible: float) -> str:
    return points(None if share is None else share * possible)
