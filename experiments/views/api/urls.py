"""The addresses that a request under /api/ sees: the HTTP API's, and the site's own."""

from importlib.metadata import version
from typing import Any

from django.http import HttpRequest
from django.urls import include, path
from ninja import NinjaAPI, Router, Schema
from ninja.security import HttpBearer

from experiments.views.api import collections, data, errors, imports, studies
from laconic import urls as site


class PersonalToken(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> Any:
        """The middleware in access.py has checked it."""
        return request.user if request.user.is_authenticated else None


class Account(Schema):
    user: str
    is_admin: bool
    version: str


account = Router()


@account.get("/account", response=Account)
def who_am_i(request: HttpRequest) -> Account:
    """Whose token this is, and the site's version of Laconic."""
    return Account(user=str(request.user), is_admin=request.user.is_superuser, version=version("laconic-images"))


api = NinjaAPI(
    title="Laconic",
    version="1",
    urls_namespace="api",
    auth=PersonalToken(),
    parser=errors.StorableJson(),
    docs_url=None,
)
for kind in errors.REFUSALS:
    api.add_exception_handler(kind, errors.refusal)
for tag, router in {
    "Account": account,
    "Collections": collections.router,
    "Imports": imports.router,
    "Studies": studies.router,
    "Data": data.router,
}.items():
    api.add_router("v1", router, tags=[tag])

# Django looks for these in the request's own module of addresses, and not in one that it includes.
handler400, handler500 = site.handler400, site.handler500
urlpatterns = [path("", include(site)), path("api/", api.urls)]
