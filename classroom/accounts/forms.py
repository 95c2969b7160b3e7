from allauth.account.forms import LoginForm

from classroom.accounts.models import sign_in_name


class SignInForm(LoginForm):  # type: ignore[misc]
    def clean_login(self) -> str:
        return sign_in_name(self.cleaned_data["login"])
