"""Every exported table and column. The files' headers, the codebook and the package's schemas all come from here."""

from laconic.bundle.table import BOOLEAN, INTEGER, NUMBER, TEXT, TIME, WORD, Column, Table

SESSION = Column("session", INTEGER, "One participant's session. It is no platform's id.")
POSITION = Column("position", INTEGER, "The trial's place in its session, from 0.")
PHOTO = Column("photo", INTEGER, "The photo's id in photos.csv.")
LABEL = Column("label", TEXT, "The photo's true class, as it was when the study opened.")
REDUCTION = Column("reduction", WORD, "Such as crop or noise; none for a photo that is shown whole.")
ORIGIN = Column(
    "origin",
    TEXT,
    "A cross-test's image's maker: original, people or a classifier; of a descendant, such as people > top-left. "
    "A fixed level: level-07. Else empty.",
)
# Only a cross-test that shows descendants has these.
FAMILY = (
    Column("family_origin", TEXT, "The origin of the image itself. With photo and reduction, it names a family."),
    Column(
        "descendant",
        WORD,
        "top-left, top-right, bottom-left or bottom-right (the corner kept), or lower-resolution. Empty: the image.",
    ),
)
ROLE = Column(
    "role", WORD, "main, practice or catch; or erased, for a cross-test's image whose finder has since withdrawn."
)
OBSERVER = Column("observer", TEXT, "The classifier's name in observers.csv.")
STEP = Column("step", INTEGER, "The frame's number. 0 is the void, or the only frame of a trial without a ladder.")
SIX = (
    Column("crop_left", INTEGER, "The crop's first column, in pixels of the original, from 0."),
    Column("crop_top", INTEGER, "The crop's first row."),
    Column("crop_right", INTEGER, "The column after the crop's last."),
    Column("crop_bottom", INTEGER, "The row after the crop's last."),
    Column("scale", INTEGER, "The resolution: the long side that the whole photo would have, in pixels."),
    Column("levels", INTEGER, "Levels in each colour channel, from 1 to 256."),
)
SETTING = (
    *SIX,
    Column("graded_level", NUMBER, "A graded reduction's, in place of the six above. protocol.json has its unit."),
    Column("plugin_version", TEXT, "Of a plug-in reduction. Else empty."),
)
BYTES = Column("bytes", INTEGER, "The image's size as a PNG, by the study's encoder.")
ORIGINAL_BYTES = Column("original_bytes", INTEGER, "The bytes of the whole photo. Empty until its ladder is rendered.")
MEASURES = (
    Column("width", INTEGER, "Of the image in pixels, before any enlargement."),
    Column("height", INTEGER, "Of the image in pixels, before any enlargement."),
    BYTES,
    ORIGINAL_BYTES,
    Column("ratio", NUMBER, "bytes / original_bytes."),
    Column("raw_bits", NUMBER, "width × height × 3 × log2(levels). Empty for a graded reduction."),
)
VIEWING = (
    Column("looked_ms", INTEGER, "Milliseconds on screen with the tab in view, by the browser's clock."),
    Column("away_ms", INTEGER, "Milliseconds with the tab hidden."),
    Column("display_size", INTEGER, "The side of the square in which the image was shown, in CSS pixels."),
    Column("pixel_ratio", NUMBER, "Device pixels to a CSS pixel. It changes with the browser's zoom."),
)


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
MINIMAL_IMAGES = Table(
    "minimal_images",
    "Minimal images",
    "People's representative image and each classifier's two, by photo and reduction; without ladders, those shown.",
    [
        Column("file", WORD, "Its path in the bundle."),
        Column("observer", TEXT, "people, or a classifier's name; without ladders, the image's origin."),
        Column("kind", WORD, "human (the lower-median right guess), minimal, confident, or without ladders shown."),
        PHOTO,
        LABEL,
        REDUCTION,
        *SETTING,
        *MEASURES,
        Column("blank_like", BOOLEAN, "A classifier's: whether a blank of its mean colour gets the true class too."),
        Column("right_guesses", INTEGER, "People's: how many right guesses it stands for."),
        Column("provisional", BOOLEAN, "People's: whether those are fewer than three."),
        Column("blank", BOOLEAN, "One level or one pixel, as searches of version 1 could end. It counts in no figure."),
    ],
    key=["file"],
    refers_to={"photos": ["photo"]},
)
VERDICTS = Table(
    "verdicts",
    "Cross-classification",
    "What each classifier calls everybody's minimal images. Workers add to it when the results page is opened.",
    [
        Column("file", WORD, "The image, as in minimal_images.csv."),
        OBSERVER,
        Column("answer", TEXT, "The class with the top score. Empty for a tie."),
        Column("is_right", BOOLEAN, "Whether that is the label."),
    ],
    key=["file", "observer"],
    refers_to={"minimal_images": ["file"], "observers": ["observer"]},
)
FRAMES = Table(
    "frames",
    "Frames",
    "Every frame of every ladder, from the void to the original; without ladders, each image that was shown.",
    [PHOTO, ROLE, REDUCTION, ORIGIN, STEP, *SETTING, *MEASURES],
    refers_to={"photos": ["photo"]},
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
PHOTOS = Table(
    "photos",
    "Photos",
    "The study's photos, with their credits.",
    [
        Column("photo", INTEGER, "The photo's id."),
        Column("file", WORD, "The path in the bundle of its pixels, from which every image is rendered."),
        Column("name", TEXT, "The file that it came from."),
        LABEL,
        ROLE,
        Column("width", INTEGER, "In pixels."),
        Column("height", INTEGER, "In pixels."),
        Column("digest", TEXT, "The SHA-256 of 'WIDTH,HEIGHT,' and its RGB pixels."),
        Column("author", TEXT, "Who made it."),
        Column("licence", TEXT, "The terms that it came under."),
        Column("url", TEXT, "Where it came from."),
        Column("changes", TEXT, "How it differs from the credited work."),
        Column("focus_x", INTEGER, "The column about which its crops grew, from 0. Empty for the centre."),
        Column("focus_y", INTEGER, "The row."),
    ],
    key=["photo"],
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
