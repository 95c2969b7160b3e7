from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.authentication import get_authentication_records
from allauth.core import ratelimit
from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext as _

from classroom.accounts import passwords
from classroom.accounts.models import User
from classroom.lib.mail import MailError

RECENT_SECONDS = 300
_NEEDLESS_MESSAGES = ("account/messages/logged_in.txt", "account/messages/logged_out.txt")


class AccountAdapter(DefaultAccountAdapter):  # type: ignore[misc]
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        """Accounts come only from an invitation, a join link or a personal code."""
        return False

    def authenticate(self, request: HttpRequest, **credentials: str) -> User | None:
        return passwords.authenticate(request, credentials["username"], credentials["password"])

    def is_reauthentication_required(self, *, app: str, **kwargs: Any) -> bool:
        """Ask again for a password or code, if the account has one and it was not just typed."""
        user, since = self.request.user, timezone.now().timestamp() - RECENT_SECONDS
        records = get_authentication_records(self.request, user)
        if any(each["method"] in ("password", "mfa") and each["at"] > since for each in records):
            return False
        wanted = super().is_reauthentication_required(app=app, **kwargs)
        return bool(wanted and self.get_reauthentication_methods(user))

    def send_mail(self, template_prefix: str, email: str, context: dict[str, Any]) -> None:
        if not settings.EMAIL_HOST:
            return
        try:
            super().send_mail(template_prefix, email, context)
        except OSError as error:  # This includes every error of smtplib.
            # Otherwise allauth would skip the next confirmation mail, as a repeat of this one.
            ratelimit.clear(self.request, action="confirm_email", key=email.lower())
            raise MailError(error) from error

    def send_password_reset_mail(self, user: User, email: str, context: dict[str, Any]) -> None:
        if user.may_set_password:
            super().send_password_reset_mail(user, email, context)
        else:
            self.send_mail("accounts/no_password", email, {})

    def set_password(self, user: User, password: str) -> None:
        if not user.may_set_password:
            raise PermissionDenied(_("This account signs in through your campus or your LMS."))
        super().set_password(user, password)

    def add_message(
        self, request: HttpRequest, level: int, message_template: str = "", *args: Any, **kw: Any
    ) -> None:
        if message_template not in _NEEDLESS_MESSAGES:
            super().add_message(request, level, message_template, *args, **kw)
