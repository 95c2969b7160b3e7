from django.urls import include, path

from classroom.authoring import editor, material, reference, views

in_course = [
    path("material/", material.page, name="material"),
    path("material/<int:material_id>/remove/", material.remove, name="remove_material"),
    path("exercises/", views.catalogue, name="catalogue"),
    path("exercises/manual/", reference.manual, name="exercise_manual"),
    path("exercises/new/", views.start_new, name="new_exercise"),
    path("exercises/import/", views.import_zip, name="import_exercise"),
    path("exercises/<int:version_id>/", editor.edit, name="edit_exercise"),
    path("exercises/<int:version_id>/rename/", editor.rename, name="rename_exercise"),
    path("exercises/<int:version_id>/delete/", editor.delete, name="delete_exercise"),
    path("exercises/<slug:source>/assign/", views.assign, name="assign"),
    path("exercises/<slug:source>/try/", views.try_out, name="try_exercise"),
    path("exercises/<slug:source>/copy/", views.copy, name="copy_exercise"),
    path("exercises/<slug:source>/zip/", views.export_zip, name="export_exercise"),
]

urlpatterns = [path("courses/<int:course_id>/", include(in_course))]
