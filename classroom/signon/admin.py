"""Administrators can remove a lost second factor, and can read no secret."""

from collections.abc import Collection
from typing import Any

from allauth.mfa.admin import Authenticator
from allauth.socialaccount.admin import SocialAccount, SocialApp, SocialToken
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from classroom.accounts.revocation import end_sessions
from classroom.courses.admin import ReadOnlyAdmin
from classroom.signon.factors import remove_lost_factors

admin.site.unregister([Authenticator, SocialAccount, SocialApp, SocialToken])


class RemoveOnly(ReadOnlyAdmin):
    """The admin of rows that let a user sign in. Removing one ends that user's sessions."""

    search_fields = ["user__username", "user__name"]

    def end_access(self, user_ids: Collection[int]) -> None:
        end_sessions(user_ids)

    def delete_model(self, request: HttpRequest, obj: Any) -> None:
        self.delete_queryset(request, self.model.objects.filter(pk=obj.pk))

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> None:
        user_ids = set(queryset.values_list("user", flat=True))
        queryset.delete()
        self.end_access(user_ids)


@admin.register(Authenticator)
class AuthenticatorAdmin(RemoveOnly):
    fields = list_display = ("user", "type", "created_at", "last_used_at")

    def end_access(self, user_ids: Collection[int]) -> None:
        remove_lost_factors(user_ids)


@admin.register(SocialAccount)
class CampusAccountAdmin(RemoveOnly):
    fields = list_display = ("user", "date_joined", "last_login")
