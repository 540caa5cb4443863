"""A form whose login has expired, or been replaced, keeps what was typed and can be sent again."""

from typing import Any, NamedTuple
from urllib.parse import urlsplit

from django.contrib.auth import views
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.core import signing
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from experiments.views.base.errors import stale_form
from experiments.views.base.repeats import PAGE_TOKEN


class HeldForm(NamedTuple):
    """It travels in the login page, signed, so the site stores nothing for a visitor who is not logged in."""

    action: str
    fields: list[tuple[str, str]]
    page: str  # where the form was


class LoginRequired(LoginRequiredMiddleware):
    def handle_no_permission(self, request: HttpRequest, view_func: Any) -> Any:
        if not _is_from_our_page(request):
            return super().handle_no_permission(request, view_func)
        return _hold(request)


def outdated_token(request: HttpRequest, reason: str = "") -> HttpResponse:
    """Logging in, in another tab, outdates the token of every page that was open."""
    is_public = not getattr(request.resolver_match and request.resolver_match.func, "login_required", True)
    return _hold(request) if _is_from_our_page(request) and not is_public else stale_form(request)


class LoginView(views.LoginView):
    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(held=self.request.POST.get("held"), **kwargs)

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        response = super().form_valid(form)
        try:
            held = HeldForm(*signing.loads(self.request.POST.get("held", ""), salt=__name__))
        except signing.BadSignature:
            return response
        return render(self.request, "registration/resend.html", {"held": held})


def _is_from_our_page(request: HttpRequest) -> bool:
    """Another site cannot forge the browser's Origin, so we never offer to send its form."""
    is_ours = request.headers.get("Origin") == f"{request.scheme}://{request.get_host()}"
    return request.method == "POST" and is_ours and "text/html" in request.headers.get("Accept", "")


def _hold(request: HttpRequest) -> HttpResponse:
    """Asks for a login if there is none. Then one press sends the form, unless it had a file or a password."""
    came_from = urlsplit(request.headers.get("Referer", "/studies/"))._replace(scheme="", netloc="").geturl()
    fields = [(name, value) for name, values in request.POST.lists() for value in values if name != PAGE_TOKEN]
    can_be_held = not request.FILES and not any("password" in name for name, _ in fields)
    held = HeldForm(request.get_full_path(), fields, came_from)
    if request.user.is_authenticated and can_be_held:
        return render(request, "registration/resend.html", {"held": held}, status=403)
    if request.user.is_authenticated:
        return stale_form(request)
    context = {
        "form": AuthenticationForm(request),
        "next": came_from,
        "has_expired": True,
        "held": can_be_held and signing.dumps(held, salt=__name__, compress=True),
    }
    return render(request, "registration/login.html", context, status=403)
