"""What `laconic import` prints: its plan, its questions and its report."""

import shlex
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from experiments.domain.curation.plans import Plan
    from experiments.models import Import

PROBLEMS_SHOWN = 20  # of each kind


def print_plan(plan: dict[str, Any], is_whole: bool, per_class: int | None) -> None:
    """Before an import, what is left out is not listed: the report will list it."""
    for note in plan["notes"]:
        _say(note)
    if plan["questions"]:
        return
    filled = [each for each in plan["classes"] if each["photos"]]
    drawn = f", of which {per_class:,} a class are drawn" if per_class else ""
    classes = f"{len(filled):,} {'new ' * plan['is_new']}class{'es' * (len(filled) != 1)}"
    _say(f"{plan['photos']:,} photo{'s' * (plan['photos'] != 1)} in {classes}{drawn}{':' * bool(filled)}")
    for each in filled:
        _say(f"  {each['name']}: {each['photos']:,}, such as {each['examples'][0]['name']}")
    if plan["mapped"]:
        _say("Names that were mapped to another class (--map NAME=CLASS chooses another, --map NAME= none):")
    for each in plan["mapped"]:
        _say(f"  {each['label']} → {each['to']}: {each['photos']:,}, {each['why']}")
    if plan["guesses"]:
        _say("ImageNet members guessed from the classes' names:")
    for each in plan["guesses"]:
        _say(f"  {each['name']}: {each['members']} ({'accepted' if each['is_accepted'] else 'not used'})")
    if not all(each["is_accepted"] for each in plan["guesses"]):
        _say("  Networks need members. Run this again with --accept-members CLASS for each guess that is right.")
    for group in plan["left_out"] if is_whole else ():
        _say(f"{group['title']}: {group['files']:,}")
        for each in group["reasons"]:
            more = f" (and {each['files'] - 1:,} more)" if each["files"] > 1 else ""
            _say(f"  {each['example']}{more}: {each['reason']}")
        if group["unlisted"]:
            _say(f"  and {group['unlisted']:,} more")


def what_to_do(plan: "Plan", is_new: bool) -> str:
    lines = []
    for question in plan.listing.reading.questions:
        lines.append(f"{question.text} Add one of:")
        options = {_option(question.choice, value): gives for value, gives in question.answers.items()}
        if question.choice == "folder_level" and len(question.answers) < 3:
            options["--label CLASS"] = "one class for all"
        width = max(map(len, options), default=0)
        lines += [f"  {option:{width}}  {gives}" for option, gives in options.items()]
    if not lines:
        lines = plan.obstacle.splitlines()
        if plan.unknown and plan.classes_before.names:
            collection = "" if is_new else "name another --collection and "
            lines.append(f"If the labels are of other classes, {collection}add --new-classes NAME.")
            lines.append("If they are other names for these classes, add --map LABEL=CLASS for each.")
    return "\n".join(map(_printable, [*lines, "Nothing was imported."]))


def print_report(photo_import: "Import") -> None:
    from experiments.domain.curation.import_reports import IN_COLLECTION, shortfall, totals

    for outcome, title, files in totals(photo_import):
        _say(f"{title}: {files:,}")
        lines = photo_import.lines.filter(outcome=outcome).order_by("pk")
        if outcome in IN_COLLECTION:
            lines = lines.exclude(detail="")
        for line in lines[:PROBLEMS_SHOWN]:
            _say(f"  {line.name}: {line.detail}")
        if (more := lines.count() - PROBLEMS_SHOWN) > 0:
            _say(f"  and {more:,} more, which --report lists")
    if photo_import.not_drawn:
        _say(f"Not drawn: {photo_import.not_drawn:,}")
    if short := shortfall(photo_import):
        _say(short)


def _option(choice: str, value: str) -> str:
    if choice == "imagenet_indices":
        return "--imagenet-indices" if value == "yes" else "--no-imagenet-indices"
    return f"--{choice.replace('_', '-')} {shlex.quote(value)}"


def _say(text: str) -> None:
    click.echo(_printable(text))


def _printable(text: str) -> str:
    """A file's name may hold a terminal's control characters."""
    return "".join(character if character.isprintable() else "?" for character in text)
