"""Columns that several tables share."""

from laconic.bundle.table import INTEGER, NUMBER, TEXT, WORD, Column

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
