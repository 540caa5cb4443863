"""The CPU time of the grid and the admin with a large collection, on a scratch SQLite site.

python -m benchmarks.curation_pages [--photos N]
"""

import argparse
import os
import random
import re
import tempfile
from functools import partial

from benchmarks.timing import timed

SEEN = re.compile(r'name="seen" value="([^"]*)')


def fill(count: int) -> tuple[int, int]:
    """Rows that share the starter photos' pixels where a page needs any. Two networks get 5% of them wrong."""
    from experiments.domain.design.starter import load_starter
    from experiments.models import ClassSet, Collection, Photo, Verdict

    load_starter()
    draw, class_set, real = random.Random(1), ClassSet.objects.get(), Photo.objects.earliest("pk")
    names = class_set.mapping().names
    collection = Collection.objects.create(name="Large", class_set=class_set)
    fields = {"collection": collection, "width": 500, "height": 375}
    photos = Photo.objects.bulk_create(
        Photo(name=f"val/{n:08}.JPEG", label=draw.choice(names), digest=draw.randbytes(32).hex(), **fields)
        for n in range(count)
    )
    Verdict.objects.bulk_create(
        Verdict(photo=photo, network=network, answer=draw.choice(names) if wrong else photo.label, score=0.9)
        for photo in photos
        for wrong in [draw.random() < 0.05]
        for network in ("first", "second")
    )
    return collection.pk, real.pk


def measure(count: int) -> None:
    from django.contrib.auth.models import User
    from django.test import Client

    collection, photo = fill(count)
    client = Client(SERVER_NAME="localhost")
    client.force_login(User.objects.create_superuser("admin"))
    grid, admin = f"/collections/{collection}/", "/admin/experiments/"
    queries = ("", "?label=dog", f"?page={count // 60}", "?search=0042", "?show=doubted", "?show=mislabelled")
    addresses = ["/collections/", *(grid + query for query in queries), "/classes/1/", "/classes/1/edit/"]
    addresses += [f"/photos/{photo}/", f"/photos/{photo}/thumbnail.jpg"]
    addresses += [f"{admin}photo/{query}" for query in ("", "?label=dog", "?q=0042", f"?p={count // 50}")]
    addresses += [admin + page for page in ("collection/", f"collection/{collection}/change/", "classset/1/change/")]
    addresses += [f"{admin}study/", f"{admin}study/1/change/"]

    def get(address: str) -> None:
        assert client.get(address).status_code == 200

    for address in addresses:
        timed(address, partial(get, address))
    for action in ("relabel", "delete"):
        choice = {"action": action, "all": "on", "to": "dog", "seen": SEEN.findall(client.get(grid).text)[0]}
        timed(f"{action} all", partial(client.post, grid, choice), 1)
    assert "No photos yet" in client.get(grid).text


def main() -> None:
    from laconic.cli.site import open_site

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=int, default=50_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(LACONIC_DATA_DIR=folder, DATABASE_URL="", LACONIC_BUCKET="", REDIS_URL="")
        open_site()
        measure(options.photos)


if __name__ == "__main__":
    main()
