import json
import math
from pathlib import Path

import click
import pandas as pd

from laconic.analysis import agreement
from laconic.analysis.trial_files import read_trials, stray_answers


@click.command()
@click.argument(
    "files", metavar="CSV...", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object instead of tables.")
def command(files: tuple[Path, ...], as_json: bool) -> None:
    """Compute accuracy and error consistency (κ) from trial files in model-vs-human's format.

    Each file needs the columns subj, object_response, category, condition and imagename. κ is given for each
    condition and pair of observers, over the images that both saw.
    """
    trials = read_trials(files)
    if strays := stray_answers(trials):
        some = ", ".join(map(repr, strays[:10])) + (", …" if len(strays) > 10 else "")
        click.echo(f"These answers are no trial's category, and count as wrong: {some}", err=True)
    pairs = agreement.pairwise_kappa(trials)
    if as_json:
        kappa = [
            {"a": a, "b": b, "condition": condition, "value": None if math.isnan(value) else value}
            for a, b, condition, _, value in pairs.itertuples(index=False)
        ]
        click.echo(json.dumps({"accuracy": trials.groupby("observer")["right"].mean().to_dict(), "kappa": kappa}))
        return
    click.echo("Accuracy, with its 95% interval from resampling images\n")
    click.echo(_table(agreement.accuracy(trials), missing="too few"))
    if pairs.empty:
        click.echo("\nNo two observers saw the same image in the same condition, so there is no κ.")
    else:
        click.echo("\nError consistency\n")
        click.echo(_table(pairs.rename(columns={"value": "kappa"}), missing="undefined"))


def _table(table: pd.DataFrame, missing: str) -> str:
    return table.to_string(index=False, float_format="{:.3f}".format, na_rep=missing)
