from django.apps import AppConfig
from django.db.models.signals import pre_save


class AccountsConfig(AppConfig):
    name = "classroom.accounts"

    def ready(self) -> None:
        from allauth.account.signals import password_reset

        from classroom.accounts.browsers import on_password_reset
        from classroom.accounts.revocation import before_user_saved

        password_reset.connect(on_password_reset)
        pre_save.connect(before_user_saved, self.get_model("User"))
