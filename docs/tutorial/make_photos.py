"""Writes pictures.zip for the tutorial: each starter photo upright and inverted, and a table of their labels."""

import csv
import io
from importlib.resources import files
from pathlib import Path
from zipfile import ZipFile

from PIL import Image

STARTER = files("experiments") / "starter"
ANGLES = {"upright": 0, "inverted": 180}
CREDIT = ["author", "licence", "url"]

table = io.StringIO()
rows = csv.writer(table)
rows.writerow(["file", "label", "item", "orientation", *CREDIT])
with ZipFile("pictures.zip", "w") as archive, (STARTER / "credits.tsv").open(encoding="utf-8") as credits:
    for photo in csv.DictReader(credits, delimiter="\t"):
        item = Path(photo["file"]).stem
        for orientation, angle in ANGLES.items():
            name = f"{item}-{orientation}.png"
            with (STARTER / photo["file"]).open("rb") as source, archive.open(name, "w") as file:
                Image.open(source).rotate(angle).save(file, "PNG", compress_level=1)
            rows.writerow([name, photo["class"], item, orientation, *(photo[column] for column in CREDIT)])
    archive.writestr("labels.csv", table.getvalue())
print("Wrote pictures.zip")
