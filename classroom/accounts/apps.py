from django.apps import AppConfig


class AccountsConfig(AppConfig):
    name = "classroom.accounts"

    def ready(self) -> None:
        from allauth.account.signals import password_reset

        from classroom.accounts.browsers import on_password_reset

        password_reset.connect(on_password_reset)
