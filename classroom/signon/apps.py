from django.apps import AppConfig


class SignOnConfig(AppConfig):
    name = "classroom.signon"

    def ready(self) -> None:
        from allauth.mfa import signals

        from classroom.signon.gate import on_code_entered, on_set_up

        signals.authenticator_added.connect(on_set_up)
        signals.authenticator_used.connect(on_code_entered)
