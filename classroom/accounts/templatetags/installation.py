from django import template
from django.conf import settings

register = template.Library()


@register.simple_tag
def sends_mail() -> bool:
    return bool(settings.EMAIL_HOST)


@register.simple_tag
def has_ssh() -> bool:
    return bool(settings.SSH_PORT)


@register.simple_tag
def campus_name() -> str:
    """What users call the campus sign-on, or "" if there is none."""
    apps = settings.SOCIALACCOUNT_PROVIDERS["openid_connect"]["APPS"]
    return str(apps[0]["name"]) if apps else ""


@register.filter
def absolute(path: str) -> str:
    return f"{settings.PUBLIC_URL}{path}"
