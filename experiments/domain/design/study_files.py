"""The two files that hold a study's design: as it is now, and as it was at opening."""

from importlib.metadata import version

from experiments.domain.design.design_text import to_toml
from experiments.domain.design.designs import design_of
from experiments.domain.play.flags import rules_in_words
from experiments.models import Protocol, Study
from experiments.models.protocols import changeable_settings

PREFACE = """\
The design of a Laconic study. To make a draft from it, use New study on a site, or: laconic study create FILE
Only name and collection (in a cross-test: name, kind and source) are needed. What is left out gets its default."""
WITHOUT_CODES = "It holds no link or completion code, so it can go with a paper."
WITH_CODES = "KEEP THIS FILE PRIVATE: it holds the completion codes, with which anybody could claim to have finished."
PROTOCOL_PREFACE = """\
The protocol of a Laconic study: its design as it stood when it was opened, before anybody could take part.
It holds no link or completion code. Its hash is the SHA-256 of this file, so do not edit it.
To run the same design again: laconic study create FILE"""


def study_file(study: Study, with_codes: bool = False) -> str:
    return to_toml(design_of(study, with_codes), f"{PREFACE}\n{WITH_CODES if with_codes else WITHOUT_CODES}")


def write_protocol(study: Study, participants: int | None) -> None:
    """Call it as the study opens, with the number of participants who would fill it."""
    record = {
        "study": study.slug,
        "opened_at": study.opened_at and study.opened_at.replace(microsecond=0),
        "is_simulated": study.is_simulated,
        "laconic": version("laconic-images"),
        "encoder": study.encoder,
        "plugin_versions": {name: each["version"] for name, each in study.plugin_reductions.items()},
        "participants_to_fill": participants or "unlimited",
        "excluded_for": rules_in_words(study),
    }
    text = to_toml(design_of(study) | {"protocol": record}, PROTOCOL_PREFACE)
    Protocol.objects.create(study=study, text=text, changeable=changeable_settings(study))
