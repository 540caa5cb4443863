"""Times the export of a million actions beside Postgres's own COPY, on a throwaway server, and measures its memory.

python -m benchmarks.export [--actions N] [--sqlite] [--backup]
"""

import argparse
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from laconic.cli.site import open_site
from tests.services import Postgres

TRIALS_PER_PERSON, ACTIONS_PER_TRIAL, PHOTOS, PEOPLE_AT_ONCE = 40, 10, 300, 200
SLUG = "benchmark"


def fill(actions: int) -> None:
    """A simulated study whose rows lie as a live one's do: those of 200 people at once, interleaved."""
    from django.db import connection

    from experiments.domain.base import store
    from experiments.domain.design.starter import default_classes
    from experiments.models import Cell, ClassSet, Collection, Photo, Session, Study, Trial
    from laconic.core.reductions import REDUCTIONS

    draw, classes = random.Random(1), ClassSet.objects.first() or default_classes()
    names = classes.mapping().names
    collection = Collection.objects.create(name=SLUG, class_set=classes)
    study = Study.objects.create(name=SLUG, slug=SLUG, collection=collection, class_set=classes, is_simulated=True)
    photos = Photo.objects.bulk_create(
        Photo(collection=collection, name=f"{n}.jpg", label=draw.choice(names), digest=str(n), width=512, height=384)
        for n in range(PHOTOS)
    )
    for photo in photos:
        store.write(store.source_name(photo.digest), draw.randbytes(300_000))
    cells = [
        Cell.objects.bulk_create(
            Cell(study=study, photo=photo, label=photo.label, reduction=reduction, original_bytes=300_000)
            for reduction in REDUCTIONS
        )
        for photo in photos
    ]
    add_machines(study, draw)
    people = actions // (TRIALS_PER_PERSON * ACTIONS_PER_TRIAL)
    for first in range(0, people, PEOPLE_AT_ONCE):
        wave = Session.objects.bulk_create(Session(study=study) for _ in range(min(PEOPLE_AT_ONCE, people - first)))
        plans = {session: list(map(draw.choice, draw.sample(cells, TRIALS_PER_PERSON))) for session in wave}
        end = {"outcome": "right", "step": ACTIONS_PER_TRIAL - 1, "setting": "120,90,392,294,128,16", "bytes": 9000}
        Trial.objects.bulk_create(
            Trial(session=session, position=at, cell=plan[at], photo=plan[at].photo, answer=plan[at].label, **end)
            for at in range(TRIALS_PER_PERSON)
            for session, plan in plans.items()
        )
    steps = " UNION ALL ".join(f"SELECT {step} AS n" for step in range(ACTIONS_PER_TRIAL))
    with connection.cursor() as cursor:
        cursor.execute(f"""
            INSERT INTO experiments_action
                (trial_id, step, kind, choice, setting, bytes, looked_ms, away_ms, display_size, pixel_ratio, at)
            SELECT t.id, n, CASE n WHEN t.step THEN 'guess' ELSE 'enhance' END,
                CASE n WHEN t.step THEN answer ELSE '' END,
                setting, 69 + n * 997, 200 + (t.id * 37 + n * 101) % 3000, 0, 512, 1.25, started_at
            FROM experiments_trial t, ({steps}) steps
            WHERE session_id IN (SELECT id FROM experiments_session WHERE study_id = {study.pk})
            ORDER BY t.id / {PEOPLE_AT_ONCE}, n, t.id
        """)
        cursor.execute("VACUUM ANALYZE" if connection.vendor == "postgresql" else "ANALYZE")


def add_machines(study: Any, draw: random.Random) -> None:
    """Made-up results of four classifiers, as large as real ones."""
    import numpy as np

    from experiments.models import LadderScores, MachineResult

    def settings(count: int) -> list[list[int]]:
        return [[0, 0, 512 - step, 384, 512, 256] for step in range(count)]

    study.cells.update(frames=[[setting, 9000] for setting in settings(21)])
    names, cells = study.class_set.mapping().names, list(study.cells.all())
    scores = np.array([[draw.random() for _ in names] for _ in range(21)])
    found = {"minimal_setting": "0,0,20,20,512,256", "confident_setting": "0,0,40,40,512,256"}
    found |= dict.fromkeys(["minimal_bytes", "confident_bytes"], 900)
    for number in range(4):
        observer = study.observers.create(name=f"made-up-{number}")
        MachineResult.objects.bulk_create(
            MachineResult(observer=observer, cell=cell, path=settings(30), **found) for cell in cells
        )
        LadderScores.objects.bulk_create(LadderScores.of(observer, cell, scores, names) for cell in cells)


