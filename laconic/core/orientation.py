"""How a photo's stored pixels are turned upright."""

from typing import NamedTuple

from PIL import ExifTags, Image

Box = tuple[int, int, int, int]


class Orientation(NamedTuple):
    """Rows and columns change places first, and then the picture is mirrored."""

    swaps: bool = False
    mirrors_x: bool = False
    mirrors_y: bool = False
    transposition: Image.Transpose | None = None  # all three in one step

    def upright_size(self, stored: tuple[int, int]) -> tuple[int, int]:
        return (stored[1], stored[0]) if self.swaps else stored

    def upright_part(self, image: Image.Image, box: Box) -> Image.Image:
        """A copy of that box of the upright picture."""
        (width, height), (left, top, right, bottom) = self.upright_size(image.size), box
        if self.mirrors_x:
            left, right = width - right, width - left
        if self.mirrors_y:
            top, bottom = height - bottom, height - top
        part = image.crop((top, left, bottom, right) if self.swaps else (left, top, right, bottom))
        return part if self.transposition is None else part.transpose(self.transposition)


_BY_EXIF_VALUE = {
    2: Orientation(False, True, False, Image.Transpose.FLIP_LEFT_RIGHT),
    3: Orientation(False, True, True, Image.Transpose.ROTATE_180),
    4: Orientation(False, False, True, Image.Transpose.FLIP_TOP_BOTTOM),
    5: Orientation(True, False, False, Image.Transpose.TRANSPOSE),
    6: Orientation(True, True, False, Image.Transpose.ROTATE_270),
    7: Orientation(True, True, True, Image.Transpose.TRANSVERSE),
    8: Orientation(True, False, True, Image.Transpose.ROTATE_90),
}


def orientation_of(image: Image.Image) -> Orientation:
    """What is still to be done to the image. Pillow turns a TIFF by itself while loading it."""
    try:
        return _BY_EXIF_VALUE[image.getexif()[ExifTags.Base.Orientation]]
    except Exception:  # none is given, or the metadata is damaged, which raises errors of nearly every kind
        return Orientation()
