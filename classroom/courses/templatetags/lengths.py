from django import template
from django.utils.translation import gettext as _

register = template.Library()


@register.filter
def length_of_time(minutes: int) -> str:
    hours, rest = divmod(minutes, 60)
    parts = [_("%d h") % hours if hours else "", _("%d min") % rest if rest or not hours else ""]
    return " ".join(filter(None, parts))
