"""`laconic token`: personal tokens, for whoever runs the site."""

from typing import Any

import click

from laconic.cli.site import open_site
from laconic.core.errors import LaconicError


@click.group()
def command() -> None:
    """Make, list and revoke the personal tokens by which scripts use the site."""


@command.command()
@click.argument("user")
@click.argument("name")
def create(user: str, name: str) -> None:
    """Print a new token of USER. NAME says where it will be used, such as laptop."""
    account = _account(user)
    from experiments.domain.base.tokens import create_token

    click.echo(create_token(account, name))
    click.echo("It will not be shown again. Keep it as you would a password.", err=True)


@command.command("list")
@click.argument("user", required=False)
def list_tokens(user: str | None) -> None:
    """List the tokens of USER, or everybody's."""
    open_site()
    from experiments.models import ApiToken

    tokens = _account(user).api_tokens if user else ApiToken.objects
    for token in tokens.select_related("user"):
        used = f"last used {token.last_used_at:%Y-%m-%d %H:%M} UTC" if token.last_used_at else "never used"
        click.echo(f"{token.user}\t{token.name}\tmade {token.created_at:%Y-%m-%d}\t{used}")


@command.command()
@click.argument("user")
@click.argument("name", required=False)
@click.option("--all", "every", is_flag=True, help="Revoke all the tokens of USER.")
def revoke(user: str, name: str | None, every: bool) -> None:
    """Revoke the token NAME of USER."""
    if every == (name is not None):
        raise click.UsageError("Give either NAME or --all.")
    tokens = _account(user).api_tokens.all()
    count, _ = (tokens if every else tokens.filter(name=name)).delete()
    if not (count or every):
        raise LaconicError(f"{user} has no token named “{name}”. `laconic token list {user}` shows the names.")
    click.echo(f"Revoked {count} token{'s' * (count != 1)}.")


def _account(name: str) -> Any:
    open_site()
    from django.contrib.auth.models import User

    if user := User.objects.filter(username=name).first():
        return user
    raise LaconicError(f"There is no user “{name}”. `laconic user NAME` adds one.")
