from django import forms
from django.utils.translation import gettext_lazy as _

from classroom.authoring.archives import MAX_ZIP_SIZE, unpack
from classroom.authoring.drafts import problems_in
from simcore.errors import InputError


class ZipForm(forms.Form):
    file = forms.FileField(
        label=_("Zip file"),
        help_text=_("At most 200 files and 8 MB inside."),
        widget=forms.FileInput(attrs={"accept": ".zip"}),
    )

    def clean_file(self) -> None:
        file = self.cleaned_data["file"]
        try:
            self.name, self.exercise_files = unpack(file.read(MAX_ZIP_SIZE + 1), file.name)
        except InputError as error:
            raise forms.ValidationError(str(error)) from None
        if problems := problems_in(self.exercise_files):
            raise forms.ValidationError(problems)
