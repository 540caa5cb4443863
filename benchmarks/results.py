"""Times the results page, the worker's job behind it and `laconic results`, on an invented study with a cross-test.

    python -m benchmarks.results [--people 500] [--photos 300] [--factor] [--fixed-levels] [--postgres]

Nothing is rendered or classified: the rows are drawn at random, in the shapes and numbers of a real study's.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

import numpy as np

SLUG, TRIALS_EACH, SIZE, WHOLE = "benchmark", 40, (512, 384), 330_000
luck = np.random.default_rng(1)


def make_study(photo_count: int) -> tuple[Any, list[Any]]:
    from django.utils import timezone
    from PIL import Image

    from classifiers.catalogue import DEFAULT_NETWORKS
    from experiments.domain.base import store
    from experiments.domain.design.starter import default_classes
    from experiments.models import Cell, Collection, Photo, Study
    from laconic.core.entropy import ENCODER, encode_png
    from laconic.core.reductions import BUILT_IN, REDUCTIONS

    classes = default_classes()
    names = classes.mapping().names
    collection = Collection.objects.create(name=SLUG, class_set=classes)
    state = {"status": "open", "opened_at": timezone.now(), "is_simulated": True, "encoder": ENCODER}
    study = Study.objects.create(name=SLUG, slug=SLUG, collection=collection, class_set=classes, **state)
    Study.objects.create(
        name="cross-test", slug="cross-test", collection=collection, class_set=classes, kind="cross_test", source=study,
        **state,
    )  # fmt: skip
    for name in DEFAULT_NETWORKS:
        study.observers.create(name=name, weights_hash=luck.bytes(32).hex())
    photos = Photo.objects.bulk_create(
        Photo(collection=collection, name=f"{n}.jpg", label=names[n % 20], digest=n, width=SIZE[0], height=SIZE[1])
        for n in range(photo_count)
    )
    # The figure of example ladders shows the first photo.
    store.write(store.source_name("0"), encode_png(Image.new("RGB", SIZE, "teal")))
    ladders = {name: [BUILT_IN[name].void(SIZE), *BUILT_IN[name].rungs(SIZE)] for name in REDUCTIONS}
    cells = []
    for photo in photos:
        detail, photo.difficulty = luck.lognormal(0, 0.3), luck.normal()
        for reduction, settings in ladders.items():
            frames = [[list(setting), invented_bytes(setting, detail)] for setting in settings]
            fields = {"label": photo.label, "reduction": reduction, "frames": frames, "original_bytes": frames[-1][1]}
            cells.append(Cell(study=study, photo=photo, **fields))
    return study, Cell.objects.bulk_create(cells, batch_size=500)


def invented_bytes(setting: Any, detail: float) -> int:
    from laconic.core.reductions import rendered_size

    share = np.prod(rendered_size(SIZE, setting)) / np.prod(SIZE)
    return int(69 + WHOLE * detail * share**0.93 * max(0.004, (np.log2(setting.levels) / 8) ** 1.3))


def step_of(cell: Any, lateness: float) -> int:
    middle = 0.6 if cell.reduction == "colour" else 9
    return int(
        np.clip(round(middle + 2.2 * (cell.photo.difficulty + lateness + luck.normal())), 1, len(cell.frames) - 1)
    )


def answer_to(cell: Any, names: tuple[str, ...], ease: float) -> str:
    if luck.normal() < ease - 0.6 * cell.photo.difficulty:
        return cell.label
    return names[(names.index(cell.label) + luck.choice([-1, 1, luck.integers(1, len(names))])) % len(names)]


def add_people(study: Any, cells: list[Any], count: int) -> None:
    from experiments.models import Session, Trial

    names, by_photo = study.class_set.mapping().names, {}
    for cell in cells:
        by_photo.setdefault(cell.photo_id, []).append(cell)
    photos = list(by_photo.values())
    runs = (Session(study=study, status="completed", is_excluded=n % 40 == 39) for n in range(count))
    for session in Session.objects.bulk_create(runs):
        skill, trials = luck.normal(0, 0.4), []
        for position, photo in enumerate(luck.permutation(len(photos))[:TRIALS_EACH]):
            cell = photos[photo][luck.integers(len(photos[photo]))]
            step = step_of(cell, -skill) if len(cell.frames) > 1 else 0
            ease = getattr(cell, "ease", {"": 1.1, "original": 2.4, "people": 0.8}.get(cell.origin, -0.9))
            answer = answer_to(cell, names, ease + skill)
            outcome = "right" if answer == cell.label else "wrong"
            if (fate := luck.random()) < 0.04:
                outcome, answer = "abandoned" if fate < 0.005 else "gave_up", ""
            setting, size = cell.frames[step]
            ending = {"outcome": outcome, "answer": answer, "step": step, "setting": text(setting), "bytes": size}
            trials.append(Trial(session=session, cell=cell, photo=cell.photo, position=position, **ending))
        Trial.objects.bulk_create(trials)


def add_machines(study: Any, cells: list[Any]) -> None:
    from experiments.models import LadderScores, MachineResult

    names = study.class_set.mapping().names
    for skill, observer in enumerate(study.observers.all()):
        results, scored = [], []
        for cell in cells:
            dawn, label = step_of(cell, 1.5 - 0.55 * skill), names.index(cell.label)
            logits = luck.normal(0, 1.1, (len(cell.frames), len(names)))
            logits[:, label] += np.clip(4 + 1.2 * (np.arange(len(logits)) - dawn), 0, 5.5 - cell.photo.difficulty)
            scores = np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True)
            scored.append(LadderScores.of(observer, cell, scores, names))
            fields: dict[str, Any] = {"search_version": "0"}
            for kind, earlier in [("confident", 4), ("minimal", 6)] if scores[-1].argmax() == label else []:
                setting, size = cell.frames[max(1, dawn - earlier)]
                fields |= {f"{kind}_setting": text(setting), f"{kind}_bytes": size}
                fields[f"{kind}_blank_like"] = luck.random() < 0.04
            results.append(MachineResult(observer=observer, cell=cell, **fields))
        MachineResult.objects.bulk_create(results, batch_size=500)
        LadderScores.objects.bulk_create(scored, batch_size=500)


def add_cross_classification(study: Any, cells: list[Any], people: int) -> None:
    from experiments.domain.design.cross_tests import origins_of
    from experiments.domain.design.layout import plan_cells
    from experiments.domain.results.minimal_images import minimal_images
    from experiments.models import Cell, CrossVerdict

    names, photos = study.class_set.mapping().names, {cell.photo_id: cell.photo for cell in cells}
    images, by_id = list(minimal_images(study)), {cell.pk: cell for cell in cells}
    by_photo = {cell.photo_id: cell for cell in cells}
    for skill, observer in enumerate(study.observers.all()):
        answers = {}
        for image in sorted(images, key=lambda image: image.observer == observer.name):
            ease = 9 if image.observer == observer.name else 0.25 * skill - {"minimal": 1.1}.get(image.kind, 0.3)
            answers[image.cell.pk, str(image.setting)] = answer_to(by_id[image.cell.pk], names, ease)
        verdicts = (CrossVerdict(observer=observer, cell_id=c, setting=s, answer=a) for (c, s), a in answers.items())
        CrossVerdict.objects.bulk_create(verdicts, batch_size=2000)
    test = study.cross_tests.get()
    test.origins, test.practice_trials, test.catch_trials = list(origins_of(study)), 0, 0
    test.save()
    shown = Cell.objects.bulk_create(plan_cells(test), batch_size=500)
    for cell in shown:
        cell.photo = photos[cell.photo_id]
        cell.frames = cell.frames or by_photo[cell.photo_id].frames[-1:]  # an original
    add_people(test, shown, people)


def text(setting: list[int]) -> str:
    return ",".join(map(str, setting))


def add_factor(study: Any, cells: list[Any]) -> None:
    """Pairs of photos become the two versions of an item."""
    from experiments.models import Cell
    from laconic.core.factors import condition_of

    study.factors = [{"attribute": "orientation", "baseline": "upright", "is_between": False}]
    study.save()
    for cell in cells:
        item, version = divmod(cell.photo_id, 2)
        cell.item, cell.attributes = str(item), {"orientation": ("upright", "inverted")[version]}
        cell.condition = condition_of(cell.attributes, study.design_factors)
    Cell.objects.bulk_update(cells, ["item", "attributes", "condition"], batch_size=200)


def to_fixed_levels(study: Any, ladders: list[Any]) -> list[Any]:
    """Each ladder becomes a cell for each of the usual levels, which the machines have answered."""
    from experiments.models import Cell, LadderScores
    from laconic.core.fixed_levels import level_name

    study.cross_tests.all().delete()
    study.cells.all().delete()
    study.kind, cells = "fixed", []
    study.save()
    for ladder in ladders:
        same = {name: getattr(ladder, name) for name in ("study", "photo", "label", "reduction", "original_bytes")}
        numbers = study.levels_of(ladder.reduction)
        for number, ease in zip(numbers, np.linspace(-2.5, 2.5, len(numbers)), strict=True):
            cells.append(Cell(origin=level_name(number), frames=[ladder.frames[number]], **same))
            cells[-1].ease = ease
    Cell.objects.bulk_create(cells, batch_size=500)
    names = study.class_set.mapping().names
    for skill, observer in enumerate(study.observers.all()):
        scores = (np.isin([names], answer_to(cell, names, cell.ease + 0.3 * skill - 0.8)) + 0.01 for cell in cells)
        scored = (LadderScores.of(observer, cell, own, names) for cell, own in zip(cells, scores, strict=True))
        LadderScores.objects.bulk_create(scored, batch_size=500)
    return cells


def fill(people: int, photos: int, has_factor: bool, has_fixed_levels: bool) -> None:
    from django.db import transaction

    with transaction.atomic():
        study, cells = make_study(photos)
        if has_fixed_levels:
            cells = to_fixed_levels(study, cells)
        add_people(study, cells, people)
        if not has_fixed_levels:
            add_machines(study, cells)
            add_cross_classification(study, cells, people // 2)
        if has_factor:
            add_factor(study, cells)


def measure() -> None:
    from django.contrib.auth.models import User
    from django.db import connection
    from django.test import Client

    from experiments.worker.runner import work_once

    with connection.cursor() as cursor:
        cursor.execute("ANALYZE")
    browser = Client(SERVER_NAME="localhost")
    browser.force_login(User.objects.create_superuser(SLUG))

    def visit(*addresses: str) -> None:
        for address in addresses:
            assert browser.get(f"/studies/{SLUG}/results/{address}").status_code == 200

    report("First visit, which asks a worker", lambda: visit(""))
    report("The worker's job", work_once)
    report("The page", lambda: visit(""), repeats=5)
    figures = re.findall(r'<img src="[^"]*/results/([^"]+)"', browser.get(f"/studies/{SLUG}/results/").text)
    assert figures, "The worker's job failed."
    report("The page and its figures", lambda: visit("", *figures), repeats=5)
    report("The page by class", lambda: visit("classes/"), repeats=5)
    report("A PDF, when first asked for", lambda: visit("recognition.pdf"))
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "laconic", "results", SLUG, "--no-classify", "-o", folder]
        report("laconic results, once computed", lambda: subprocess.run(command, check=True, capture_output=True))


def clocks() -> np.ndarray:
    """The wall's time, and the CPU time of this process and of the commands that it has run."""
    used = os.times()
    return np.array([time.perf_counter(), time.process_time() + used.children_user + used.children_system])


