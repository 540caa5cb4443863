"""Times participants' actions through the real server, beside a peer, and checks that each is stored once.

python -m benchmarks.participants [--peer 'COMMAND'] [SCENARIO...]

`busy` needs Caddy and Redis too. The peer's command prints a line of JSON with the same names as ours."""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import psutil

from laconic.bots import BotSession, Habits, send_bots
from laconic.cli.site import open_site
from tests.services import Postgres, free_port, is_listening, wait_until

SCENARIOS = ("ladder", "steered", "large", "busy", "sqlite")
SECONDS = 10


def cpu_seconds(pid: int) -> float:
    root = psutil.Process(pid)
    return sum(sum(process.cpu_times()[:4]) for process in [root, *root.children(recursive=True)])


@contextmanager
def serving(port: int, *arguments: str) -> Iterator[int]:
    with subprocess.Popen([sys.executable, "-m", *arguments], stdout=subprocess.DEVNULL) as server:
        try:
            wait_until(lambda: is_listening(port))
            yield server.pid
        finally:
            server.terminate()


def simulated_study(**design: Any) -> Any:
    """The starter study for bots, with as many trials as its photos allow, and its ladders rendered."""
    from experiments.domain.design import studies
    from experiments.domain.play.frames import ensure_frames
    from experiments.models import Study

    starter = Study.objects.get(slug="starter")
    study = studies.copy_study(starter, None, simulated=True)
    studies.set_observers(study, [])
    Study.objects.filter(pk=study.pk).update(trials_per_person=starter.collection.photos.count(), **design)
    studies.open_study(study)
    for cell in study.cells.select_related("photo", "study"):
        ensure_frames(cell)
    return study


def widen(study: Any, photo_count: int) -> None:
    """Adds photos, whose files are links to the starter photos' own: rendering so many would take an hour."""
    from django.conf import settings

    from experiments.models import Cell, Photo

    models = list(study.collection.photos.prefetch_related("cells"))
    for number in range(photo_count - len(models)):
        model, digest = models[number % len(models)], f"{number:04x}"[::-1].ljust(64, "0")
        for pattern in ("frames/{0:.2}/{0}", "photos/{0:.2}/{0}.png"):
            link = settings.MEDIA_ROOT / pattern.format(digest)
            link.parent.mkdir(exist_ok=True)
            link.symlink_to(settings.MEDIA_ROOT / pattern.format(model.digest))
        size = {"width": model.width, "height": model.height}
        photo = Photo.objects.create(collection=study.collection, label=model.label, digest=digest, **size)
        cells = [cell for cell in model.cells.all() if cell.study_id == study.pk]
        for cell in cells:
            cell.pk, cell.photo = None, photo
        Cell.objects.bulk_create(cells)


def measure(study: Any, port: int, count: int, habits: Habits, **pids: int) -> dict[str, Any]:
    """All that the server does counts, starting trials too, but only actions are credited."""
    marks: list[tuple[float, dict[str, float]]] = []

    def mark() -> None:
        marks.append((time.perf_counter(), {name: cpu_seconds(pid) for name, pid in pids.items()}))

    runs = send_bots(f"http://127.0.0.1:{port}/join/{study.link}/", count, habits, on_joined=mark)
    mark()
    (started, before), (ended, after) = marks
    actions = sum(len(run.actions) for run in runs)
    costs = {f"{name}_cpu_ms": (after[name] - before[name]) / actions * 1000 for name in pids}
    return summary(runs, ended - started) | costs


