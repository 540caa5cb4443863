from pathlib import Path

import click

from laconic import api
from laconic.core.entropy import encode_png
from laconic.core.errors import LaconicError


@click.command()
@click.argument("photo", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), required=True, metavar="FILE.png")
@click.option(
    "--setting",
    metavar="L,T,R,B,SCALE,LEVELS",
    help="The crop box, the resolution and the colour levels. Or a graded reduction and its level, as noise:0.25.",
)
def command(photo: Path, out: Path, setting: str | None) -> None:
    """Write one reduced image of a photo, or its source if no setting is given.

    The source is the photo upright, in sRGB and at most 512 pixels long. A setting counts in its pixels. The file's
    size is the image's count of bytes.
    """
    if out.suffix.lower() != ".png":
        raise LaconicError(f"The image is a PNG, so --out must end in .png, and {out.name} does not.")
    if out.exists() and out.samefile(photo):
        raise LaconicError(f"{out} is the photo itself, which would be lost. Choose another name.")
    image = api.reduce(photo, setting)
    out.parent.mkdir(parents=True, exist_ok=True)
    size = out.write_bytes(encode_png(image))
    click.echo(f"{out}: {image.width} × {image.height} pixels, {size:,} bytes")
