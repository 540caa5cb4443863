from django.conf import settings
from django.contrib.auth import views
from django.contrib.auth.decorators import login_not_required
from django.contrib.messages.views import SuccessMessageMixin
from django.urls import path

from experiments.views.base.repeats import acts_once, repeatable
from experiments.views.base.resending import LoginView

set_password = views.PasswordResetConfirmView.as_view(
    template_name="registration/set_password.html",
    post_reset_login=True,
    success_url=settings.LOGIN_REDIRECT_URL,
)


class ChangePassword(SuccessMessageMixin, views.PasswordChangeView):
    template_name = "registration/change_password.html"
    success_url = settings.LOGIN_REDIRECT_URL
    success_message = "Your password is changed."


urlpatterns = [
    path("login/", repeatable(LoginView.as_view()), name="login"),
    path("logout/", login_not_required(views.LogoutView.as_view()), name="logout"),  # the login may have expired
    path("password/", ChangePassword.as_view(), name="change_password"),
    path("welcome/<uidb64>/<token>/", acts_once(set_password), name="set_password"),
]
