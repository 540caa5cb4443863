from django.conf import settings
from django.contrib.auth import views
from django.urls import path

set_password = views.PasswordResetConfirmView.as_view(
    template_name="registration/set_password.html",
    post_reset_login=True,
    success_url=settings.LOGIN_REDIRECT_URL,
)

urlpatterns = [
    path("login/", views.LoginView.as_view(), name="login"),
    path("logout/", views.LogoutView.as_view(), name="logout"),
    path("welcome/<uidb64>/<token>/", set_password, name="set_password"),
]
