from datetime import timedelta
from typing import Any

from django import forms
from django.conf import settings
from django.core.validators import DomainNameValidator
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from classroom.courses.actions import announce_access_change, audit
from classroom.courses.forms import LocalTimeField
from classroom.courses.models import AccessCode, JoinLink, Membership, Role
from classroom.grading.counting import recount_person
from classroom.lib.folding import caseless
from classroom.rosters.codes import find_code
from classroom.rosters.joining import is_in_domain
from classroom.rosters.reading.addresses import is_address
from classroom.rosters.reading.roster import read_roster
from classroom.rosters.reading.tables import CODE_PAGES, MAX_FILE_SIZE
from simcore.errors import InputError

STAFF_LINK_LIFETIME = timedelta(days=14)


class RosterForm(forms.Form):
    file = forms.FileField(
        label=_("Roster file"),
        help_text=_("CSV or .xlsx, as your LMS or registrar exports it. Up to 10 MB."),
        required=False,
    )
    code_page = forms.ChoiceField(
        label=_("Its alphabet"),
        help_text=_("Choose one only if the preview garbles names."),
        choices=[("", _("Automatic")), *CODE_PAGES.items()],
        required=False,
    )
    pasted = forms.CharField(
        label=_("Or paste addresses or spreadsheet rows"),
        required=False,
        strip=False,
        widget=forms.Textarea(attrs={"rows": 6}),
    )

    def clean(self) -> None:
        file, pasted = self.cleaned_data.get("file"), self.cleaned_data.get("pasted", "")
        if self.errors:
            return
        if bool(file) == bool(pasted.strip()):
            raise forms.ValidationError(_("Either choose a file or paste a list."))
        try:
            content = file.read(MAX_FILE_SIZE + 1) if file else pasted.encode("utf-8-sig")
            self.roster = read_roster(content, self.cleaned_data["code_page"])
        except InputError as error:
            self.add_error("file" if file else "pasted", _("Cannot read it: %s.") % error)


class JoinLinkForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = JoinLink
        fields = ["role", "section", "domain", "expires_at"]
        field_classes = {"expires_at": LocalTimeField}
        help_texts = {"role": _("A link for staff works once.")}

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        section: Any = self.fields["section"]
        section.queryset, section.empty_label = self.instance.course.sections.all(), _("None")
        self.fields["domain"].widget.attrs["placeholder"] = "example.edu"
        self.fields["domain"].help_text = (
            _("Students confirm their address by e-mail.")
            if settings.EMAIL_HOST
            else _("This site sends no e-mail, so staff approve each address.")
        )

    def clean_domain(self) -> str:
        domain: str = self.cleaned_data["domain"].lower().lstrip("*@.")
        if domain:
            DomainNameValidator()(domain)
        return domain

    def clean(self) -> None:
        super().clean()
        expires_at = self.cleaned_data.get("expires_at")
        if expires_at and expires_at < timezone.now():
            self.add_error("expires_at", _("This time has passed."))
        if self.cleaned_data.get("role", Role.STUDENT) != Role.STUDENT:
            self.cleaned_data["expires_at"] = expires_at or timezone.now() + STAFF_LINK_LIFETIME
            if self.cleaned_data.get("domain") or self.cleaned_data.get("section"):
                self.add_error("role", _("A domain or section is for students’ links only."))


class ClaimForm(forms.Form):
    claimed = forms.CharField(
        label=_("University e-mail, login or student ID (optional)"),
        help_text=_("So that staff can find you on the class list."),
        max_length=254,
        required=False,
    )


class AddressForm(forms.Form):
    claimed = forms.EmailField(label=_("University e-mail address"), max_length=254)

    def __init__(self, domain: str, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.domain = domain
        self.fields["claimed"].help_text = _("It must be at %s.") % domain

    def clean_claimed(self) -> str:
        address: str = self.cleaned_data["claimed"].lower()
        if not is_in_domain(address, self.domain):
            raise forms.ValidationError(_("This course takes only addresses at %s.") % self.domain)
        return address


class CodeForm(forms.Form):
    code = forms.CharField(
        label=_("Personal code"),
        max_length=40,
        widget=forms.TextInput(attrs={"autocomplete": "off", "autofocus": True, "class": "mono"}),
    )

    def clean_code(self) -> str:
        if code := find_code(self.cleaned_data["code"]):
            return str(code)
        raise forms.ValidationError(_("This code is mistyped, used or expired."))


class PersonForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = Membership
        fields = ["name", "role", "email", "login", "student_id", "sections"]
        widgets = {"sections": forms.CheckboxSelectMultiple}

    def __init__(self, editor: Membership, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        sections: Any = self.fields["sections"]
        sections.queryset = editor.course.sections.all()
        if not sections.queryset:
            del self.fields["sections"]
        # This keeps an instructor in the course, and stops a printed code giving a staff role.
        if editor.pk == self.instance.pk or self.instance.user_id is None:
            del self.fields["role"]

    def clean(self) -> None:
        super().clean()
        others = self.instance.course.memberships.exclude(pk=self.instance.pk)
        for name in {"email", "login", "student_id"} & set(self.changed_data):
            typed = caseless(self.cleaned_data.get(name, ""))
            holder = next((each for each in others if caseless(getattr(each, name)) == typed), None)
            if typed and name == "email" and not is_address(typed):
                self.add_error(name, _("This is not an e-mail address."))
            elif typed and holder:
                self.add_error(
                    name, _("%s has this. If they are one person, merge the two.") % holder
                )

    def store(self, by: Membership) -> None:
        membership = self.save()
        if changed := ", ".join(str(self.fields[name].label) for name in self.changed_data):
            audit(by, _("Changed: %s.") % changed, students=[membership])
        if "role" in self.changed_data:
            AccessCode.objects.filter(membership=membership).delete()
            announce_access_change([membership.pk])
            # Staff have no deadlines, and students do.
            recount_person(membership)


class SectionForm(forms.Form):
    name = forms.CharField(label=_("Section"), help_text=_("A new name makes one."), max_length=150)
    only = forms.BooleanField(label=_("Take them out of their other sections"), required=False)


class BlankSlipsForm(forms.Form):
    count = forms.IntegerField(label=_("How many"), min_value=1, max_value=500, initial=20)
