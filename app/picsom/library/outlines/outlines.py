"""Show, mend and approve a keyword's outlines."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import tee
from typing import Any

from sqlalchemy import Connection, Row

from picsom.errors import ConflictError, InputError, NotFoundError
from picsom.files.decoding import fitted
from picsom.files.shapes import Instance, PackedInstance, Shape, Size, union
from picsom.library.browsing.images import EVERYTHING
from picsom.library.cache import ResultCache
from picsom.library.context import LibraryContext
from picsom.library.focusing.focus import Focus
from picsom.library.focusing.training import member_rows
from picsom.library.focusing.types import DEFAULTS, FocusOptions, FocusOrder, Mask
from picsom.library.focusing.verdicts import held
from picsom.library.geometry import mask_png
from picsom.library.listing import Page
from picsom.library.outlines import mending
from picsom.library.outlines.outliner import DRAWING_SIDE, PREVIEW_SIDE, Outliner
from picsom.library.outlines.types import FocusedOutline, Mended, Outline, OutlineSummary, Prompt, Stroke
from picsom.limits import MEGABYTE
from picsom.storage import history, images, keywords, outlines, visibility
from picsom.storage.history import Change
from picsom.storage.images import Filter
from picsom.storage.outlines import StoredState

SHOWN_BYTES = 96 * MEGABYTE
SHAPE_BYTES = 96 * MEGABYTE


class Outlines:
    """A stored outline holds against the refined method's guess. The paper's method is shown as it is."""

    def __init__(self, context: LibraryContext, focus: Focus) -> None:
        self._context, self._catalogue, self._focus = context, context.catalogue, focus
        self._outliner = Outliner(context, focus.masks)
        # Each approval teaches, so a guess may have changed by the time that it is approved itself.
        self._shown = ResultCache(SHOWN_BYTES)
        self._shapes = ResultCache(SHAPE_BYTES)

    def of(
        self, keyword: str, image: str, options: FocusOptions = DEFAULTS, *, full_size: bool = False
    ) -> Outline:
        """With ``full_size``, a guess follows the original's edges, as it does in exports."""
        if stored := self._stored(image, [keyword], options):
            return self._unpacked(image, stored[keyword])
        mask = self._focus.masks.of(keyword, image, options)
        version = _version_of_guess(image, mask)
        self._shown.get(version, lambda: mask)
        objects = self._guess(keyword, image, version) if full_size else _instances(mask)
        return Outline(image, "guessed", objects, version)

    def many(
        self, wanted: Iterable[tuple[str, Sequence[str]]], options: FocusOptions = DEFAULTS
    ) -> Iterator[list[Outline]]:
        """For each image and its keywords, in order, their outlines at full size. Workers shape them."""
        looked_up, ahead = tee((image, names, self._stored(image, names, options)) for image, names in wanted)
        lacking = ((image, [name for name in names if name not in stored]) for image, names, stored in ahead)
        shaped = self._focus.masks.many(lacking, options, full_size=True)
        for (image, names, stored), masks in zip(looked_up, shaped, strict=True):
            guesses = (Outline(image, "guessed", _instances(mask)) for mask in masks)
            yield [self._unpacked(image, stored[name]) if name in stored else next(guesses) for name in names]

    def mask(self, keyword: str, image: str, options: FocusOptions = DEFAULTS) -> bytes:
        """All the objects as one grey PNG in the image's proportions: 255 inside."""
        shapes = [instance.shape for instance in self.of(keyword, image, options).objects]
        return mask_png(union(shapes, fitted(self._size(image), PREVIEW_SIDE)))

    def ranked(
        self,
        keyword: str,
        options: FocusOptions = DEFAULTS,
        limit: int | None = None,
        offset: int = 0,
        narrow: Filter = EVERYTHING,
        *,
        to_check: bool = False,
    ) -> Page[FocusedOutline]:
        """The keyword's images, best first. Those ``to_check`` are the unapproved, the least sure first."""
        with self._catalogue.reading() as db:
            found = keywords.find(db, keyword)
            done = outlines.approved_images(db, found.id) if to_check else ()
        order: FocusOrder = "doubtful" if to_check else "best"
        page = self._focus.ranked(keyword, options, limit, offset, narrow=narrow, order=order, without=done)
        with self._catalogue.reading() as db:
            numbers = images.numbers_of(db, [item.image for item in page.items])
            states = outlines.states(db, found.id, numbers) if options.method == "refined" else {}
        items = [
            FocusedOutline(**vars(item), state=states.get(number, "guessed"))
            for item, number in zip(page.items, numbers, strict=True)
        ]
        return Page(page.total, items)

    def summary(self, keyword: str, narrow: Filter = EVERYTHING) -> OutlineSummary:
        view = self._context.view()
        with self._catalogue.reading() as db:
            found = keywords.find(db, keyword)
            rows = member_rows(view, db, found.id)
            rows = rows[view.allowed(db, narrow)[rows]]
            approved = int(view.mask_of(outlines.approved_images(db, found.id))[rows].sum())
            corrected = outlines.corrected_count(db, found.id)
        return OutlineSummary(len(rows), approved, corrected, self._focus.visibility(keyword))

    def prepare(self, image: str) -> bool:
        """Make ``preview`` quick for this image. Tells whether SAM will draw."""
        self._outliner.prepare(image)
        return self._outliner.uses_sam

    def preview(self, image: str, prompt: Prompt) -> Shape:
        """What ``draw`` would add, coarsely."""
        return self._outliner.shape(image, prompt, self._size(image), final=False)

    def draw(self, keyword: str, image: str, prompt: Prompt, shown: str | None = None) -> Mended:
        """Outline the object in a box or under a point, in place of the guesses at it."""
        drawn = self._outliner.shape(image, prompt, self._size(image), final=True)
        if not drawn.area:
            raise ConflictError("No object was found there. Drag a box around it, or use the brush.")
        return self._mend(keyword, image, shown, lambda old: mending.with_outline(old.objects, drawn))

    def paint(self, keyword: str, image: str, stroke: Stroke, shown: str | None = None) -> Mended:
        if not stroke.points or not 0 < stroke.radius <= 1:
            raise InputError("A stroke needs a point, and a radius above 0 and up to 1.")
        size = fitted(self._size(image), DRAWING_SIDE)
        return self._mend(keyword, image, shown, lambda old: mending.with_stroke(old.objects, stroke, size))

    def remove(self, keyword: str, image: str, place: int, shown: str | None = None) -> Mended:
        """Take out the object at this place in the outline's list."""

        def without(old: Outline) -> list[Instance]:
            _check_version(old.version, shown)
            if not 0 <= place < len(old.objects):
                raise NotFoundError(f"There is no object {place}: this outline has {len(old.objects)}.")
            return old.objects[:place] + old.objects[place + 1 :]

        return self._mend(keyword, image, shown, without)

    def approve(self, keyword: str, shown: Mapping[str, str | None], approved: bool = True) -> Mended:
        """Keep outlines as they are, and let them teach. ``shown`` has each image's version, or None."""
        old = [self._editable(keyword, image, version) for image, version in shown.items()]
        with history.recording(self._catalogue) as change:
            found = held(change.db, keyword, images.numbers_of(change.db, list(shown)))
            new, count = [], 0
            for outline in old:
                latest = self._latest(change.db, found.id, outline)
                _check_version(latest.version, shown[outline.image])
                if (latest.state == "approved") != approved:
                    latest = self._put(change, found.id, latest, "approved" if approved else "mended")
                    count += 1
                new.append(latest)
            verb = "Approved" if approved else "Took back the approval of"
            change.summary = f"{verb} “{found.name}” in {history.pictures(count)}"
        return Mended(change.entry, new)

    def rule_out(self, keyword: str, image: str) -> Mended:
        """Approve an empty outline: the keyword stays, but nothing of it is to be seen here."""
        with history.recording(self._catalogue) as change:
            found = held(change.db, keyword, images.numbers_of(change.db, [image]))
            new = self._put(change, found.id, Outline(image, "guessed", []), "approved")
            change.summary = f"Said that “{found.name}” is not to be seen in a picture"
        return Mended(change.entry, [new])

    def clear(self, keyword: str, ids: Sequence[str] | None = None) -> Change | None:
        """Take back verdicts, mending and approvals: on these images, or on all but for imported outlines."""
        with history.recording(self._catalogue) as change:
            found = keywords.find(change.db, keyword)
            outlines.clear(change, found.id, None if ids is None else images.numbers_of(change.db, ids))
            where = "" if ids is None else f" in {history.pictures(len(ids))}"
            change.summary = f"Cleared the corrections of “{found.name}”{where}"
        return change.entry

    def overrule(self, keyword: str, visible: bool | None) -> Change | None:
        """Say whether the keyword names something that can be seen. None leaves that to PicSOM again."""
        with history.recording(self._catalogue) as change:
            found = keywords.find(change.db, keyword)
            visibility.override(change, found.id, visible)
            change.summary = {
                True: f"Said that “{found.name}” names something to see",
                False: f"Said that “{found.name}” names nothing to see",
                None: f"Let PicSOM judge whether “{found.name}” names something to see",
            }[visible]
        return change.entry

    def _mend(
        self, keyword: str, image: str, shown: str | None, edit: Callable[[Outline], list[Instance]]
    ) -> Mended:
        old = self._editable(keyword, image, shown)
        with history.recording(self._catalogue) as change:
            found = held(change.db, keyword, images.numbers_of(change.db, [image]))
            old = self._latest(change.db, found.id, old)
            if (objects := edit(old)) == old.objects:
                return Mended(None, [old])
            state: StoredState = "approved" if old.state == "approved" else "mended"
            new = self._put(change, found.id, Outline(image, state, objects), state)
            change.summary = f"Mended the outline of “{found.name}”"
        return Mended(change.entry, [new])

    def _editable(self, keyword: str, image: str, shown: str | None) -> Outline:
        """The slow part of an edit, which is done before the catalogue is locked."""
        if stored := self._stored(image, [keyword], DEFAULTS):
            return self._unpacked(image, stored[keyword])
        version = shown or self.of(keyword, image).version
        return Outline(image, "guessed", self._guess(keyword, image, version), version)

    def _latest(self, db: Connection, keyword: int, outline: Outline) -> Outline:
        row = outlines.on_image(db, images.numbers_of(db, [outline.image])[0]).get(keyword)
        return self._unpacked(outline.image, row) if row else outline

    def _put(self, change: history.Recording, keyword: int, outline: Outline, state: StoredState) -> Outline:
        packed = [instance.packed() for instance in outline.objects]
        outlines.put(change, keyword, images.numbers_of(change.db, [outline.image])[0], state, packed)
        return Outline(outline.image, state, outline.objects, _version_of(packed))

    def _stored(self, image: str, names: Sequence[str], options: FocusOptions) -> dict[str, Row[Any]]:
        if options.method != "refined":
            return {}
        with self._catalogue.reading() as db:
            rows = outlines.on_image(db, images.numbers_of(db, [image])[0])
            ids = {name: keywords.find(db, name).id for name in names} if rows else {}
        return {name: rows[keyword] for name, keyword in ids.items() if keyword in rows}

    def _unpacked(self, image: str, row: Row[Any]) -> Outline:
        def instance(packed: PackedInstance) -> Instance:
            shape = self._shapes.get((*packed["size"], packed["counts"]), lambda: Shape.decoded(packed))
            return Instance(shape, packed["score"], packed["crowd"])

        return Outline(
            image, row.state, [instance(packed) for packed in row.objects], _version_of(row.objects)
        )

    def _guess(self, keyword: str, image: str, version: str) -> list[Instance]:
        """The guess that was shown under this version, at the image's own size."""

        def again() -> Mask:
            mask = self._focus.masks.of(keyword, image)
            _check_version(_version_of_guess(image, mask), version)
            return mask

        def enlarge() -> list[Instance]:
            return _instances(self._focus.masks.enlarged(image, self._shown.get(version, again)))

        return self._shapes.get((image, version), enlarge)

    def _size(self, image: str) -> Size:
        with self._catalogue.reading() as db:
            [record] = images.records(db, images.numbers_of(db, [image])).values()
        return record.width, record.height


def _instances(mask: Mask) -> list[Instance]:
    return [Instance(shape, mask.scores[label - 1]) for label, shape in Shape.each_of(mask.objects).items()]


def _version_of(objects: list[PackedInstance]) -> str:
    return _hash(json.dumps([packed["counts"] for packed in objects]).encode())


def _version_of_guess(image: str, mask: Mask) -> str:
    return _hash(image.encode() + mask.objects.tobytes())


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def _check_version(version: str, shown: str | None) -> None:
    if shown not in (None, version):
        raise ConflictError("The outline has changed since it was shown. Look at it again.")