def timed(name: str, work: Callable[[], str | None], repeats: int = 3) -> float:
    times = []
    for _ in range(repeats):
        start, remark = time.perf_counter(), work()
        times.append(time.perf_counter() - start)
    print(f"{name:45} {statistics.median(times):6.2f} s  {remark or ''}", flush=True)
    return statistics.median(times)


def run(output: Path, *command: str | Path, **environment: str) -> None:
    with output.open("wb") as file:
        subprocess.run(command, stdout=file, stderr=subprocess.DEVNULL, check=True, env=os.environ | environment)


def laconic(output: Path, *arguments: str | Path, **environment: str) -> str:
    """Runs the command, which reads its own peak memory, since a child's rusage starts from its parent's."""
    peak = output.with_name("peak")
    report = f"lambda: open({str(peak)!r}, 'w').write(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    script = f"import atexit; atexit.register({report}); from laconic.cli import main; main()"
    run(output, sys.executable, "-c", script, *arguments, **environment)
    return f"{output.stat().st_size / 1e6:.0f} MB written, peak memory {int(peak.read_text()) / 1024:.0f} MiB"


def download(output: Path, name: str) -> None:
    """What the page's link does, without the network."""
    from django.contrib.auth.models import User
    from django.test import Client

    client = Client(headers={"host": "localhost"})
    client.force_login(User.objects.get_or_create(username=SLUG, is_superuser=True)[0])
    response = client.get(f"/studies/{SLUG}/export/{name}")
    assert response.status_code == 200
    with output.open("wb") as file:
        file.writelines(response)


def measure(folder: Path, postgres: Postgres | None, with_backup: bool) -> None:
    out, export = folder / "out", ("export", SLUG, "-o", "-")
    page = timed("actions.csv from the page", lambda: download(out, "actions.csv"), 5)
    whole = timed("laconic export --table actions", lambda: laconic(out, *export, "--table", "actions"), 5)
    if postgres:
        psql, copy = [postgres.bin / "psql", postgres.url, "-c"], "COPY experiments_action TO STDOUT CSV HEADER"
        bare = timed("psql: COPY of the bare table", lambda: run(out, *psql, copy), 5)
        print(f"The page takes {page / bare:.1f} times as long, and the command {whole / bare:.1f} times.")
    timed("laconic export --table trials", lambda: laconic(out, *export, "--table", "trials"))
    timed("laconic export --no-images", lambda: laconic(out, *export, "--no-images"), 1)
    timed("the export page", lambda: download(out, ""))
    if with_backup:
        timed("laconic backup", lambda: laconic(folder / "backup.zip", "backup", "-"), 1)
        new = {"LACONIC_DATA_DIR": str(folder / "new")}
        if postgres:
            run(out, *psql, "CREATE DATABASE new")
            new["DATABASE_URL"] = postgres.url.removesuffix("postgres") + "new"
        timed("laconic restore", lambda: laconic(out, "restore", folder / "backup.zip", **new), 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--actions", type=int, default=1_000_000)
    parser.add_argument("--sqlite", action="store_true")
    parser.add_argument("--backup", action="store_true", help="also time a backup and its restore")
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        if postgres := None if options.sqlite else Postgres().start():
            stack.callback(postgres.remove)
        os.environ.update(LACONIC_DATA_DIR=str(folder / "data"), DATABASE_URL=postgres.url if postgres else "")
        os.environ.update(REDIS_URL="", LACONIC_BUCKET="", LACONIC_DOMAIN="")
        open_site()
        fill(options.actions)
        measure(folder, postgres, options.backup)


if __name__ == "__main__":
    main()
