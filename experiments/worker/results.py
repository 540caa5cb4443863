"""Computes a study's statistics, and draws the figures that its results page shows."""

import json
from importlib.metadata import version
from typing import Any

from django.db.models import Count, Min
from django.utils import timezone
from threadpoolctl import threadpool_limits

from classifiers import catalogue
from classifiers.names import readable_names
from experiments.domain.base import jobs
from experiments.domain.monitoring.participant_flow import flow_table, participant_flow
from experiments.domain.play.earlier_studies import must_ask
from experiments.domain.results import cross_classification, reports, splits
from experiments.domain.results.completeness import machine_progress
from experiments.domain.results.example_ladders import example_ladders
from experiments.domain.results.human_images import representatives
from experiments.domain.results.minimal_images import minimal_images
from experiments.domain.results.real_sizes import real_size_facts
from experiments.models import Job, MachineResult, Report, ReportFile, Study, Trial
from experiments.worker.study_data import measure_choices, observers_of, study_data
from experiments.worker.study_data.gap import gap_answers, gap_facts
from experiments.worker.study_data.levels import level_facts
from laconic.analysis.answer import Verdict
from laconic.analysis.contrasts import tables as split_tables
from laconic.analysis.gap import tables as gap_tables
from laconic.analysis.report import TWINS, StudyData, report
from laconic.analysis.terms import BY_REDUCTION, CONTRASTS, FIGURES, LADDERS, MEAN_IMAGE, MOST_NAMED_CLASSES, split_name


def compute(batch: list[Job]) -> None:
    (job,) = batch
    study = Study.objects.get(jobs=job)
    # Before the data is read, so that whatever arrives meanwhile leaves the report marked as out of date.
    basis, verdicts, as_of = reports.basis_of(study), reports.verdict_count(study), timezone.now()
    cross_classification.queue_missing(study)
    data = study_data(study)
    own_splits, items = list(splits.splits_of(study)), splits.item_numbers(study)
    with threadpool_limits(1, "blas"):  # on thousands of small matrices, more threads only wait for each other
        computed = report(data) | split_tables.tables(data, own_splits, items)
        if study.shows_descendants:
            computed |= gap_tables.tables(gap_answers(study))
    tables = {name: table.to_dict("records") for name, table in computed.items()}
    facts: dict[str, Any] = _facts(study, data, tables) | {"verdicts": verdicts}
    facts |= {"splits": splits.split_facts(study, own_splits), "item_count": len(set(items.values()))}
    if study.shows_descendants:
        facts |= gap_facts(study)
    if data.levels:
        facts |= level_facts(study, data.levels)
    if flow := flow_table(facts["flow"]):
        tables["flow"] = flow
    if ladders := example_ladders(study):
        tables[LADDERS] = ladders
    files = {f"{name}.json": json.dumps(rows).encode() for name, rows in tables.items()}
    facts |= {"tables": list(tables), "figures": _figures(tables, len(data.classes))}
    shown = [name for name in facts["figures"] if not (name.startswith("classes") or split_name(name)[1])]
    shown = [name for name in shown if name not in BY_REDUCTION]  # the page has each reduction's in its place
    for done, name in enumerate(shown):
        jobs.report_progress(job, 0.5 + done / len(shown) / 2)  # drawing takes about as long as all the rest
        files[f"{name}.svg"] = reports.draw(name, files[f"{reports.table_behind(name)}.json"], facts)
    with jobs.finishing(job):
        list(Report.objects.select_for_update().filter(study=study))  # waits for a figure that is being stored
        Report.objects.filter(study=study).delete()
        stored = Report.objects.create(study=study, basis=basis, as_of=as_of, facts=facts)
        ReportFile.objects.bulk_create(
            ReportFile(report=stored, name=name, content=file) for name, file in files.items()
        )


def _figures(tables: dict[str, Any], class_count: int) -> list[str]:
    names = [name for name in tables if split_name(name)[0] in FIGURES]
    names = [name for name in names if not name.startswith(CONTRASTS) or any(row["finding"] for row in tables[name])]
    fitting = [name for name in names if class_count <= MOST_NAMED_CLASSES or not name.startswith("classes")]
    for name in names:
        plain, suffix = split_name(name)
        if plain in BY_REDUCTION:
            fitting += dict.fromkeys(BY_REDUCTION[plain] + row["reduction"] + suffix for row in tables[name])
    return fitting


def _facts(study: Study, data: StudyData, tables: dict[str, Any]) -> dict[str, Any]:
    cells = study.cells.main()
    searches = MachineResult.objects.filter(observer__study=study)
    trials = Trial.objects.counted().filter(session__study=study)
    human_images = representatives(study).values()
    weak = [row["observer"] for row in tables.get("originals", []) if row["below_mean_image"]]
    blank_like = (
        int(data.endings["blank_like"].sum()) or data.judgements["image"][data.judgements["blank_like"]].nunique()
    )
    machines = [progress._asdict() for progress in machine_progress(study)]
    names = {reports.participants_name(study): reports.participants_name(study)}
    names |= readable_names(machine["name"] for machine in machines)
    design = cells.aggregate(
        cells=Count("pk"), photos=Count("photo", distinct=True), labels=Count("label", distinct=True)
    )
    has_bots = study.is_simulated or bool(study.source and study.source.is_simulated)
    notes = ["Simulated: the participants were bots, not people."] if has_bots else []
    if study.traits.is_steered:
        notes.append("Steered study: only the machines climbed a fixed ladder.")
    return {
        "observers": observers_of(study),
        "names": names,
        "measure_choices": measure_choices(study),
        "measures": {name: [each.name for each in study.reduction(name).measures] for name in study.reductions},
        "descriptions": [observer.description for observer in study.observers.all()],
        "has_members": any(catalogue.needs_members(machine["name"]) for machine in machines),
        "has_label_only": study.observers.filter(label_only=True).exists(),
        "simulated": has_bots,
        "figure_notes": notes,
        "flow": participant_flow(study),
        "earlier_play_is_self_reported": must_ask(study),
        "design": design,
        "classes": len(data.classes),
        "machines": machines,
        "unfinished_machines": [machine for machine in machines if machine["scored"] < design["cells"]],
        "still_searching": [machine for machine in machines if machine["searched"] < machine["searches"]],
        "blanks": sum(image.is_blank for image in minimal_images(study, with_blanks=True)),
        "is_paired": any(row["verdict"] != Verdict.NOTHING_TO_MATCH for row in tables.get("comparison", [])),
        "has_mean_image": any(machine["name"] == MEAN_IMAGE for machine in machines),
        "below_mean_image": weak,
        "blank_like": blank_like,
        "twins": TWINS if blank_like else [],
        "human_images": len(human_images),
        "provisional": sum(image.is_provisional for image in human_images),
        "cross_tested": int(data.judgements["person"].notna().sum()),
        "smallest_display": trials.aggregate(least=Min("display_size"))["least"],
        "real_size": real_size_facts(study),
        "search_versions": sorted(searches.values_list("search_version", flat=True).distinct()),
        "versions": {name: version(name) for name in ("numpy", "scipy", "pandas")},
        "laconic": version("laconic-images"),
    }
