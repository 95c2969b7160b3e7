from typing import Any

from allauth.account.decorators import secure_admin_login
from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.forms import UserChangeForm
from django.contrib.auth.models import Group
from django.core.exceptions import ValidationError
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from classroom.accounts.models import User

admin.site.site_header = admin.site.site_title = "batchlab"
# The admin's own form would bypass the rate limits and the second factor.
admin.site.login = secure_admin_login(admin.site.login)  # type: ignore[method-assign]
admin.site.unregister(Group)


class AccountForm(UserChangeForm):  # type: ignore[type-arg]
    def clean(self) -> None:
        super().clean()
        stays = self.cleaned_data["is_active"] and self.cleaned_data["is_superuser"]
        if not stays and not User.objects.administrators().exclude(pk=self.instance.pk).exists():
            raise ValidationError(_("This is the only administrator. Appoint another one first."))


@admin.register(User)
class AccountAdmin(UserAdmin):  # type: ignore[type-arg]
    form = AccountForm
    list_display = ["username", "name", "email", "can_teach", "is_superuser", "last_login"]
    list_filter = ["can_teach", "is_superuser", "is_active"]
    search_fields = ["username", "name", "email"]
    readonly_fields = ["last_login", "date_joined"]
    filter_horizontal = []
    fieldsets = [
        (None, {"fields": ["username", "password", "name", "email"]}),
        (_("Rights"), {"fields": ["is_active", "can_teach", "is_superuser"]}),
        (_("Dates"), {"fields": ["last_login", "date_joined"]}),
    ]

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        obj.is_staff = obj.is_superuser  # To Django, staff are those who may open these pages.
        super().save_model(request, obj, form, change)

    def has_delete_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        """Nobody deletes their own account here, so an administrator always remains."""
        return obj != request.user and super().has_delete_permission(request, obj)
