"""Checks a bundle on this installation, with no database: its files, its images, and the classifiers' verdicts."""

import csv
import hashlib
import io
import json
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from PIL import Image

from classifiers.mapping import ClassMapping
from classifiers.protocol import Classifier
from laconic.bundle import classifiers
from laconic.bundle.codebook.machines import MACHINE_RESULTS, OBSERVERS, SEARCH_PATHS
from laconic.bundle.codebook.stimuli import FRAMES, MINIMAL_IMAGES, PHOTOS, VERDICTS
from laconic.bundle.families import family_faults
from laconic.bundle.package import CHECKSUMS, DESCRIPTOR, FORMAT, PROTOCOL
from laconic.bundle.reading import Folder, member, open_bundle, plugin_frame_file, read_rows, setting_of
from laconic.bundle.table import Row
from laconic.bundle.verdicts import CRITERIA, Disagreement, Referee
from laconic.core.entropy import ENCODER, png_bytes
from laconic.core.errors import LaconicError
from laconic.core.reductions import is_valid, original, plugins, render
from laconic.core.source import LONG_SIDE, digest
from laconic.files.zips import LOST_FILES

# Passes on what it is given, showing how far it has come: (items, total, description).
Tracker = Callable[[Iterable[Any], int, str], Iterable[Any]]
_MALFORMED = (zipfile.BadZipFile, zlib.error, csv.Error, EOFError, OSError, LookupError, TypeError, ValueError)


@dataclass
class Report:
    study: str = ""
    simulated: bool = False
    files: int = 0
    images: int = 0
    verdicts: int = 0
    differences: list[str] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)  # what this installation could not check, and why
    close_calls: list[str] = field(default_factory=list)  # verdicts that differ by no more than rounding


def verify(
    path: Path,
    classify: bool = True,
    paths: bool = False,
    models: Mapping[str, str] = {},
    track: Tracker = lambda items, total, description: items,
) -> Report:
    """`models` names the classifier to load in place of an observer, such as one whose weights lie elsewhere here."""
    report = Report()
    try:
        check = _Check(open_bundle(path), report, track)
        check.files()
        if check.descriptor["laconic"]["images"]:
            check.images()
            if classify:
                check.classifiers(paths, models)
        else:
            report.unchecked.append("This package holds tables alone. Export the full bundle to check its images.")
    except _MALFORMED as error:
        if not report.differences:
            raise LaconicError(f"{path} is not a Laconic bundle, or it is damaged or cut short: {error}") from error
        report.unchecked.append(f"The rest of the bundle could not be read: {error}")
    return report


