"""The tables about classifiers."""

from laconic.bundle.codebook.columns import LABEL, OBSERVER, ORIGIN, ORIGINAL_BYTES, PHOTO, REDUCTION, SETTING, STEP
from laconic.bundle.table import BOOLEAN, INTEGER, NUMBER, TEXT, WORD, Column, Table


def _amounts(kind: str, of: str) -> tuple[Column, ...]:
    return (
        Column(f"{kind}_bytes", INTEGER, of),
        Column(f"{kind}_ratio", NUMBER, f"{kind}_bytes / original_bytes."),
        Column(f"{kind}_raw_bits", NUMBER, "Its pixels × 3 × log2 of its colour levels. Empty for a graded reduction."),
        Column(f"{kind}_graded_level", NUMBER, "Its level, in a graded reduction."),
    )


def _found(kind: str, name: str) -> tuple[Column, ...]:
    return (
        *_amounts(kind, f"Of the {name}. Empty where the photo has none."),
        Column(f"{kind}_blank_like", BOOLEAN, f"Whether a blank of the {name}'s mean colour gets the true class too."),
    )


MACHINE_RESULTS = Table(
    "machine_results",
    "Machine results",
    "One row for each classifier, photo and reduction: its guess on the people's ladder, and its two minimal images.",
    [
        OBSERVER,
        PHOTO,
        LABEL,
        REDUCTION,
        ORIGIN,
        ORIGINAL_BYTES,
        Column("last_frame_answer", TEXT, "Its top class on the original, or on a trial's only frame. Empty: a tie."),
        Column(
            "matched_step",
            INTEGER,
            "The first frame after the void that exceeds its caution, else the last.",
        ),
        Column("matched_answer", TEXT, "Its one guess, made on that frame. Empty for a tie."),
        Column("matched_right", BOOLEAN, "Whether that guess was the label."),
        *_amounts("matched", "Of that frame."),
        *_found("minimal", "minimal image"),
        *_found("confident", "confident minimal image"),
        Column("evaluations", INTEGER, "How many images the search had classified."),
        Column("search_version", TEXT, "Of the search procedure. Empty: there has been no search."),
        Column("matched_caution", NUMBER, "The confidence to exceed, to be as accurate as people. Empty: none."),
    ],
    refers_to={"observers": ["observer"], "photos": ["photo"]},
)
MACHINE_SCORES = Table(
    "machine_scores",
    "Machine scores",
    "What each classifier made of every frame, from which the matched protocol follows at any caution.",
    [
        OBSERVER,
        PHOTO,
        REDUCTION,
        ORIGIN,
        STEP,
        Column("answer", TEXT, "The class with the top score. Empty for a tie."),
        Column("top_score", NUMBER, "That score, from 0 to 1."),
        Column("label_score", NUMBER, "The true class's score."),
        Column("confidence", NUMBER, "ln(top score / second). If label-only: frames in a row with this answer."),
    ],
    refers_to={"observers": ["observer"], "photos": ["photo"]},
)
CLASS_SCORES = Table(
    "class_scores",
    "Class scores",
    "Each classifier's score for every class on every frame, with all its digits.",
    [
        OBSERVER,
        PHOTO,
        REDUCTION,
        ORIGIN,
        STEP,
        Column("class", TEXT, "One of the study's classes."),
        Column("score", NUMBER, "From 0 to 1. A label-only classifier has 1 for its answer, or equal scores for none."),
    ],
    refers_to={"observers": ["observer"], "photos": ["photo"]},
)
SEARCH_PATHS = Table(
    "search_paths",
    "Search paths",
    "The settings by which each search went from the original, through the confident image, to the minimal one.",
    [OBSERVER, PHOTO, REDUCTION, Column("move", INTEGER, "The place on the path. 0 is the original."), *SETTING],
    key=["observer", "photo", "reduction", "move"],
    refers_to={"observers": ["observer"], "photos": ["photo"]},
)
OBSERVERS = Table(
    "observers",
    "Classifiers",
    "The study's classifiers, with their sources.",
    [
        Column("observer", TEXT, "The classifier's name."),
        Column("source", TEXT, "Where the model comes from."),
        Column("weights_hash", TEXT, "The SHA-256 of its weights."),
        Column("file", WORD, "A fitted baseline's or probe's path in the bundle. Networks are loaded by name."),
        Column("revision", TEXT, "The commit of the repository that its weights came from."),
        Column("input_handling", TEXT, "What it saw of an image. Empty if it does not report that."),
        Column("label_only", BOOLEAN, "TRUE if it names a class and gives no scores."),
    ],
    key=["observer"],
)
PROMPTS = Table(
    "prompts",
    "Prompts",
    "The texts that zero-shot and chat models were given.",
    [
        Column("observer", TEXT, "The classifier's name."),
        Column("label", TEXT, "The class that the prompt stands for. Empty for a chat model's question."),
        Column("prompt", TEXT, "The text."),
    ],
    refers_to={"observers": ["observer"]},
)
CHAT_REPLIES = Table(
    "chat_replies",
    "Chat replies",
    "What chat models said, word for word. `laconic verify` reads their answers from it.",
    [
        Column("observer", TEXT, "The classifier's name."),
        Column("request", TEXT, "The SHA-256 of the model's source, the question and the pixels sent."),
        Column("reply", TEXT, "Without any thinking that came before it."),
    ],
    key=["observer", "request"],
    refers_to={"observers": ["observer"]},
)
