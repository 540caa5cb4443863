import click

from laconic.cli.site import open_site


@click.command()
@click.argument("name")
@click.option("--admin", is_flag=True, help="Let them curate, and see every study.")
def command(name: str, admin: bool) -> None:
    """Add the researcher NAME if there is none, and print a one-time link that sets their password."""
    open_site()
    from experiments.domain.accounts import ensure_user, password_path

    click.echo(f"{name} sets a password at this path on the site:\n{password_path(ensure_user(name, admin))}")