class _Check:
    def __init__(self, folder: Folder, report: Report, track: Tracker) -> None:
        self.folder, self.report, self.track = folder, report, track
        self.descriptor = json.loads((folder / DESCRIPTOR).read_bytes())
        if self.descriptor["laconic"]["format"] > FORMAT:
            raise LaconicError("This bundle is from a newer Laconic. Upgrade, then verify it.")
        report.study, report.simulated = self.descriptor["title"], self.descriptor["laconic"]["simulated"]
        self.sound: list[tuple[Row, list[Row]]] = []  # the photos that are as recorded, each with its images
        self.absent: set[str] = set()  # the plug-in reductions that cannot draw here as they did

    def files(self) -> None:
        resources = self.descriptor["resources"]
        listed = [line.split("  ", 1) for line in (self.folder / CHECKSUMS).read_text("utf-8").splitlines()]
        claims = defaultdict(set)
        for checksum, name in (*listed, *((each["hash"].removeprefix("sha256:"), each["path"]) for each in resources)):
            claims[name].add(checksum)
        for name, checksums in self.track(claims.items(), len(claims), "Checksums"):
            self.report.files += 1
            if not (file := member(self.folder, name)).exists():
                self.report.differences.append(f"{name}: is missing")
            elif {_sha256(file)} != checksums:
                rows = next((each.get("rows") for each in resources if each["path"] == name), None)
                self.report.differences.append(f"{name}: has changed since the export{_row_change(file, rows)}")

    def images(self) -> None:
        encoder = self._protocol()["encoder"] or ENCODER
        if encoder != ENCODER:
            self.report.unchecked.append(f"Bytes were counted with {encoder}, and this installation has {ENCODER}.")
        photos, by_photo = {row["photo"]: row for row in read_rows(self.folder, PHOTOS)}, defaultdict(list)
        for image in read_rows(self.folder, MINIMAL_IMAGES):
            by_photo[image["photo"]].append(image)
        kept = self._plugin_frames()
        for key, photo in self.track(photos.items(), len(photos), "Rendering"):
            source, images = self._picture(photo["file"]), by_photo.pop(key, [])
            images += kept[key]
            if source is None and (self.folder / LOST_FILES).exists():
                self.report.differences.append(f"{photo['file']}: the site had lost it; its images are skipped")
            elif source is None or digest(source) != photo["digest"]:
                self.report.differences.append(
                    f"{photo['file']}: is not the photo of the study; its images are skipped"
                )
            elif images:
                whole = png_bytes(render(source, original(source.size))) if encoder == ENCODER else None
                for image in images:
                    self.report.images += 1
                    self.report.differences += (f"{image['file']}: {x}" for x in self._faults(image, source, whole))
                self.report.differences += family_faults(source.size, (each for each in images if "kind" in each))
                judged = [image for image in images if "kind" in image and image["reduction"] not in self.absent]
                self.sound.append((photo, [image for image in judged if is_valid(source.size, setting_of(image))]))
        self.report.differences += (f"photos.csv: lacks photo {key}, which has images" for key in by_photo)

    def _plugin_frames(self) -> defaultdict[int, list[Row]]:
        """By photo, the frames that the bundle holds because a plug-in drew them."""
        frames, records = defaultdict(list), self._protocol().get("plugin_reductions", {})
        for name, record in records.items():
            if reason := plugins.why_absent(name, record["version"]):
                self.absent.add(name)
                self.report.unchecked.append(f"{reason} Its stored frames were measured, but not drawn or classified.")
        for row in read_rows(self.folder, FRAMES) if records else ():
            if file := plugin_frame_file(row):
                frames[row["photo"]].append(row | {"file": file})
        return frames

    def _faults(self, image: Row, source: Image.Image, whole: int | None) -> Iterator[str]:
        """`whole` is the bytes of the source, or None where counts cannot be compared."""
        if not is_valid(source.size, setting := setting_of(image)):
            yield f"the setting {setting} does not fit its photo"
            return
        try:
            kept = plugin_frame_file(image) if image["reduction"] in self.absent else ""
            rendered, stored = self._picture(kept) if kept else render(source, setting), self._picture(image["file"])
        except LaconicError as error:
            yield f"cannot be rendered: {error}"
            return
        if rendered is None:
            yield f"its frame {kept} cannot be read"
            return
        if stored is None or digest(stored) != digest(rendered):
            yield f"rendering {setting} here gives other pixels"
        measured: dict[str, float] = {"width": rendered.width, "height": rendered.height}
        if whole:
            size = png_bytes(rendered)
            measured |= {"bytes": size, "original_bytes": whole, "ratio": size / whole}
        for name, value in measured.items():
            if image[name] not in (value, None):
                yield f"{name} is {value:,} here, and {image[name]:,} in the bundle"

    def classifiers(self, with_paths: bool, models: Mapping[str, str]) -> None:
        classes = self._protocol()["classes"]
        mapping = ClassMapping(tuple(c["name"] for c in classes), tuple(tuple(c["members"]) for c in classes))
        observers = {row["observer"]: row for row in read_rows(self.folder, OBSERVERS)}
        if unknown := models.keys() - observers.keys():
            raise LaconicError(f"The bundle has no classifier {min(unknown)}. It has: {', '.join(observers)}.")
        square = self._protocol().get("machines_see_square", False)
        with_results = {row["observer"] for row in read_rows(self.folder, MACHINE_RESULTS)}
        for name in filter(with_results.__contains__, observers):
            try:
                classifier = classifiers.load(self.folder, observers[name], models.get(name), mapping, square)
            except LaconicError as error:
                self.report.unchecked.append(f"{name} could not be loaded: {error}")
                continue
            self.report.differences += (f"{name}: {x}" for x in classifiers.differences(classifier, observers[name]))
            try:
                self._classify(name, classifier, mapping.names, with_paths)
            except LaconicError as error:
                self.report.differences.append(f"{name}: {error}")

    def _classify(self, name: str, classifier: Classifier, names: tuple[str, ...], with_paths: bool) -> None:
        answers = {row["file"]: row["answer"] for row in read_rows(self.folder, VERDICTS) if row["observer"] == name}
        results = [row for row in read_rows(self.folder, MACHINE_RESULTS) if row["observer"] == name]
        versions = {(row["photo"], row["reduction"]): row["search_version"] for row in results}
        paths = defaultdict(list)
        for row in read_rows(self.folder, SEARCH_PATHS) if with_paths else ():
            if row["observer"] == name:
                paths[row["photo"], row["reduction"]].append(setting_of(row))

        def judge(photo: Row, images: list[Row]) -> list[tuple[str, list[Disagreement]]]:
            source = self._picture(photo["file"])
            assert source
            referee, found = Referee(classifier, names, source, photo["label"]), []
            for image in images:
                if image["kind"] in CRITERIA and image["observer"] == name:
                    cell = image["photo"], image["reduction"]
                    broken = referee.promises(image, paths[cell] if with_paths else None, versions.get(cell, ""))
                    found.append((image["file"], list(broken)))
                if (answer := answers.get(image["file"])) is not None:
                    found.append((image["file"], list(referee.answer(image, name, answer))))
            return found

        with ThreadPoolExecutor(getattr(classifier, "threads", 1)) as pool:
            for found in self.track(pool.map(lambda pair: judge(*pair), self.sound), len(self.sound), name):
                self.report.verdicts += len(found)
                for file, disagreements in found:
                    for each in disagreements:
                        kept = self.report.close_calls if each.is_rounding else self.report.differences
                        kept.append(f"{file}: {each.text}")

    def _protocol(self) -> dict[str, Any]:
        return json.loads((self.folder / PROTOCOL).read_bytes())

    def _picture(self, name: str) -> Image.Image | None:
        try:
            with member(self.folder, name).open("rb") as file:
                image = Image.open(io.BytesIO(file.read(4 * LONG_SIDE**2)), formats=["PNG"])
            return image.convert("RGB") if max(image.size) <= LONG_SIDE else None
        except (*_MALFORMED, SyntaxError, Image.DecompressionBombError):
            return None


def _sha256(file: Folder) -> str | None:
    try:
        with file.open("rb") as content:
            return hashlib.file_digest(content, "sha256").hexdigest()  # type: ignore[call-overload]
    except (zipfile.BadZipFile, zlib.error):
        return None


def _row_change(file: Folder, rows: int | None) -> str:
    if rows is None or _sha256(file) is None:
        return ""
    with file.open(encoding="utf-8-sig", errors="replace", newline="") as text:
        found = max(0, sum(1 for _ in csv.reader(text)) - 1)
    return "" if found == rows else f", and has {found:,} rows in place of {rows:,}"
