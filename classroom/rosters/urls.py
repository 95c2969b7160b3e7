from django.urls import include, path

from classroom.rosters.views import enrolment, joining, people

in_people = [
    path("", people.people, name="people"),
    path("<int:person_id>/", people.person, name="person"),
    path("choose/", people.choose_people, name="choose_people"),
    path("status/", people.drop_or_restore, name="set_status"),
    path("section/", people.add_to_section, name="add_to_section"),
    path("section/remove/", people.remove_section, name="remove_section"),
    path("merge/", people.merge_two, name="merge_people"),
    path("claims/", people.decide_claims, name="decide_claims"),
    path("slips/", people.slips, name="slips"),
    path("slips/blank/", people.blank_slips, name="blank_slips"),
    path("import/", enrolment.import_roster, name="import_roster"),
    path("import/confirm/", enrolment.confirm_import, name="confirm_import"),
    path("links/", enrolment.join_links, name="join_links"),
    path("links/<int:link_id>/revoke/", enrolment.revoke_link, name="revoke_link"),
]

urlpatterns = [
    path("join/<slug:token>/", joining.join, name="join"),
    path("code/", joining.enter_code, name="enter_code"),
    path("code/<slug:typed>/", joining.use_code, name="use_code"),
    path("courses/<int:course_id>/people/", include(in_people)),
]
