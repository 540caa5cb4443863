"""The tables about photos and images."""

from laconic.bundle.codebook.columns import LABEL, MEASURES, OBSERVER, ORIGIN, PHOTO, REDUCTION, ROLE, SETTING, STEP
from laconic.bundle.table import BOOLEAN, INTEGER, TEXT, WORD, Column, Table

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
