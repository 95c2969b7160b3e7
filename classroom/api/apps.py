from collections.abc import Collection

from django.apps import AppConfig


class ApiConfig(AppConfig):
    name = "classroom.api"

    def ready(self) -> None:
        from classroom.accounts.revocation import credentials_revoked

        credentials_revoked.connect(_delete_tokens)


def _delete_tokens(user_ids: Collection[int], **_: object) -> None:
    from classroom.api.models import Token

    Token.objects.filter(user__in=user_ids).delete()
