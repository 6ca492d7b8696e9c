"""How fast is indexing? Each part prints PicSOM beside its peer.

    python benchmarks/indexing.py small FOLDER     whole indexing, against torch loops that only embed
    python benchmarks/indexing.py large FOLDER     the same, on 12-megapixel JPEGs made from the folder's
    python benchmarks/indexing.py stages FOLDER    what one picture costs at each stage
    python benchmarks/indexing.py engines FOLDER   each engine's time, and its cosine to float32
    python benchmarks/indexing.py workers FOLDER   two workers against one, locally and through Dask (Linux)
    python benchmarks/indexing.py rescan FOLDER    an unchanged folder, against a bare walk

`small` and `large` time the first pass (`quick`) against a DINOv2 loop, and both (`standard`) against a
SigLIP 2 loop. They need torch and transformers.
"""

import argparse
import hashlib
import io
import multiprocessing
import os
import random
import shutil
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import loky
import numpy as np
from PIL import Image
from threadpoolctl import threadpool_limits

from picsom import Library, models
from picsom.descriptors import Scene
from picsom.files.decoding import decode
from picsom.files.metadata import read_metadata
from picsom.files.scanning import Found, scan
from picsom.indexing.describing import shrunk, thumbnail
from picsom.indexing.profiles import PROFILES, Profile
from picsom.models.engines import choose_engine
from picsom.segmentation import segment

TORCH_BATCH = 8
TORCH_CLASSES = {
    "dinov2": ("BitImageProcessorPil", "Dinov2Model"),
    "siglip": ("SiglipImageProcessorPil", "SiglipVisionModel"),
}
CAMERA_SIZE = (4000, 3000)


def sample(source: Path, count: int, folder: Path) -> Path:
    """Copy a seeded sample of a folder's pictures."""
    paths = sorted(entry.path for entry in scan(source) if isinstance(entry, Found))
    folder.mkdir()
    for number, path in enumerate(random.Random(0).sample(paths, min(count, len(paths)))):
        shutil.copy(source / path, folder / f"{number}{Path(path).suffix}")
    return folder


def camera_jpegs(source: Path, count: int, folder: Path) -> Path:
    """Enlarge six pictures, with a sensor's grain so that they cost as much to decode as a camera's.

    Copies differ by a few bytes after the picture's end, so that each is read and described.
    """
    grain = np.random.default_rng(0).normal(0, 5, (*CAMERA_SIZE[::-1], 1)).astype(np.int16)
    jpegs = []
    for path in sample(source, 6, folder.with_suffix(".originals")).iterdir():
        enlarged = np.asarray(Image.open(path).convert("RGB").resize(CAMERA_SIZE))
        jpegs.append(io.BytesIO())
        Image.fromarray((enlarged + grain).clip(0, 255).astype(np.uint8)).save(jpegs[-1], "JPEG", quality=92)
    folder.mkdir()
    for number in range(count):
        (folder / f"{number}.jpg").write_bytes(jpegs[number % len(jpegs)].getvalue() + b"%d" % number)
    return folder


def files_of(folder: Path) -> list[Path]:
    return sorted(folder.iterdir())


def describe_files(folder: Path) -> str:
    sizes = [path.stat().st_size for path in files_of(folder)]
    return f"{len(sizes)} files of {np.mean(sizes) / 1000:,.0f} kB on average"


