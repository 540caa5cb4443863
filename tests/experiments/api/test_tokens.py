import io
import logging
import zipfile
from datetime import timedelta

import pytest
from click.testing import CliRunner
from django.forms import model_to_dict
from django.utils import timezone

from experiments.domain.base.tokens import create_token, user_of
from experiments.domain.ops.backup import write_backup
from experiments.models import ApiToken
from laconic.cli import main
from laconic.site.logs import Formatter
from tests.factories import make_user

pytestmark = pytest.mark.django_db


def test_the_page_shows_a_token_once_and_revokes_it(client):
    client.force_login(user := make_user())
    made = client.post("/tokens/", {"name": "<b>laptop"})
    secret = made.context["secret"]
    assert secret in made.text and "<b>" not in made.text and "no-store" in made["Cache-Control"]
    assert secret[8:] not in f"{model_to_dict(ApiToken.objects.get())}{client.cookies}{dict(client.session)}"
    assert secret not in (page := client.get("/tokens/").text) and "Never used" in page
    assert user_of(secret) == user and "Last used" in client.get("/tokens/").text
    client.post(f"/tokens/{ApiToken.objects.get().pk}/revoke/")
    assert user_of(secret) is None


def test_a_double_click_leaves_the_token_that_is_shown_and_a_later_reload_changes_nothing(client):
    client.force_login(user := make_user())
    first, second = (client.post("/tokens/", {"name": "laptop"}).context["secret"] for _ in range(2))
    ApiToken.objects.update(created_at=timezone.now() - timedelta(seconds=6))
    assert "already" in client.post("/tokens/", {"name": "laptop"}).context["refusal"]
    assert (user_of(first), user_of(second)) == (None, user)


def test_a_token_outlasts_a_login_but_not_a_new_password_or_a_deactivation(client, settings):
    secret = create_token(user := make_user(), "One")
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.ScryptPasswordHasher", *settings.PASSWORD_HASHERS]
    client.post("/login/", {"username": user.username, "password": "password"})
    assert user_of(secret).password.startswith("scrypt")
    new = dict.fromkeys(["new_password1", "new_password2"], "horse staple")
    client.post("/password/", {"old_password": "password", **new})
    assert user_of(secret) is None
    secret = create_token(user, "Two")
    for user.is_active in (False, True):
        user.save()
        assert user_of(secret) is None


@pytest.mark.django_db(transaction=True)
def test_neither_a_backup_nor_a_log_holds_a_token():
    secret = create_token(make_user(), "laptop")
    write_backup(file := io.BytesIO())
    with zipfile.ZipFile(file) as backup:
        tables = b"".join(backup.read(name) for name in backup.namelist() if name.startswith("tables/"))
    assert b"md5$" in tables and ApiToken.objects.get().digest.encode() not in tables
    line = Formatter().format(logging.makeLogRecord({"msg": f"Not Found: /api/v1/{secret}"}))
    assert line.endswith("/api/v1/laconic_<token>")


@pytest.mark.django_db(transaction=True)
def test_the_command_makes_lists_and_revokes():
    def token(*arguments):
        return CliRunner().invoke(main, ["token", *arguments])

    name = (user := make_user()).username
    first, second = (token("create", name, each).stdout.strip() for each in ("laptop", "cluster"))
    assert user_of(first) == user
    listed = token("list").stdout
    assert "laptop" in listed and "last used" in listed and "never used" in listed and first not in listed
    assert "no token named" in token("revoke", name, "desktop").stderr and token("revoke", name).exit_code == 2
    assert "no user" in token("create", "nobody", "laptop").stderr
    token("revoke", name, "laptop")
    assert (user_of(first), user_of(second)) == (None, user)
    token("revoke", name, "--all")
    assert user_of(second) is None
