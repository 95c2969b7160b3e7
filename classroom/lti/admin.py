from django.contrib import admin

from classroom.lti.models import Identity
from classroom.signon.admin import RemoveOnly


@admin.register(Identity)
class IdentityAdmin(RemoveOnly):
    fields = list_display = ("user", "platform", "subject")