def seconds_of(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def indexing_rate(folder: Path, profile: str = "quick", **settings: Any) -> float:
    """Pictures a second, from an empty library to trained maps, starting the workers included."""
    with tempfile.TemporaryDirectory() as directory, Library(directory, device="cpu", **settings) as library:
        seconds = seconds_of(lambda: library.index(folder, profile=profile))
        assert library.status().ready
        assert not library.status().words_error
        return library.status().images / seconds


def compile_kernels(source: Path, scratch: Path) -> None:
    """They are compiled on first use, and cached."""
    indexing_rate(sample(source, 16, scratch / "warm-up"), "standard")


def torch_loop(model: models.Model, paths: list[Path], start: Any) -> float:
    """Seconds that the usual loop takes on one core, once its model is loaded."""
    import torch
    import transformers

    transformers.logging.disable_progress_bar()
    torch.set_num_threads(1)
    processor, network = (
        getattr(transformers, kind).from_pretrained(model.source.repository, revision=model.source.revision)
        for kind in TORCH_CLASSES[model.name]
    )

    @torch.inference_mode()
    def embed(paths: list[Path]) -> None:
        for first in range(0, len(paths), TORCH_BATCH):
            images = [Image.open(path).convert("RGB") for path in paths[first : first + TORCH_BATCH]]
            network(**processor(images, return_tensors="pt"))

    embed(paths[:1])
    start.wait()
    return seconds_of(lambda: embed(paths))


def torch_rate(model: models.Model, paths: list[Path], cores: int) -> float:
    """One loop on each core, so that decoding never leaves a core idle."""
    spawn = multiprocessing.get_context("spawn")
    with spawn.Manager() as manager, spawn.Pool(cores) as pool:
        start = manager.Barrier(cores)
        seconds = pool.starmap(
            torch_loop, [(model, paths[core::cores], start) for core in range(cores)], chunksize=1
        )
    return len(paths) / float(np.mean(seconds))


def against_torch(folder: Path) -> None:
    cores = loky.cpu_count()
    print(f"{describe_files(folder)}, {cores} cores, engine {choose_engine(models.Runtime())}; a second:")
    for profile, model in (("quick", models.DINOV2), ("standard", models.SIGLIP)):
        ours = indexing_rate(folder, profile, workers=cores)
        # The loop has no fixed costs to spread, so a share of the files gives its rate.
        peer = torch_rate(model, files_of(folder)[: 4 * TORCH_BATCH * cores], cores)
        print(
            f"{profile:9} {ours:5.1f}   {model.title:9} in torch {peer:5.1f}   ratio {ours / peer:.2f}×",
            flush=True,
        )


def small(source: Path, count: int, scratch: Path) -> None:
    compile_kernels(source, scratch)
    against_torch(sample(source, count, scratch / "small"))


def large(source: Path, count: int, scratch: Path) -> None:
    compile_kernels(source, scratch)
    against_torch(camera_jpegs(source, count, scratch / "large"))


def stage_costs(paths: list[Path], profile: Profile) -> dict[str, float]:
    """A worker's steps, in CPU milliseconds a picture."""
    costs: Counter[str] = Counter()

    @contextmanager
    def stage(name: str) -> Iterator[None]:
        began = time.thread_time()
        yield
        costs[name] += 1000 * (time.thread_time() - began) / len(paths)

    for path in paths:
        with stage("hash"), path.open("rb") as file:
            hashlib.file_digest(file, "sha256")
        with stage("metadata"):
            read_metadata(path)
        with stage("decode"):
            image = decode(path, profile.decoded_side).image
        embeddings = {}
        for model in profile.networks:
            with stage(model.title):
                embeddings[model.name] = models.load(model, models.Runtime()).embed(
                    np.asarray(image), profile.patches
                )
        with stage("segment"):
            rgb = np.array(shrunk(image, profile.segmented_side))
            tokens = embeddings[cutting.name].tokens if (cutting := profile.network("segmenting")) else None
            scene = Scene(rgb, segment(rgb, profile.segmenter, tokens), embeddings)
        with stage("descriptors"):
            for pair in profile.pairs.values():
                pair.descriptor.describe(scene)
        with stage("thumbnail"):
            thumbnail(image)
    return {**costs, "sum": costs.total()}


def stages(source: Path, count: int, scratch: Path) -> None:
    folders = sample(source, count, scratch / "small"), camera_jpegs(source, count // 4, scratch / "large")
    for folder in folders:
        print(f"{describe_files(folder)}; CPU milliseconds a picture")
        for name in ("quick", "standard", "classic", "detailed"):
            stage_costs(files_of(folder)[:1], PROFILES[name])
            costs = stage_costs(files_of(folder), PROFILES[name])
            print(f"  {name:9}", ", ".join(f"{stage} {cost:.1f}" for stage, cost in costs.items()))


def cosine(first: Any, second: Any) -> float:
    lengths = np.linalg.norm(first, axis=-1) * np.linalg.norm(second, axis=-1)
    return float(np.mean((first * second).sum(axis=-1) / lengths))


def engines(source: Path, count: int, scratch: Path) -> None:
    pictures = [
        np.asarray(decode(path, 400).image) for path in files_of(sample(source, count, scratch / "small"))
    ]
    print(f"{len(pictures)} pictures; CPU milliseconds each, and the mean cosine to float32")
    for model in PROFILES["standard"].networks:
        exact = None
        for engine in dict.fromkeys(["float32", "int8", choose_engine(models.Runtime())]):
            loaded = models.Network(model, models.Runtime(engine=engine))
            loaded.embed(pictures[0])
            began = time.thread_time()
            embeddings = loaded.embed_many(pictures, PROFILES["standard"].patches)
            cost = 1000 * (time.thread_time() - began) / len(pictures)
            exact = exact or embeddings
            image, tokens = np.mean(
                [list(map(cosine, ours[:2], true[:2])) for ours, true in zip(embeddings, exact, strict=True)],
                axis=0,
            )
            print(f"{model.title:9} {engine:8} {cost:6.1f} ms   image {image:.4f}   tokens {tokens:.4f}")


def dask_rate(folder: Path, cores: int) -> float:
    from distributed import LocalCluster

    with LocalCluster(
        n_workers=cores, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        return indexing_rate(folder, scheduler=cluster.scheduler_address)


def workers(source: Path, count: int, scratch: Path) -> None:
    """With one worker, every process is pinned to one core; with two, to two."""
    compile_kernels(source, scratch)
    folder, available = sample(source, count, scratch / "small"), sorted(os.sched_getaffinity(0))
    print(f"{describe_files(folder)}; pictures a second")
    for name, rate in (
        ("local", lambda folder, cores: indexing_rate(folder, workers=cores)),
        ("Dask", dask_rate),
    ):
        rates = []
        for cores in (1, 2):
            os.sched_setaffinity(0, available[:cores])
            rates.append(rate(folder, cores))
        print(f"{name:6} one worker {rates[0]:5.1f}   two {rates[1]:5.1f}   ratio {rates[1] / rates[0]:.2f}×")


def bare_walk(folder: str | Path) -> None:
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_dir():
                bare_walk(entry.path)
            else:
                entry.stat()


def rescan(source: Path, count: int, scratch: Path) -> None:
    """The files are copies of 100 thumbnails, so that the first run has little to describe."""
    folder = sample(source, 100, scratch / "many")
    jpegs = []
    for path in files_of(folder):
        jpegs.append(thumbnail(decode(path, 32).image))
        path.with_suffix(".small.jpg").write_bytes(jpegs[-1])
        path.unlink()
    with Library(scratch / "library") as library:
        library.index(folder, profile="minimal")
        for number in range(len(jpegs), count):
            path = folder / f"album {number // 500}" / f"IMG_{number:06}.jpg"
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(jpegs[number % len(jpegs)])
        library.index(folder)
        assert library.index(folder).read == 0
        ours = min(seconds_of(lambda: library.index(folder)) for _ in range(3))
    peer = min(seconds_of(lambda: bare_walk(folder)) for _ in range(3))
    print(f"{count:,} unchanged files")
    print(f"rescan {ours:.2f} s   scandir and stat {peer:.2f} s   ratio {ours / peer:.2f}×")


PARTS = {
    "small": (small, 1500),
    "large": (large, 1500),
    "stages": (stages, 48),
    "engines": (engines, 24),
    "workers": (workers, 400),
    "rescan": (rescan, 100_000),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=PARTS)
    parser.add_argument("folder", type=Path, help="pictures to draw from")
    parser.add_argument("--count", type=int, help="how many files; each part has its own default")
    arguments = parser.parse_args()
    part, count = PARTS[arguments.part]
    with tempfile.TemporaryDirectory() as scratch, threadpool_limits(1):
        part(arguments.folder, arguments.count or count, Path(scratch))


if __name__ == "__main__":
    main()
