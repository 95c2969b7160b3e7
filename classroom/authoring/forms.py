import charset_normalizer
from django import forms
from django.utils.translation import gettext_lazy as _

from classroom.authoring.archives import MAX_ZIP_SIZE, unpack
from classroom.authoring.drafts import problems_in
from classroom.courses.actions import sandbox_version
from simcore.cluster.conf.builtin import BUILTIN_CLUSTERS, builtin_conf
from simcore.cluster.conf.reader import read_twin
from simcore.cluster.conf.writer import write_conf
from simcore.errors import InputError

MAX_CONF_SIZE = 2 * 1024 * 1024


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


class ClusterForm(forms.Form):
    file = forms.FileField(
        label=_("slurm.conf"),
        help_text=_("Up to 2 MB. Only nodes, partitions and scheduling settings are kept."),
        required=False,
    )
    builtin = forms.ChoiceField(
        label=_("Or a built-in cluster"),
        choices=[("", "–"), *((name, name) for name in BUILTIN_CLUSTERS)],
        required=False,
    )

    def clean(self) -> None:
        if self.errors:
            return
        file, builtin = self.cleaned_data["file"], self.cleaned_data["builtin"]
        if bool(file) == bool(builtin):
            raise forms.ValidationError(_("Either choose a file or pick a built-in cluster."))
        if file and file.size > MAX_CONF_SIZE:
            raise forms.ValidationError(_("The file is larger than 2 MB."))
        text = charset_normalizer.from_bytes(file.read()).best() if file else builtin_conf(builtin)
        if text is None:
            raise forms.ValidationError(_("This is not a text file."))
        try:
            self.spec, self.unsimulated = read_twin(str(text))
            # Never the upload itself, which may hold a database password.
            self.version = sandbox_version(write_conf(self.spec))
        except InputError as error:
            raise forms.ValidationError(str(error)) from None
