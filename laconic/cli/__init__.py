"""The `laconic` command. Each subcommand is the `command` of a module here, imported only when it is run."""

from importlib import import_module
from typing import Any

import click

from laconic.core.errors import LaconicError

# Name: (module, summary). The summaries are here so that --help imports nothing.
COMMANDS = {
    "serve": ("serve", "Run the site and a worker on this computer."),
    "worker": ("worker", "Work through the site's jobs."),
    "user": ("user", "Add a researcher or an admin, or set a password."),
    "token": ("token", "Make, list or revoke personal tokens for scripts."),
    "minimise": ("minimise", "Find a classifier's minimal images of photos."),
    "reduce": ("reduce", "Write one reduced image of a photo."),
    "baseline": ("baseline", "Fit a simple classifier and print its accuracy."),
    "import": ("import_photos", "Import labelled photos into a collection."),
    "study": ("study", "Show a study as a file, or create, open, watch and close one."),
    "simulate": ("simulate", "Send bot participants through a study."),
    "results": ("results", "Compute a study's results, and write its figures and tables."),
    "export": ("export", "Write a study's data as tables or as one bundle."),
    "verify": ("verify", "Check a bundle's minimal images on this installation."),
    "agreement": ("agreement", "Compute accuracy and error consistency from trial files."),
    "threshold": ("threshold", "Fit a psychometric curve to trial files, and print its threshold."),
    "challenge": ("challenge", "Predict on a challenge's test set, or score predictions."),
    "migrate": ("migrate", "Bring a server's database up to date."),
    "health": ("health", "Check the database, Redis and the photo store."),
    "backup": ("backup", "Write everything that the site holds to one file."),
    "restore": ("restore", "Fill an empty site from a backup."),
    "tidy": ("tidy", "Clear deleted photos and erased answers off the disk now."),
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"{__name__}.{COMMANDS[cmd_name][0]}").command if cmd_name in COMMANDS else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in COMMANDS.items()])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly when the reader of a pipe has gone
        except (LaconicError, OSError) as error:
            raise click.ClickException(str(error)) from error
        except (click.ClickException, click.Abort, click.exceptions.Exit):
            raise  # spares --help the import below
        except Exception as error:
            from laconic.site.outages import describe_outage

            if outage := describe_outage(error):
                raise click.ClickException(outage) from error
            raise


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="laconic-images")
def main() -> None:
    """Measure how little of an image people and machines need to recognise it."""
