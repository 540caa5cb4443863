"""A search's outcome as people read it: with images and byte counts, as data or as a picture."""

from dataclasses import dataclass, field
from typing import Any, Self

from PIL import Image, ImageDraw, ImageFont

from laconic.core.entropy import ENCODER, encode_png, png_bytes
from laconic.core.reductions import AnySetting, reduction_named, render
from laconic.core.reductions.graded import plain_grey
from laconic.core.reductions.measures import LEVEL, RAW_BITS, Frame
from laconic.core.search.procedure import VERSION, Minimum, Outcome, Task
from laconic.core.square import in_square

_PANEL, _GAP, _CAPTION = 240, 12, 44


@dataclass(frozen=True)
class MinimalImage:
    image: Image.Image = field(repr=False)
    setting: AnySetting
    bytes: int
    ratio: float  # of its bytes to the original's
    score: float  # of the true class
    blank_like: bool
    raw_bits: float | None = None  # pixels × 3 × log₂ colour levels; None for a graded reduction
    level: float | None = None  # a graded reduction's, in its own unit

    def as_dict(self) -> dict[str, Any]:
        width, height = self.image.size
        measures: dict[str, Any] = {"bytes": self.bytes, "ratio": self.ratio, "width": width, "height": height}
        measures |= {"raw_bits": self.raw_bits, "level": self.level}
        return {"setting": list(self.setting), **measures, "score": self.score, "blank_like": self.blank_like}


@dataclass(frozen=True)
class Result:
    """`minimal` is None if the whole photo is misclassified, and `confident` if its score is 0.5 or less."""

    label: str
    model: str
    reduction: str
    minimal: MinimalImage | None
    confident: MinimalImage | None
    evaluations: int
    original_bytes: int
    original: Image.Image = field(repr=False)
    path: list[AnySetting] = field(repr=False)
    weights_hash: str = field(repr=False)

    @classmethod
    def of(cls, task: Task, outcome: Outcome, label: str, model: str, weights_hash: str, original_bytes: int) -> Self:
        def measured(found: Minimum) -> MinimalImage:
            size = png_bytes(image := render(task.source, found.setting))
            frame = Frame(task.source.size, found.setting, size, original_bytes)
            return MinimalImage(
                image=image,
                setting=found.setting,
                bytes=size,
                ratio=size / original_bytes,
                score=found.score,
                blank_like=found.blank_like,
                raw_bits=RAW_BITS.of(frame),
                level=LEVEL.of(frame),
            )

        return cls(
            label=label,
            model=model,
            reduction=task.reduction,
            minimal=measured(outcome.minimal) if outcome.minimal else None,
            confident=measured(outcome.confident) if outcome.confident else None,
            evaluations=outcome.evaluations,
            original_bytes=original_bytes,
            original=task.source,
            path=outcome.path,
            weights_hash=weights_hash,
        )

    def as_dict(self) -> dict[str, Any]:
        """Ready for JSON."""
        return {
            "label": self.label,
            "model": self.model,
            "reduction": self.reduction,
            "minimal": self.minimal and self.minimal.as_dict(),
            "confident": self.confident and self.confident.as_dict(),
            "path": [list(setting) for setting in self.path],
            "evaluations": self.evaluations,
            "original_bytes": self.original_bytes,
            "weights_hash": self.weights_hash,
            "search_version": VERSION,
            "encoder": ENCODER,
        }

    def picture(self) -> Image.Image:
        """The original beside both minimal images, enlarged so that their pixels show."""
        panels: list[tuple[Image.Image | None, str]] = [(self.original, f"Original\n{self.original_bytes:,} bytes")]
        for title, found, absent in (
            ("Confident", self.confident, "the original scores 0.5 or less"),
            ("Minimal", self.minimal, "the original is misclassified"),
        ):
            if found:
                described = reduction_named(self.reduction).describe(self.original.size, found.setting)
                size = " ".join(described.replace("×", "x").split())  # Pillow's own font has few characters
                measures = f"{found.bytes:,} bytes, {found.ratio:.2%}" + ", blank-like" * found.blank_like
                panels.append((found.image, f"{title}: {size}\n{measures}"))
            else:
                panels.append((None, f"No {title.lower()} image:\n{absent}"))
        sheet = Image.new("RGB", (3 * (_PANEL + _GAP) + _GAP, _GAP + _PANEL + _CAPTION), "white")
        for place, (image, caption) in enumerate(panels):
            left = _GAP + place * (_PANEL + _GAP)
            sheet.paste(_panel(image), (left, _GAP))
            ImageDraw.Draw(sheet).text((left, _GAP + _PANEL + 4), caption, "black", ImageFont.load_default(14))
        return sheet

    def _repr_png_(self) -> bytes:
        return encode_png(self.picture())


def _panel(image: Image.Image | None) -> Image.Image:
    if not image:
        return plain_grey((_PANEL, _PANEL))
    return in_square(image, _PANEL, Image.Resampling.NEAREST if max(image.size) < _PANEL else Image.Resampling.LANCZOS)
