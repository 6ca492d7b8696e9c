"""Keep what people have marked in an image on the same things after it is turned or cropped."""

from collections.abc import Sequence
from io import BytesIO
from typing import Any

import numpy as np
from PIL import Image
from sqlalchemy import Connection, Row, delete, select, update

from picsom.arrays import Bools
from picsom.indexing import likeness
from picsom.relevance.feedback import Box
from picsom.storage import contents, keyword_counts, outlines, tables
from picsom.storage.tables import marks, verdicts

LEAST_KEPT = 0.3
"""A region of which a crop leaves a smaller share is no longer what was marked."""
UNMOVED = 0.01


class Warp:
    """Takes regions from one framing to another. A box or a PNG is None if too little is left."""

    def __init__(self, affine: likeness.Affine) -> None:
        self._affine = affine

    def box(self, box: Box) -> Box | None:
        left, top, right, bottom = box
        corners = (self._affine @ [[left, right] * 2, [top, top, bottom, bottom], [1] * 4])[:2]
        moved = np.array([corners.min(1), corners.max(1)])
        kept = moved.clip(0, 1)
        if np.diff(kept, axis=0).prod() < LEAST_KEPT * np.diff(moved, axis=0).prod():
            return None
        left, top, right, bottom = kept.ravel().tolist()
        return left, top, right, bottom

    def mask(self, mask: Bools) -> Bools:
        size = np.array(mask.shape[::-1])
        new_size = size[::-1] if abs(self._affine[0, 1]) > abs(self._affine[0, 0]) else size
        back = np.diag([*size, 1]) @ np.linalg.inv(self._affine) / [*new_size, 1]
        image = Image.fromarray(mask).transform(
            tuple(new_size), Image.Transform.AFFINE, back[:2].ravel().tolist()
        )
        return np.asarray(image)

    def png(self, png: bytes) -> bytes | None:
        mask = np.asarray(Image.open(BytesIO(png))) >= 128
        moved = self.mask(mask)
        if moved.mean() <= LEAST_KEPT * mask.mean() * abs(np.linalg.det(self._affine)):
            return None
        Image.fromarray(moved * np.uint8(255)).save(out := BytesIO(), "PNG")
        return out.getvalue()


def carry_over(db: Connection, image: int, old: bytes | None, new: bytes) -> None:
    """Move an image's regions from the framing of one sketch to that of another.

    The image is flagged if a region is lost, or if the sketches do not tell where it has gone.
    """
    boxed = db.execute(
        select(marks).filter_by(image=image).where(marks.c.box.is_not(None)).order_by(marks.c.id)
    ).all()
    judged = db.execute(select(verdicts).filter_by(image=image)).all()
    if not (boxed or judged or outlines.on_image(db, image)):
        return
    match = likeness.match(old, new) if old else None
    kept = match is not None and match.is_alike
    if match and kept and not np.allclose(match.affine, np.eye(3), atol=UNMOVED):
        warp = Warp(match.affine)
        kept = _move_marks(db, boxed, warp) & _move_verdicts(db, judged, warp)
        outlines.carry_over(db, image, warp.mask)
    elif not kept:
        outlines.carry_over(db, image, lambda mask: mask)
    if not kept:
        contents.amend(db, image, regions_lost=True)


def _move_marks(db: Connection, log: Sequence[Row[Any]], warp: Warp) -> bool:
    """A yes on a region that is lost becomes one on the whole image, which thus stays found."""
    standing = {(mark.query, tuple(mark.box), mark.mask): mark.id for mark in log}.values()
    all_kept = True
    for mark in log:
        box, mask = warp.box(mark.box), mark.mask and warp.png(mark.mask)
        lost = box is None or bool(mark.mask and not mask)
        if lost and not (mark.relevant and mark.id in standing):
            db.execute(delete(marks).filter_by(id=mark.id))
        else:
            db.execute(
                update(marks)
                .filter_by(id=mark.id)
                .values(box=None if lost else box, mask=None if lost else mask)
            )
        all_kept &= not lost
    return all_kept


def _move_verdicts(db: Connection, judged: Sequence[Row[Any]], warp: Warp) -> bool:
    masks = {verdict.id: warp.png(verdict.mask) for verdict in judged}
    for verdict, mask in masks.items():
        db.execute((update(verdicts).values(mask=mask) if mask else delete(verdicts)).filter_by(id=verdict))
    keyword_counts.touch(db, {verdict.keyword for verdict in judged})
    return all(masks.values())


def hand_over(db: Connection, source: int, target: int) -> None:
    for table in (marks, verdicts):
        db.execute(update(table).filter_by(image=source).values(image=target))
    drawn = tables.outlines
    free = drawn.c.keyword.not_in(outlines.on_image(db, target))
    db.execute(update(drawn).filter_by(image=source).where(free).values(image=target))
