"""Finds labelled photos in the layouts that researchers have, without unpacking or decoding any.

listing = find_photos(on_disk([Path("photos.zip")]))
for found, load in listing.read(listing.photos):
    print(found.label or found.folder, load().size)
"""

from laconic.files.datasets.choices import Choices, Question
from laconic.files.datasets.files import File, on_disk
from laconic.files.datasets.found import Found, Skipped
from laconic.files.datasets.listing import Listing, Loader, find_photos, read_data_set, with_idx_labels

__all__ = [
    "Choices", "File", "Found", "Listing", "Loader", "Question", "Skipped",
    "find_photos", "on_disk", "read_data_set", "with_idx_labels",
]  # fmt: skip
