from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, JsonResponse
from django.urls import path
from django.views.decorators.cache import never_cache

from experiments.domain.ops.health import NEEDED_TO_PLAY, OK, check_health


@login_not_required
@never_cache
def health(request: HttpRequest) -> JsonResponse:
    """200 while people can play."""
    parts = check_health()
    if any(parts.get(name) != OK for name in NEEDED_TO_PLAY):
        return JsonResponse({"status": "down", **parts}, status=503)
    return JsonResponse({"status": OK if set(parts.values()) == {OK} else "degraded", **parts})


urlpatterns = [path("health/", health, name="health")]
