"""Every exported table and column. The files' headers, the codebook and the package's schemas all come from here."""

from laconic.bundle.codebook.machines import (
    CHAT_REPLIES,
    CLASS_SCORES,
    MACHINE_RESULTS,
    MACHINE_SCORES,
    OBSERVERS,
    PROMPTS,
    SEARCH_PATHS,
)
from laconic.bundle.codebook.people import ACTIONS, ANSWERS, MEASUREMENTS, MODEL_VS_HUMAN, SESSIONS, TRIALS
from laconic.bundle.codebook.stimuli import FRAMES, MINIMAL_IMAGES, PHOTOS, VERDICTS

MAIN_TABLES = (SESSIONS, TRIALS, ACTIONS, MACHINE_RESULTS, MODEL_VS_HUMAN)
SUPPORTING_TABLES = (
    ANSWERS,
    MEASUREMENTS,
    MINIMAL_IMAGES,
    VERDICTS,
    FRAMES,
    MACHINE_SCORES,
    CLASS_SCORES,
    SEARCH_PATHS,
    PHOTOS,
    OBSERVERS,
    PROMPTS,
    CHAT_REPLIES,
)
TABLES = {table.name: table for table in (*MAIN_TABLES, *SUPPORTING_TABLES)}
