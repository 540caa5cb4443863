"""The tables about participants."""

from laconic.bundle.codebook.columns import (
    BYTES,
    LABEL,
    MEASURES,
    ORIGIN,
    PHOTO,
    POSITION,
    REDUCTION,
    ROLE,
    SESSION,
    SETTING,
    STEP,
    VIEWING,
)
from laconic.bundle.table import BOOLEAN, INTEGER, NUMBER, TEXT, TIME, WORD, Column, Table

SESSIONS = Table(
    "sessions",
    "Sessions",
    "One row for each person who arrived, with how their session ended, its flags and any exclusion.",
    [
        SESSION,
        Column("status", WORD, "completed, failed_checks, playing, dropped_out, withdrew, no_consent or screened_out."),
        Column("withdrawn", BOOLEAN, "Whether the person withdrew, which deleted their trials and answers."),
        Column("excluded", BOOLEAN, "Whether the session is excluded from the results."),
        Column(
            "exclusion_reason", TEXT, "One of a fixed list, such as Pilot or test. Private notes are never exported."
        ),
        Column("flags", TEXT, "Reasons to look twice at the session, separated by |. Only a rule's flag excludes."),
        Column("consent_version", TEXT, "A hash of the consent text that the person agreed to."),
        Column("main_trials", INTEGER, "Main trials that have ended."),
        Column("right_guesses", INTEGER, "Main trials that ended on a right guess."),
        Column("points", INTEGER, "Points from main trials."),
        Column("started_at", TIME, "When the session began, in UTC."),
        Column("finished_at", TIME, "When it finished, in UTC."),
        Column("excluded_by", WORD, "rule (fixed before the study opened) or hand. Empty if it is not excluded."),
        Column(
            "rule_broken", WORD, "The first exclusion rule that it broke, even if the researcher included it again."
        ),
        Column("screen_out", WORD, "Why it was screened out: equipment, answer, earlier_study or measurement."),
        Column(
            "language", WORD, "That of the study's pages, such as en-gb or de. Classes keep one name in every table."
        ),
    ],
    key=["session"],
)
TRIALS = Table(
    "trials",
    "Trials",
    "One row for each person and photo, with the outcome and the frame on which it ended.",
    [
        SESSION,
        POSITION,
        ROLE,
        Column(
            "counted",
            BOOLEAN,
            "Whether results rest on it: an ended main trial, neither excluded nor off its exposure.",
        ),
        PHOTO,
        Column("photo_name", TEXT, "The file that the photo came from."),
        LABEL,
        REDUCTION,
        ORIGIN,
        Column("outcome", WORD, "right, wrong, gave_up, timed_out, abandoned or under_way."),
        Column("answer", TEXT, "The class guessed. Empty without a guess."),
        Column("recognised", BOOLEAN, "Whether the guess was right and not made at the void, where it is luck."),
        STEP,
        *SETTING,
        *MEASURES,
        Column("points", INTEGER, "Won or lost by the guess."),
        *VIEWING,
        Column("started_at", TIME, "When the trial began, in UTC."),
        Column("last_action_at", TIME, "When its last action arrived, in UTC."),
        Column("shown_ms", NUMBER, "With an exposure time, from the image to the mask, by the browser's frame times."),
        Column("display_frame_ms", NUMBER, "The length of one frame of that display."),
        Column("missed_exposure", BOOLEAN, "Whether shown_ms is unknown, or off by more than one such frame."),
    ],
    key=["session", "position"],
    refers_to={"sessions": ["session"], "photos": ["photo"]},
)
ACTIONS = Table(
    "actions",
    "Actions",
    "One row for each frame that a person acted on: what they saw, for how long, and what they did.",
    [
        SESSION,
        POSITION,
        STEP,
        Column("kind", WORD, "enhance, guess, give_up or time_out."),
        Column("choice", TEXT, "The class guessed, or in a steered study the move chosen."),
        *SETTING,
        BYTES,
        *VIEWING,
        Column("acted_at", TIME, "When the action arrived, in UTC."),
    ],
    key=["session", "position", "step"],
    refers_to={"trials": ["session", "position"]},
)
MODEL_VS_HUMAN = Table(
    "model_vs_human",
    "Trials for model-vs-human",
    "People's counted trials and the classifiers' answers on the same images, in model-vs-human's format.",
    [
        Column("subj", TEXT, "subject-SESSION, or a classifier's name. In a study of bots, each starts simulated-."),
        Column("session", INTEGER, "Always 1."),
        Column("trial", INTEGER, "The observer's trial, from 1. Abandoned trials are left out."),
        Column("rt", NUMBER, "Seconds to the guess, with the tab in view. NaN without a guess, and for classifiers."),
        Column("object_response", TEXT, "The class answered, or na for giving up, running out of time or a tie."),
        Column("category", TEXT, "The true class."),
        Column(
            "condition",
            TEXT,
            "In a cross-test, ORIGIN-REDUCTION. A fixed level gives its graded level or geometric mean of bytes, "
            "after REDUCTION- if the study has several.",
        ),
        Column("imagename", WORD, "TRIAL_photoID.png. With the condition, its last part names the image."),
    ],
    is_foreign=True,
)
ANSWERS = Table(
    "answers",
    "Answers",
    "One row for each question that a person answered or left blank, before the trials or after them.",
    [
        SESSION,
        Column("question", INTEGER, "The question's number, from 1."),
        Column("question_text", TEXT, "The question."),
        Column("answer", TEXT, "What the person chose or typed."),
    ],
    key=["session", "question"],
    refers_to={"sessions": ["session"]},
)
MEASUREMENTS = Table(
    "measurements",
    "Screen measurements",
    "With a size in degrees or centimetres, one row for each try at measuring the screen. Lengths are in CSS pixels.",
    [
        SESSION,
        Column("attempt", INTEGER, "The try's place in its session, from 1."),
        Column("from_position", INTEGER, "Without a fault, it holds from this trial until the next one without."),
        Column("fault", WORD, "Why it was implausible, and not used: card, scatter or distance. Else empty."),
        Column("card_px", NUMBER, "The length that matched the long side of a bank card."),
        Column("px_per_cm", NUMBER, "That length over 8.56 cm."),
        Column("blind_spot_px", WORD, "How far from fixation the dot vanished on each pass, separated by |."),
        Column("distance_cm", NUMBER, "From eye to screen: the median pass over tan 13.5°. Only for degrees."),
        Column("display_size", INTEGER, "The side that gives the study's real size. Trials have the side as shown."),
        Column("pixel_ratio", NUMBER, "The screen's own pixels for each CSS pixel, which zoom changes."),
        Column("screen_long_px", INTEGER, "The screen's longer side, as the browser reported it."),
        Column("screen_short_px", INTEGER, "Its shorter side."),
        Column("measured_at", TIME, "When, in UTC."),
    ],
    key=["session", "attempt"],
    refers_to={"sessions": ["session"]},
)
