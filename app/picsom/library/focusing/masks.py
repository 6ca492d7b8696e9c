"""The final masks: what the viewer shows and what exports hold."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, nullcontext
from itertools import islice

import numpy as np
from cachetools import LRUCache, cached
from PIL import Image

from picsom import models
from picsom.arrays import Bools, Ints
from picsom.indexing.describing import shrunk
from picsom.indexing.worker_pool import WorkerPool
from picsom.library import geometry
from picsom.library.context import LibraryContext
from picsom.library.focusing.fitting import Fit, Fitter
from picsom.library.focusing.mask_jobs import MaskJob
from picsom.library.focusing.types import DEFAULTS, FocusOptions
from picsom.library.focusing.viewing import ImageSource, ImageViewer, Networks
from picsom.library.view import View
from picsom.limits import MEGABYTE
from picsom.relevance.feedback import Box
from picsom.relevance.focusing import Brief, Mask, RefinedFocuser, boxes, connected_objects
from picsom.relevance.focusing.names import STUFF
from picsom.relevance.focusing.superpixels import Window
from picsom.storage import images
from picsom.storage.array_cache import ArrayCache

MASK_BYTES = 4096 * MEGABYTE
TOKEN_BYTES = 1024 * MEGABYTE
JOBS_AT_ONCE = 32
OPEN_IMAGES = 4


class Masks:
    def __init__(self, context: LibraryContext, fitter: Fitter) -> None:
        self._context, self._fitter = context, fitter
        derived = context.settings.library / "derived"
        self._masks = ArrayCache(derived / "masks", MASK_BYTES, compress=True)
        self._tokens = ArrayCache(derived / "tokens", TOKEN_BYTES, compress=False)
        self._turns = threading.Semaphore(context.runtime.threads)
        self._viewer = cached(LRUCache(OPEN_IMAGES), condition=threading.Condition())(self._open)

    def of(
        self, keyword: str, image: str, options: FocusOptions = DEFAULTS, *, full_size: bool = False
    ) -> Mask:
        """In the image's proportions, or with ``full_size`` at the upright image's own size."""
        return self._run_here(self.job(image, [keyword], options, full_size=full_size))[0]

    def stored(
        self, keyword: str, images: Sequence[str], options: FocusOptions = DEFAULTS
    ) -> list[Mask | None]:
        """None for each mask that is not shaped yet."""
        jobs = (self.job(image, [keyword], options) for image in images)
        return [job.run()[0] if job.is_ready() else None for job in jobs]

    def many(
        self,
        wanted: Iterable[tuple[str, Sequence[str]]],
        options: FocusOptions = DEFAULTS,
        *,
        full_size: bool = False,
    ) -> Iterator[list[Mask]]:
        """In order, the masks of each image's keywords. Workers shape those that are not stored."""
        jobs = (self.job(image, keywords, options, full_size=full_size) for image, keywords in wanted)
        with closing(WorkerPool(self._context.settings, threading.Event())) as pool:
            while batch := list(islice(jobs, JOBS_AT_ONCE)):
                is_ready = [job.is_ready() for job in batch]
                lacking = [job for job, ready in zip(batch, is_ready, strict=True) if not ready]
                # Starting workers takes longer than one image does.
                made = pool.map(MaskJob.run, lacking) if len(lacking) > 1 else map(self._run_here, lacking)
                for job, ready in zip(batch, is_ready, strict=True):
                    yield job.run() if ready else next(made)

    def enlarged(self, image: str, mask: Mask) -> Mask:
        """A mask in the image's proportions at the image's own size, following its edges."""
        return self._run_here(self._job(self._context.view(), self._context.number(image), [mask], True))[0]

    def prepare(self, image: str) -> None:
        """Do ahead of time what ``in_box`` needs."""
        self.in_box(image, (0.4, 0.4, 0.6, 0.6))

    def in_box(self, image: str, box: Box) -> Bools:
        """The one object that the box was drawn around, in the image's proportions."""
        viewer = self._viewer(self._source(self._context.view(), self._context.number(image)))
        height, width = viewer.rgb.shape[:2]
        drawn = Window(*geometry.in_pixels(geometry.checked_box(box), width, height))
        window = boxes.surroundings(drawn, width, height)
        crop, network = viewer.crop(window), self._context.profile().network("segmenting")
        tokens = None
        if network:
            loaded = models.load(network, self._context.runtime)
            tokens = loaded.embed(np.asarray(crop), boxes.PATCHES).tokens
        region, small = geometry.box_mask(box, (height, width)), shrunk(crop, boxes.SIDE)
        inside = Image.fromarray(region[window.slices])
        chance = boxes.in_box(np.array(small), tokens, np.asarray(inside.resize(small.size)))
        region[window.slices] &= (
            np.asarray(Image.fromarray(chance).resize(inside.size, Image.Resampling.BILINEAR)) > 0.5
        )
        return region

    def job(
        self,
        image: str,
        keywords: Sequence[str],
        options: FocusOptions = DEFAULTS,
        *,
        full_size: bool = False,
    ) -> MaskJob:
        view, number = self._context.view(), self._context.number(image)
        rows = np.array([view.row(number)])
        wanted = [_wanted(view, self._fitter.required(view, keyword, options), rows) for keyword in keywords]
        return self._job(view, number, wanted, full_size)

    def _job(self, view: View, number: int, wanted: list[Brief | Mask], full_size: bool) -> MaskJob:
        index = view.ready_index
        return MaskJob(
            self._source(view, number),
            view.image_rows.segmentation(view.row(number)).labels,
            wanted,
            full_size,
            index.spaces[index.segmenting].reduction if index.segmenting else None,
            view.cache.get("stuff", lambda: self._fitter.text_vectors(view, STUFF)),
            self._networks(),
            self._masks,
        )

    def _run_here(self, job: MaskJob) -> list[Mask]:
        with nullcontext() if job.is_ready() else self._turns:
            return job.run(self._context.decoders.decode)

    def _networks(self) -> Networks:
        profile = self._context.profile()
        return Networks(
            profile.network("segmenting"), profile.network("text"), self._context.runtime, self._tokens
        )

    def _source(self, view: View, number: int) -> ImageSource:
        with self._context.catalogue.reading() as db:
            record, original = images.records(db, [number])[number], images.original(db, number)
        thumbnail = view.image_rows.thumbnail(view.row(number))
        return ImageSource(record.pixel_hash, (record.width, record.height), original, thumbnail)

    def _open(self, source: ImageSource) -> ImageViewer:
        return ImageViewer(source, self._networks(), self._context.decoders.decode)


def _wanted(view: View, fit: Fit, rows: Ints) -> Brief | Mask:
    index = view.ready_index
    if fit.visibility.visible and isinstance(fit.focuser, RefinedFocuser) and index.segmenting:
        return fit.focuser.briefs(index, rows)[0]
    scores, labels = fit.focuser(index, rows), view.image_rows.segmentation(int(rows[0])).labels
    won = scores.leaves[0] & fit.visibility.visible
    return connected_objects(won[labels], float(scores.confidence[0]))