def report(name: str, work: Callable[[], object], repeats: int = 1) -> None:
    times = []
    for _ in range(repeats):
        start = clocks()
        work()
        times.append(clocks() - start)
    print("{}: {:.2f} s, of which CPU {:.2f} s".format(name, *np.median(times, axis=0)), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--people", type=int, default=500)
    parser.add_argument("--photos", type=int, default=300)
    parser.add_argument("--factor", action="store_true", help="split the results by a factor with two values")
    parser.add_argument("--fixed-levels", action="store_true", help="instead of ladders and a cross-test")
    parser.add_argument("--postgres", action="store_true", help="on a throwaway server, instead of SQLite")
    options = parser.parse_args()
    with ExitStack() as stack:
        for name in ("DATABASE_URL", "REDIS_URL"):
            os.environ.pop(name, None)  # never the site's own
        os.environ["LACONIC_DATA_DIR"] = stack.enter_context(tempfile.TemporaryDirectory())
        os.environ["DJANGO_SETTINGS_MODULE"] = "laconic.settings"
        if options.postgres:
            from tests.services import Postgres

            server = Postgres().start()
            stack.callback(server.remove)
            os.environ["DATABASE_URL"] = server.url
        import django
        from django.core.management import call_command

        django.setup()
        call_command("migrate", verbosity=0)
        fill(options.people, options.photos, options.factor, options.fixed_levels)
        measure()


if __name__ == "__main__":
    main()
