import click

from laconic.cli.site import open_site


@click.command()
@click.argument("name")
@click.option("--admin", is_flag=True, help="Make them an active admin, who curates and sees every study.")
def command(name: str, admin: bool) -> None:
    """Add the researcher NAME if there is none, and print a one-time link that sets their password."""
    open_site()
    from django.conf import settings

    from experiments.domain.base.accounts import ensure_user, password_path

    if not (user := ensure_user(name, admin)).is_active:
        raise click.ClickException(f"{name} is deactivated. Make them active under Admin, Users, or add --admin.")
    site = f"https://{settings.DOMAIN}" if settings.DOMAIN else "http://127.0.0.1:8000"
    click.echo(f"{name} sets a password here, within three days:\n{site}{password_path(user)}")
    if not settings.DOMAIN:
        click.echo("If the site runs on another port, change the 8000.", err=True)
