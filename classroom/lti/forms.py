from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from classroom.lti.models import Platform


class PlatformForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = Platform
        fields = [
            "name",
            "issuer",
            "client_id",
            "deployment_ids",
            "auth_url",
            "token_url",
            "keys_url",
            "audience",
            "creates_courses",
        ]
        widgets = {"deployment_ids": forms.TextInput}
        help_texts = {
            "name": _("What your users call it, such as Moodle."),
            "issuer": _("Also called the platform ID."),
            "deployment_ids": _("Several are separated by spaces."),
            "audience": _("Empty: the token address. Brightspace shows one of its own."),
        }

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        # Another issuer's subjects are other people, who would get these people's accounts.
        if self.instance.pk and self.instance.identities.exists():
            self.fields["issuer"].disabled = True

    def clean_deployment_ids(self) -> str:
        return " ".join(self.cleaned_data["deployment_ids"].replace(",", " ").split())
