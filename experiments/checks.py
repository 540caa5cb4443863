"""What must hold before the site faces the internet."""

import re
import sys

from django.conf import settings
from django.core import checks

# Django's own words name settings; these name what an operator can change.
_ADVICE = {
    "security.W009": "LACONIC_SECRET_KEY must be at least 50 random characters: take `openssl rand -hex 32`.",
    "security.W018": "LACONIC_DEBUG shows the site's insides to every visitor: unset it.",
}


def refuse_unsafe_settings() -> None:
    """On a public site, whatever `check --deploy` would warn of ends the process."""
    if not settings.DOMAIN:
        return
    found = checks.run_checks(tags=[checks.Tags.security], include_deployment_checks=True)
    problems = [_ADVICE.get(problem.id or "", problem.msg) for problem in found if not problem.is_silenced()]
    if not re.fullmatch(r"[a-z0-9][a-z0-9.-]*(:\d+)?", settings.DOMAIN):
        problems.append("LACONIC_DOMAIN must be one host name, such as laconic.example.org.")
    if problems:
        sys.exit("\n  ".join(["Laconic will not face the internet with these settings:", *problems]))
