from typing import Any

from allauth.account.forms import LoginForm, ResetPasswordForm
from django import forms
from django.conf import settings
from django.contrib.auth.password_validation import validate_password
from django.core import mail
from django.db import IntegrityError, transaction
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from classroom.accounts.models import DEMO_PREFIX, NAME_VALIDATORS, Invitation, User, sign_in_name
from classroom.lib.mail import MailError

NAME_TAKEN = _(
    "Someone already has this name. Add an initial or a number, or sign in if it is you."
)


class SignInForm(LoginForm):  # type: ignore[misc]
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["login"].label = _("Name or e-mail address")
        self.fields["login"].widget.attrs["autocomplete"] = "username"
        self.fields["password"].help_text = ""
        for field in self.fields.values():
            field.widget.attrs.pop("placeholder", None)

    def clean_login(self) -> str:
        return sign_in_name(self.cleaned_data["login"])


class ForgotPasswordForm(ResetPasswordForm):  # type: ignore[misc]
    def save(self, request: HttpRequest, **kwargs: Any) -> Any:
        # Connect for an unknown address too, or an outage would show which ones have accounts.
        try:
            with mail.get_connection():
                pass
        except OSError as error:
            raise MailError(error) from error
        return super().save(request, **kwargs)


class NewAccountForm(forms.Form):
    name = forms.CharField(
        label=_("Your name"),
        help_text=_("You sign in with it. Capitals do not matter."),
        max_length=100,
        validators=NAME_VALIDATORS,
        widget=forms.TextInput(attrs={"autocomplete": "username", "autofocus": True}),
    )
    password = forms.CharField(
        label=_("Password"),
        help_text=_("At least 8 characters."),
        strip=False,
        max_length=1000,
        validators=[validate_password],
        widget=forms.PasswordInput(attrs={"autocomplete": "new-password"}, render_value=True),
    )
    email = forms.EmailField(
        label=_("E-mail address (optional)"),
        help_text=_("Only for resetting a forgotten password."),
        max_length=254,
        required=False,
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if not settings.EMAIL_HOST:
            del self.fields["email"]

    def build(self) -> User:
        """Hash the password now, so that no transaction waits for it."""
        name = " ".join(self.cleaned_data["name"].split())
        user = User(username=name, name=name, email=self.cleaned_data.get("email", "").lower())
        user.set_password(self.cleaned_data["password"])
        return user

    def store(self, user: User) -> bool:
        """Save what `build` made, or note on the form that the name is taken."""
        try:
            with transaction.atomic():
                user.save()
        except IntegrityError:
            self.add_error("name", NAME_TAKEN)
            return False
        return True

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        if sign_in_name(name).startswith(DEMO_PREFIX):
            raise forms.ValidationError(NAME_TAKEN)
        if len(sign_in_name(name)) > 150:
            raise forms.ValidationError(_("This name is too long."))
        return name


class InvitationForm(forms.Form):
    note = forms.CharField(label=_("Who is it for? (optional)"), max_length=150, required=False)
    grants = forms.ChoiceField(
        label=_("Role"), choices=Invitation.Grants, initial=Invitation.Grants.INSTRUCTOR
    )