def summary(runs: list[BotSession], seconds: float) -> dict[str, Any]:
    """The waits are those of every reply of the game, new trials' too."""
    from experiments.models import Action

    waits = sorted(wait * 1000 for run in runs for wait in run.waits)
    acknowledged = Counter((run.key, a.position, a.step, a.kind, a.choice) for run in runs for a in run.actions)
    rows = Action.objects.filter(trial__session__key__in=[run.key for run in runs])
    stored = Counter(rows.values_list("trial__session__key", "trial__position", "step", "kind", "choice"))
    return {
        "participants": len(runs),
        "actions_per_s": acknowledged.total() / seconds,
        **{f"p{share}_ms": waits[len(waits) * share // 100] for share in (50, 95, 99)},
        "slowest_ms": waits[-1],
        "lost": (acknowledged - stored).total(),
        "doubled": (stored - acknowledged).total(),
        "errors": sum(run.retries for run in runs),
    }


def report(name: str, figures: dict[str, Any]) -> dict[str, Any]:
    print(f"{name:8}", json.dumps({name: round(value, 2) for name, value in figures.items()}), flush=True)
    return figures


def compare(ours: dict[str, Any], peer_command: str) -> None:
    output = subprocess.run(shlex.split(peer_command), check=True, stdout=subprocess.PIPE, text=True).stdout
    peer = report("peer", json.loads(output.splitlines()[-1]))
    our_cpu, peer_cpu = (figures["web_cpu_ms"] + figures["postgres_cpu_ms"] for figures in (ours, peer))
    ratios = {"actions_per_s": ours["actions_per_s"] / peer["actions_per_s"], "cpu": our_cpu / peer_cpu}
    report("ratio", ratios)


def on_postgres(scenarios: list[str], peer_command: str | None, postgres: Postgres) -> None:
    from django.db import connection

    from benchmarks.export import fill

    port, study, rush = free_port(), simulated_study(), Habits(seconds=SECONDS)
    with serving(port, "gunicorn", "-c", "python:laconic.gunicorn", "-b", f"127.0.0.1:{port}") as web:
        pids = {"web": web, "postgres": postgres.process.pid}
        measure(study, port, 20, Habits(seconds=2), **pids)  # opens the connections
        if "ladder" in scenarios:
            ours = report("ladder", measure(study, port, 200, rush, **pids))
            if peer_command:
                compare(ours, peer_command)
        if "steered" in scenarios:  # one bot, so that its wait is the server's time and no queue's
            report("steered", measure(simulated_study(kind="steered"), port, 1, rush, **pids))
        if "large" in scenarios:
            study = simulated_study()
            widen(study, 3000)
            fill(1_000_000)
            with connection.cursor() as cursor:  # as autovacuum would have done while so much was played
                cursor.execute("VACUUM ANALYZE")
                cursor.execute("CHECKPOINT")
            report("large", measure(study, port, 200, rush, **pids))


def on_busy_site() -> None:
    from benchmarks import busy_site

    with tempfile.TemporaryDirectory() as folder:
        runs, meanwhile = busy_site.measure_busy_site(simulated_study(), Path(folder))
    report("busy", summary(runs, busy_site.SECONDS) | meanwhile)


def on_sqlite() -> None:
    """`laconic serve` as it comes, with its worker searching the starter study meanwhile."""
    from experiments.models import MachineResult

    port, study = free_port(), simulated_study()
    with serving(port, "laconic", "serve", "--port", str(port)):
        wait_until(MachineResult.objects.exists, 300)
        before = MachineResult.objects.count()
        figures = measure(study, port, 50, Habits(pause=0.5, seconds=3 * SECONDS))
        report("sqlite", figures | {"searches_meanwhile": MachineResult.objects.count() - before})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenarios", nargs="*", default=SCENARIOS[:3], help=f"of {SCENARIOS}; the last two run alone")
    parser.add_argument("--peer")
    arguments = parser.parse_args()
    with ExitStack() as stack:
        os.environ |= {"LACONIC_DATA_DIR": stack.enter_context(tempfile.TemporaryDirectory()), "REDIS_URL": ""}
        postgres = None if "sqlite" in arguments.scenarios else Postgres().start()
        os.environ["DATABASE_URL"] = postgres.url if postgres else ""
        if postgres:
            stack.callback(postgres.remove)
        open_site()
        from experiments.domain.design.starter import load_starter

        load_starter()
        if "busy" in arguments.scenarios:
            on_busy_site()
        elif postgres:
            on_postgres(arguments.scenarios, arguments.peer, postgres)
        else:
            on_sqlite()


if __name__ == "__main__":
    main()
