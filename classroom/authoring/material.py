"""The page on which an instructor stores what labs can download."""

import re
from urllib.parse import quote

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from classroom.courses.access import SignedInRequest, course_instructor
from classroom.courses.actions import audit
from classroom.courses.forms import FilesField
from classroom.courses.models import Membership
from classroom.courses.pages import submitted
from classroom.labs import material
from classroom.lib.forms import errors_on

_URL = re.compile(r"(?:(?:https?|ftp|git|ssh)://|git@)?[\w-]+(?:\.[\w-]+)+(?:[:/]\S*)?", re.I)
_AS_FOR_SCP = re.compile(r"^git@([^:/]+):")


class MaterialForm(forms.Form):
    url = forms.CharField(
        label=_("URL"),
        help_text=_("As the lesson gives it. If it ends with a slash, each file's name is added."),
        max_length=2000,
    )
    kind = forms.ChoiceField(
        label=_("Students get it with"),
        choices=[("file", _("wget or curl")), ("repository", _("git clone"))],
        initial="file",
        widget=forms.RadioSelect,
    )
    file = FilesField(
        label=_("Files"),
        help_text=_(
            "Up to 32 MB at a time. For git clone, give a git bundle, or a .zip or .tar.gz of the "
            "repository's folder."
        ),
        allow_empty_file=True,
    )

    def clean_url(self) -> str:
        if not _URL.fullmatch(url := str(self.cleaned_data["url"])):
            raise forms.ValidationError(_("Give one URL, such as https://example.org/data.tar.gz."))
        return _AS_FOR_SCP.sub(r"https://\1/", url)

    def clean(self) -> None:
        if self.errors:
            return
        url, files = self.cleaned_data["url"], self.cleaned_data["file"]
        is_repository = self.cleaned_data["kind"] == "repository"
        is_folder = url.endswith("/") and not is_repository
        if url.endswith(".git") and not is_repository:
            raise forms.ValidationError(_("That URL ends with .git, so choose git clone."))
        if len(files) > 1 and not is_folder:
            raise forms.ValidationError(
                _("Choose one file. Several need wget or curl, and a URL that ends with a slash.")
            )
        with errors_on(self, "file"):
            self.uploads = [
                material.prepare(
                    url + quote(file.name) * is_folder,
                    file.name,
                    file.read(),
                    is_repository=is_repository,
                )
                for file in files
            ]


@course_instructor
def page(request: SignedInRequest, member: Membership) -> HttpResponse:
    form = MaterialForm(**submitted(request))
    if form.is_valid():
        with errors_on(form):
            material.add(member.course, form.uploads)
            text = _("Stored %s.") % ", ".join(row.url for row, _blobs in form.uploads)
            audit(member, text)
            messages.success(request, text)
            return redirect("material", member.course_id)
    items = member.course.material.defer("keys")
    context = {"tab": "material", "form": form, "items": items}
    return render(request, "authoring/material.html", context)


@course_instructor
@require_POST
def remove(request: SignedInRequest, member: Membership, material_id: int) -> HttpResponse:
    row = get_object_or_404(member.course.material, pk=material_id)
    material.remove(row)
    audit(member, text := _("Removed %s.") % row.url)
    messages.success(request, text)
    return redirect("material", member.course_id)
