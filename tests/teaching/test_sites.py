import base64
import io
import zipfile
from datetime import timedelta

from django.core import serializers

from classroom.authoring.library import builtin_version, save_version
from classroom.courses.actions import sandbox_version, set_sandbox
from classroom.courses.copying import copy_course
from classroom.courses.models import Course, StoredSite
from classroom.labs.driving import submit
from classroom.labs.models import SharedBlob
from classroom.labs.opening import lab_for
from classroom.labs.protocol import Reset
from simcore.sites.catalogue import builtin_site
from tests.integrations.test_api import Api
from tests.sites.conftest import CONF
from tests.sites.test_accounting import DUMP
from tests.teaching.classes import exercise_files, upload


def zipped(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(f"ours/{name}", content)
    return packed.getvalue()


def choose(school, **form):
    page = school.post("sandbox_cluster", follow=True, **form)
    school.course.refresh_from_db()
    return page.text


def where(school, student):
    return str(school.type(student, "echo on-$(srun hostname)"))


def test_a_zip_file_becomes_the_site_of_the_sandbox_and_the_exercises(school):
    page = choose(school, file=upload(zipped(builtin_site("example")), "ours.zip"))
    assert "Commands: mybalance, sinteractive" in page
    assert "1 runs on the site:" in page
    student = school.add("Ada")
    assert "on-cn001" in where(school, student)
    school.run(student, "one")
    assert school.points(student) == 4
    school.assignment = school.course.sandbox
    assert "GPU jobs need an account" in str(school.type(student, "srun -G 1 true"))


def test_loose_files_keep_no_name_and_no_secret(school):
    files = {"slurm.conf": f"{CONF}\nAccountingStoragePass=hunter2", "hill.cfg": DUMP}
    files["munge.key"] = "hunter2"
    page = choose(school, file=[upload(text, name) for name, text in files.items()])
    assert "munge.key: it may hold a secret" in page
    (row,) = StoredSite.objects.all()
    kept = page + serializers.serialize("json", [row]) + str(bytes(row.packed))
    assert not [word for word in ("hunter2", "keller", "jdoe42", "tanaka") if word in kept.lower()]


def test_an_open_lab_keeps_its_site_until_it_is_reset(school):
    student = school.add("Ada")
    choose(school, file=upload(CONF, "slurm.conf"))
    assert "on-c1" in where(school, student)
    for name in "xyz":
        choose(school, file=upload(CONF.replace("c[1-4]", f"{name}[1-4]"), "slurm.conf"))
    assert school.course.sites.count() == 3
    assert "on-c1" in where(school, student)
    submit(lab_for(student, school.assignment), Reset())
    assert "on-z1" in where(school, student)
    choose(school, builtin="classic")
    submit(lab_for(student, school.assignment), Reset())
    assert "on-node01" in where(school, student)


def test_an_exercise_that_the_site_cannot_host_keeps_its_own_cluster(school):
    school.version = builtin_version("time-limits")
    school.assignment = school.assign()
    assert "it needs 32 nodes of a kind" in choose(school, file=upload(CONF, "slurm.conf"))
    assert "on-node01" in where(school, school.add("Ada"))


def test_so_does_one_whose_proof_fails_there(school):
    files = exercise_files()
    files["solution.sh"] = files["solution.sh"].replace(b"-J two", b"-J two -n 8 --mem=16000")
    school.version = save_version("large", files, school.instructor)
    school.assignment = school.assign()
    choose(school, file=upload(CONF.replace("=32000", "=9000"), "slurm.conf"))
    assert "on-node01" in where(school, school.add("Ada"))
    assert "its proof fails on the site" in school.get("sandbox_cluster").text


def test_an_exercise_written_for_the_site_is_proven_there(school):
    choose(school, file=upload(CONF, "slurm.conf"))
    files = exercise_files()
    files["solution.sh"] = files["solution.sh"].replace(b"-J two", b"-J two -p accel")
    version = save_version("ours", files, school.instructor)
    version.refresh_from_db()
    assert version.is_proven


def test_a_class_shares_one_copy_of_the_modules(school):
    listing = "".join(f"package{n}/1.{n}\n" for n in range(300))
    choose(school, file=[upload(CONF, "slurm.conf"), upload(listing, "modules.txt")])
    sizes = []
    for name in ("Ada", "Ben"):
        assert "package77/1.77" in str(school.type(school.add(name), "module avail package77"))
        sizes.append(sum(len(each.data) for each in SharedBlob.objects.all()))
    assert 1000 < sizes[0] == sizes[1]


def test_next_terms_course_has_the_site_even_if_this_one_goes(school):
    choose(school, builtin="hpc-carpentry")
    copy = copy_course(school.course, Course(title="Next"), school.instructor.user, timedelta(0))
    school.course.sites.all().delete()
    assert copy.course.sites.get().key == copy.course.site_key == school.course.site_key


def test_a_cluster_that_was_uploaded_to_an_earlier_release_still_opens(school):
    school.assignment = set_sandbox(school.course, sandbox_version(CONF))
    assert "hill: 5 nodes" in school.get("sandbox_cluster").text
    assert "c[1-4]" in str(school.type(school.add("Ada"), "sinfo -o %N -p work"))


def test_the_api_sets_shows_and_removes_a_site(school):
    api = Api(school)
    assert api("GET", "site/")["understood"] == []
    assert (
        "a file called slurm.conf"
        in api("PUT", "site/", {"files": {"a": "", "b": ""}}, 400)["error"]
    )
    first = api("PUT", "site/", {"files": {"slurm.conf": CONF, "notes.doc": "x"}})
    assert first["dropped"] == ["notes.doc: not a file that a site has"]
    assert first["assignments"] == [{"assignment": school.assignment.pk, "obstacle": ""}]
    api("PUT", "site/", {"zip": base64.b64encode(zipped(builtin_site("example"))).decode()})
    assert "heron" in api("GET", "site/")["understood"][0]
    api("DELETE", "site/", status=204)
    assert api("GET", "site/")["understood"] == []
