"""The page on which a researcher makes and revokes personal tokens, and the one that describes their API."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST
from django.views.generic import TemplateView

from experiments.domain.base.tokens import LONGEST_NAME, create_token
from experiments.models import ApiToken
from laconic.core.errors import LaconicError


@never_cache
def tokens(request: HttpRequest) -> HttpResponse:
    """A new secret is shown in the answer itself. A redirect would have to store it on the way."""
    context: dict[str, Any] = {"address": request.build_absolute_uri("/").rstrip("/"), "longest": LONGEST_NAME}
    if request.method == "POST":
        context["name"] = request.POST.get("name", "")
        try:
            context["secret"] = create_token(request.user, context["name"])
        except LaconicError as error:
            context["refusal"] = str(error)
    context["tokens"] = ApiToken.objects.filter(user=request.user.pk)
    return render(request, "account/tokens.html", context, status=400 if "refusal" in context else 200)


@require_POST
def revoke(request: HttpRequest, pk: int) -> HttpResponse:
    token = get_object_or_404(ApiToken, pk=pk, user=request.user)
    token.delete()
    messages.success(request, f"“{token}” is revoked.")
    return redirect("tokens")


urlpatterns = [
    path("tokens/", tokens, name="tokens"),
    path("tokens/<int:pk>/revoke/", revoke, name="revoke_token"),
    path("api/", TemplateView.as_view(template_name="account/api.html"), name="api_page"),
]
