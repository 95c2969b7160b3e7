from django.urls import path

from classroom.gateway import views

urlpatterns = [
    path("accounts/ssh/", views.ssh_keys, name="ssh_keys"),
    path("accounts/ssh/<int:key_id>/remove/", views.remove_ssh_key, name="remove_ssh_key"),
]
