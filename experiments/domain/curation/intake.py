"""Commits an import's decoded photos, and decides which are in the collection already."""

from collections import Counter
from typing import Any, NamedTuple

from django.db import transaction

from classifiers.mapping import ClassMapping
from experiments.domain.base import pictures
from experiments.domain.curation.copies import ensure_likenesses
from experiments.models import ClassSet, Import, ImportLine, Photo
from laconic.core.errors import LaconicError
from laconic.core.likeness import Likenesses
from laconic.files.datasets import Found

Outcome = ImportLine.Outcome
TEXTS = ("author", "licence", "url", "changes", "item")


class Decoded(NamedTuple):
    found: Found
    digest: str = ""
    size: tuple[int, int] = (0, 0)
    likeness: str = ""
    focus: tuple[int, int] | None = None  # in the source's pixels
    error: str = ""


class Intake:
    def __init__(self, photo_import: Import, mapping: ClassMapping, overwrite: bool) -> None:
        self.photo_import, self.mapping, self.overwrite = photo_import, mapping, overwrite
        self.kept: Counter[str] = Counter()  # different pictures of this import that the collection has, by class
        self._counted: set[int] = set()
        self._photos = Photo.objects.filter(collection=photo_import.collection_id)
        self._in_use: Likenesses[str] = Likenesses()  # by digest
        self._newest = 0  # the id of the last photo in there
        ensure_likenesses(self._photos.filter(is_retired=False))

    @transaction.atomic
    def commit(self, batch: list[Decoded]) -> list[Found]:
        """If pictures were deleted from the store since they were decoded, it commits nothing and returns those."""
        # The lock keeps out other imports of the same pictures, and edits of the classes.
        ClassSet.objects.select_for_update(no_key=True).filter(collections=self.photo_import.collection_id).first()
        if ClassSet.objects.get(collections=self.photo_import.collection_id).mapping() != self.mapping:
            raise LaconicError("The classes were edited during the import. Import again to bring in the rest.")
        if gone := pictures.missing(each.digest for each in batch if each.digest):
            return [each.found for each in batch if each.digest in gone]
        self._catch_up()
        by_digest = {photo.digest: photo for photo in self._photos.filter(digest__in=[each.digest for each in batch])}
        lines = [self._line(each, by_digest) for each in batch]
        added = Photo.objects.bulk_create(photo for photo in by_digest.values() if photo.pk is None)
        self._newest = added[-1].pk if added else self._newest
        ImportLine.objects.bulk_create(lines)
        for line in lines:
            if line.photo and line.outcome in (Outcome.ADDED, Outcome.PRESENT) and line.photo.pk not in self._counted:
                self._counted.add(line.photo.pk)
                self.kept[line.label] += 1
        return []

    def _catch_up(self) -> None:
        """Takes in the collection's photos, and later those that another import has added."""
        newer = Photo.objects.filter(pk__gt=self._newest) if self._newest else self._photos
        for photo in newer.order_by("pk").values_list(
            "pk", "collection", "digest", "likeness", "is_retired", named=True
        ):
            self._newest = photo.pk
            if photo.collection == self.photo_import.collection_id and not photo.is_retired:
                self._in_use.add(photo.digest, photo.likeness or "")

    def _line(self, decoded: Decoded, by_digest: dict[str, Photo]) -> ImportLine:
        found = decoded.found
        line = ImportLine(photo_import=self.photo_import, name=found.name, label=found.label)
        if decoded.error:
            line.outcome, line.detail = Outcome.UNREADABLE, decoded.error
            return line
        facts, remarks = _facts(decoded)
        if (photo := by_digest.get(decoded.digest)) is None:
            photo = Photo(collection_id=self.photo_import.collection_id, name=found.name[-255:], label=found.label)
            photo.digest, photo.likeness, (photo.width, photo.height) = decoded.digest, decoded.likeness, decoded.size
            _fill_in(photo, facts, overwrite=True)
            by_digest[decoded.digest], line.outcome = photo, Outcome.ADDED
            if original := self._original_of(photo, by_digest):
                # Retired and not dropped, so that a false alarm loses nothing.
                photo.is_retired, line.outcome = True, Outcome.NEAR_COPY
                remarks.insert(0, f"retired, as it looks like a copy of {original.name} (“{original.label}”)")
            else:
                self._in_use.add(photo.digest, decoded.likeness)
        elif photo.label != found.label:
            line.outcome = Outcome.CONFLICT
            remarks = [f"the same picture as {photo.name}, which stays “{photo.label}”"]
        else:
            line.outcome = Outcome.PRESENT
            if photo.is_retired or photo.name != found.name:
                remarks.append(f"the same picture as {photo.name}{', which stays retired' * photo.is_retired}")
            if kept := _fill_in(photo, facts, self.overwrite):
                remarks.append(f"it keeps its own {', '.join(kept)}, as the table was not to overwrite them")
        line.photo, line.detail = photo, "; ".join(remarks)
        return line

    def _original_of(self, photo: Photo, by_digest: dict[str, Photo]) -> Photo | None:
        """The photo in use of which this is a near copy. Versions of one item are not copies."""
        digests = self._in_use.copies_of(photo.likeness or "")[:500]
        alike = [by_digest[digest] for digest in digests if digest in by_digest]
        if len(alike) < len(digests):
            alike[:0] = self._photos.filter(digest__in=digests).exclude(digest__in=by_digest)
        return next((o for o in alike if not o.is_retired and not (photo.item and o.item == photo.item)), None)


def _facts(decoded: Decoded) -> tuple[dict[str, Any], list[str]]:
    """What the tables say of a photo, and remarks on what could not be used."""
    found = decoded.found
    facts = {name: getattr(found, name) for name in TEXTS} | {"focus": decoded.focus, "attributes": found.attributes}
    remarks = [found.remark] if found.remark else []
    if found.url and (len(found.url) > 1000 or not found.url.lower().startswith(("http://", "https://"))):
        facts["url"] = ""
        remarks.append("its url is left out: it must start with http:// or https://")
    if found.focus and not decoded.focus:
        remarks.append(f"its focus is left out: {found.focus.x:g}, {found.focus.y:g} lies outside the photo")
    return facts, remarks


def _fill_in(photo: Photo, facts: dict[str, Any], overwrite: bool) -> list[str]:
    """Gives a photo what it lacks, and returns the names of what it has otherwise and keeps."""
    kept: list[str] = []
    if not any(facts.values()):
        return kept

    def merged(name: str, own: Any, given: Any) -> Any:
        if given and own and given != own and not overwrite:
            kept.append(name)
            return own
        return given or own

    values = {name: merged(name, getattr(photo, name), facts[name]) for name in TEXTS}
    values["focus_x"], values["focus_y"] = merged("focus", photo.focus, facts["focus"]) or (None, None)
    given = {name: merged(name, photo.attributes.get(name), text) for name, text in facts["attributes"].items()}
    values["attributes"] = photo.attributes | given
    changed = [name for name, value in values.items() if getattr(photo, name) != value]
    for name in changed:
        setattr(photo, name, values[name])
    if changed and photo.pk:
        photo.save(update_fields=changed)
    return kept
