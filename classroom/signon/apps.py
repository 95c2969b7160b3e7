from django.apps import AppConfig


class SignOnConfig(AppConfig):
    name = "classroom.signon"

    def ready(self) -> None:
        from allauth.mfa import signals

        from classroom.signon.gate import note_set_up, note_shown

        signals.authenticator_added.connect(note_set_up)
        signals.authenticator_used.connect(note_shown)
