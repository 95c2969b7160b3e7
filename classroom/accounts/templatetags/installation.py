from django import template
from django.conf import settings

register = template.Library()


@register.simple_tag
def sends_mail() -> bool:
    return bool(settings.EMAIL_HOST)


@register.filter
def absolute(path: str) -> str:
    return f"{settings.PUBLIC_URL}{path}"
