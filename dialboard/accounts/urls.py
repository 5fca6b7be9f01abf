from django.contrib.auth import views as auth
from django.urls import path

from . import invitations, passwords, views

urlpatterns = [
    path("sign-in/", auth.LoginView.as_view(template_name="accounts/sign_in.html"), name="sign-in"),
    path("sign-out/", passwords.SignOut.as_view(), name="sign-out"),
    path("password/", passwords.ChangePassword.as_view(), name="password"),
    path("join/<slug:secret>/", invitations.join, name="join"),
    path("team/", views.team, name="team"),
    path("team/people/", views.add_person, name="add-person"),
    path("team/people/<int:pk>/", views.change_person, name="change-person"),
    path("team/tokens/", views.add_token, name="add-token"),
    path("team/tokens/<slug:prefix>/revoke/", views.revoke_token, name="revoke-token"),
]
