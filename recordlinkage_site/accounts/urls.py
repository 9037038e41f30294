from django.contrib.auth.views import LogoutView
from django.urls import path

from recordlinkage_site.accounts import views

app_name = "accounts"
urlpatterns = [
    path("sign-in/", views.SignIn.as_view(), name="sign-in"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("password/", views.ChangePassword.as_view(), name="password"),
    path("tokens/", views.tokens, name="tokens"),
    path("tokens/<int:token>/revoke/", views.revoke_token, name="revoke-token"),
    path("welcome/<uidb64>/<token>/", views.ChoosePassword.as_view(), name="welcome"),
    path("first/<str:secret>/", views.first_account, name="first"),
]
