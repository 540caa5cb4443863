"""How recruitment platforms send people here, and take them back."""

from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import quote, urlsplit

from django.urls import reverse

from experiments.models import Session, Study
from laconic.core.errors import LaconicError

GROUP_PARAMETER = "group"


class Preset(NamedTuple):
    id_parameter: str
    placeholder: str = ""  # which the platform replaces with the person's id; without one, it adds the parameter itself
    code_url: str = ""  # where a bare completion code leads


PRESETS: dict[str, Preset] = {
    Study.Platform.LINK: Preset("id"),
    Study.Platform.PROLIFIC: Preset(
        "PROLIFIC_PID", "{{%PROLIFIC_PID%}}", "https://app.prolific.com/submissions/complete?cc="
    ),
    Study.Platform.SONA: Preset("survey_code", "%SURVEY_CODE%"),
    Study.Platform.CONNECT: Preset("participantId"),
}


class Exit(NamedTuple):
    code: str
    url: str


def id_parameter(study: Study) -> str:
    return study.id_parameter or PRESETS[study.platform].id_parameter


def entry_url(study: Study, site_root: str, group: str = "") -> str:
    """The link to paste into the platform."""
    url = site_root.rstrip("/") + reverse("join", args=[study.link])
    placeholder = PRESETS[study.platform].placeholder
    query = [f"{GROUP_PARAMETER}={quote(group, safe='')}"] if group else []
    query += [f"{quote(id_parameter(study))}={placeholder}"] if placeholder else []
    return f"{url}?{'&'.join(query)}" if query else url


def typed_group(query: Mapping[str, str]) -> str:
    return {name.lower(): value for name, value in query.items()}.get(GROUP_PARAMETER, "")


def platform_id(study: Study, query: Mapping[str, str]) -> str:
    given = {name.lower(): value for name, value in query.items()}.get(id_parameter(study).lower(), "").strip()
    # A placeholder that was never filled in would make everybody the same person.
    is_unfilled = given.startswith(("{{", "%")) and given.endswith(("}}", "%"))
    return "" if is_unfilled else given


def check_exit(text: str) -> None:
    try:
        address = urlsplit(text)
    except ValueError as error:
        raise LaconicError(f"This is not a web address: {error}.") from error
    looks_like_url = address.scheme or "/" in text
    if looks_like_url and not (address.scheme in ("http", "https") and address.netloc):
        raise LaconicError("Give a completion code, or a whole web address that starts with https://.")


def exit_of(session: Session) -> Exit:
    """The code or link for the way that the session ended. To withdraw before the end is to take back consent."""
    is_unfinished = session.status == Session.Status.PLAYING
    ending = Session.Status.NO_CONSENT if is_unfinished and session.withdrawn_at else session.status
    return exit_for(session.study, ending, session.platform_id)


def exit_for(study: Study, ending: str, platform_id: str) -> Exit:
    text = getattr(study, f"exit_{ending}", "")
    if ending == Session.Status.FAILED_CHECKS:
        text = text or study.exit_completed  # unless the researcher says otherwise, finishing is paid
    if text.lower().startswith(("http://", "https://")):
        person = quote(platform_id, safe="")
        # SONA's own pages give its credit link with XXXX where the survey code goes.
        return Exit("", text.replace("{id}", person).replace("survey_code=XXXX", f"survey_code={person}"))
    code_url = PRESETS[study.platform].code_url
    return Exit(text, code_url + quote(text, safe="") if text and code_url else "")
