from django.apps import AppConfig


class SignOnConfig(AppConfig):
    name = "classroom.signon"

    def ready(self) -> None:
        from allauth.mfa import signals

        from classroom.signon.factors import on_removed_by_owner
        from classroom.signon.gate import on_code_entered, on_set_up

        signals.authenticator_added.connect(on_set_up)
        signals.authenticator_used.connect(on_code_entered)
        signals.authenticator_removed.connect(on_removed_by_owner)
