"""The page on which someone adds their SSH keys, and finds the command for each lab."""

from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from classroom.accounts.access import SignedInRequest, signed_in
from classroom.courses.actions import announce_access_change
from classroom.courses.models import Membership
from classroom.courses.pages import ids_in, submitted
from classroom.gateway.addresses import host_key, host_name, ssh_command, user_name
from classroom.gateway.forms import KeyForm
from classroom.labs.models import Lab


@signed_in
def ssh_keys(request: SignedInRequest) -> HttpResponse:
    form = KeyForm(request.user, **submitted(request))
    if form.is_valid():
        form.save()
        messages.success(request, _("The key is added."))
        return redirect(request.get_full_path())
    own = Lab.objects.filter(
        membership__user=request.user, membership__status=Membership.Status.ACTIVE
    ).select_related("membership", "assignment__course")
    labs = [each for each in own.order_by("-pk") if each.assignment.is_visible_to(each.membership)]
    labs.sort(key=lambda each: each.pk not in ids_in(request.GET.getlist("lab")))
    context = {
        "form": form,
        "keys": request.user.ssh_keys.order_by("pk"),
        "labs": [(lab.assignment, ssh_command(lab), f"ssh-{lab.pk}") for lab in labs],
        "destination": labs and f"{user_name(labs[0])}@{host_name()}",
        "port": settings.SSH_PORT,
        "fingerprint": settings.SSH_PORT and host_key().get_fingerprint(),
    }
    return render(request, "gateway/keys.html", context)


@signed_in
@require_POST
def remove_ssh_key(request: SignedInRequest, key_id: int) -> HttpResponse:
    request.user.ssh_keys.filter(pk=key_id).delete()
    announce_access_change(request.user.memberships.values_list("pk", flat=True))
    return redirect("ssh_keys")
