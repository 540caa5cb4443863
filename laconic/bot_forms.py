"""What a bot sends on the pages around the game: answers that let it in, and plausible measurements."""

import html
import json
import random
import re
from math import radians, tan
from typing import Any

from laconic.core.real_size import BLIND_SPOT_DEGREES, CARD_CM, PASSES


def filled_form(page: str, luck: random.Random) -> dict[str, Any] | None:
    """None if the page has no such form. A simulated study's page lists the answers that screen nobody out."""
    if listed := re.search(r'data-accepted="([^"]+)"', page):
        accepted = json.loads(html.unescape(listed[1]))
        return {name: luck.choice(answers or ["Simulated"]) for name, answers in accepted.items()}
    if 'id="measuring"' not in page:
        return None
    px_per_cm, distance_cm = luck.uniform(35, 55), luck.uniform(45, 70)
    blind_spot_px = distance_cm * tan(radians(BLIND_SPOT_DEGREES)) * px_per_cm
    screen = {"pixel_ratio": 1, "screen_long_px": 1920, "screen_short_px": 1080}
    passes = {f"pass{n}": round(blind_spot_px * luck.uniform(0.95, 1.05), 1) for n in range(PASSES)}
    return {"tries_before": 0, "card_px": round(px_per_cm * CARD_CM), **screen, **passes}
