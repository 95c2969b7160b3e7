"""Administrators can remove a lost second factor, and can read no secret."""

from allauth.mfa.admin import Authenticator
from allauth.socialaccount.admin import SocialAccount, SocialApp, SocialToken
from django.contrib import admin
from django.http import HttpRequest

admin.site.unregister([Authenticator, SocialAccount, SocialApp, SocialToken])


class RemoveOnly(admin.ModelAdmin):  # type: ignore[type-arg]
    search_fields = ["user__username", "user__name"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False


@admin.register(Authenticator)
class AuthenticatorAdmin(RemoveOnly):
    fields = list_display = ("user", "type", "created_at", "last_used_at")


@admin.register(SocialAccount)
class CampusAccountAdmin(RemoveOnly):
    fields = list_display = ("user", "date_joined", "last_login")
