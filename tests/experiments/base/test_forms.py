"""Every form in the templates. A new one is taken to overwrite something, until it is listed here."""

import re
from pathlib import Path

from django.conf import settings

# By the name of the URL that they post to or, where that is their own page, by their template.
OVERWRITE_NOTHING = {
    # They make something new.
    "studies/new.html", "studies/upload.html", "study_copy", "study_preview", "collections/new.html",
    "classes/new.html", "collections/upload.html", "challenge/page.html", "screen_collection",
    # They name the one thing that they act on, and the domain refuses if it has since come into use.
    "study_members", "study_delete", "delete_class_set",
    # They name each participant or file that they act on, and leave alone what a colleague has decided.
    "erase", "study_platform_exclude", "study_bonus_file", "participation/payment.html",
    # They add to the platform's list, or drop it, and it can be uploaded again.
    "participation/platform.html", "study_platform_forget",
    # They stop or retry jobs, which loses nothing.
    "studies/overview.html", "stop_import", "retry_import", "results_retry", "planner_retry", "study_challenge_resume",
    # They make a token of a new name, or revoke the one that they name.
    "tokens", "revoke_token",
    # They only show or download.
    "classes/detail.html",
    # Logging in and out.
    "login", "logout", "registration/set_password.html", "registration/change_password.html",
    "registration/resend.html",
}  # fmt: skip


def posting_forms():
    """Each with its name and its source. Participants' forms are left out: the key in their URL makes them act once."""
    (folder,) = settings.TEMPLATES[0]["DIRS"]
    pages = {path.relative_to(folder).as_posix(): path.read_text() for path in Path(folder).rglob("*.html")}
    for name, page in pages.items():
        for form in re.findall(r'<form[^>]*method="post".*?</form>', page, re.DOTALL):
            opening = form.partition(">")[0]
            action, form_id = re.search(r"action=\"{% url '(\w+)'", opening), re.search(r' id="(\w+)"', opening)
            form += "".join(pages[part] for part in re.findall(r'{% include "(.+?)"', form))
            if form_id:
                form += "".join(re.findall(rf'{{% seen \S+ form="{form_id[1]}"', "".join(pages.values())))
            if not name.startswith("participants/"):
                yield action[1] if action else name, form


def test_every_form_has_the_token_by_which_a_repeat_is_known():
    assert [name for name, form in posting_forms() if "{% csrf_token %}" not in form] == []


def test_every_form_sends_back_what_its_page_showed():
    forms = list(posting_forms())
    assert len(forms) > 30
    unguarded = {name for name, form in forms if not re.search(r'{% seen |name="seen"|form\.seen', form)}
    assert unguarded - OVERWRITE_NOTHING == set(), "Give these {% seen %}, as docs/architecture.md says, or list them."
