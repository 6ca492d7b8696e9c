"""After any mix of file operations between two scans, each file is the picture that the rules say."""

import os
import random
import shutil
from functools import cache
from io import BytesIO
from itertools import count
from pathlib import Path

import pytest
from PIL import Image, PngImagePlugin

from painted_textures import texture
from picsom import Example, Library, QueryOptions
from picsom.library import Plan

RUNS = int(os.environ.get("TEST_FILE_OPERATION_RUNS", "3"))
SCANS = 10
DISKS = ("one", "two")
PATHS = [(disk, name) for disk in DISKS for name in ("a.png", "b.png", "x/a.png", "x/y/c.png")]
RETOUCHINGS = 6


@cache
def pixels_of(scene, retouching):
    """Each retouching of a scene has a size of its own."""
    image = (
        texture(scene)
        .crop((retouching, 0, 160 - retouching, 120))
        .point(lambda level: level + 3 * retouching)
    )
    return image.rotate(90 * retouching, expand=True)


class Archive:
    """A file holds pixels: a scene and a retouching of it. The rules are checked at each scan."""

    def __init__(self, top, library, seed):
        self.top, self.library, self.random = top, library, random.Random(seed)
        self.files, self.unmounted, self.changed = {}, set(), set()
        self.scenes, self.clock = count(), count(1)
        self.pixels, self.ever, self.keywords, self.last_at = {}, set(), {}, {}
        for disk in DISKS:
            self.write((disk, "a.png"), (next(self.scenes), 0))
            library.index(top / disk, profile="minimal")

    def place(self, path):
        return self.top.joinpath(*path)

    def write(self, path, pixels):
        """With new bytes each time, as after a tag editor."""
        (tags := PngImagePlugin.PngInfo()).add_text("Comment", str(time := next(self.clock)))
        pixels_of(*pixels).save(out := BytesIO(), "PNG", pnginfo=tags, compress_level=1)
        self.put(path, pixels, out.getvalue(), time)

    def put(self, path, pixels, content, time):
        self.place(path).parent.mkdir(parents=True, exist_ok=True)
        self.place(path).write_bytes(content)
        os.utime(self.place(path), (0, time))
        self.files[path] = pixels
        self.changed.add(self.place(path))

    def add(self, _, target):
        self.write(target, (next(self.scenes), 0))

    def reuse_name(self, source, _):
        self.write(source, (next(self.scenes), 0))

    def retag(self, source, _):
        self.write(source, self.files[source])

    def retouch(self, source, _):
        self.write(source, (self.files[source][0], self.random.randrange(RETOUCHINGS)))

    def copy(self, source, target):
        self.put(target, self.files[source], self.place(source).read_bytes(), next(self.clock))

    def move(self, source, target):
        if source != target:
            self.copy(source, target)
            self.delete(source, target)

    def delete(self, source, _):
        self.place(source).unlink()
        del self.files[source]
        self.changed.add(self.place(source))

    def delete_directory(self, source, _):
        if (directory := self.top / source[0] / "x").exists():
            shutil.rmtree(directory)
            self.files = {
                path: held for path, held in self.files.items() if directory not in self.place(path).parents
            }
            self.changed.add(directory)

    def unmount_or_mount(self, *_):
        disk = next(iter(self.unmounted), self.random.choice(DISKS))
        here, away = self.top / disk, self.top / f"{disk}-away"
        if disk in self.unmounted:
            away.replace(here)
        else:
            here.rename(away)
            if self.random.random() < 0.5:
                here.mkdir()
        self.unmounted ^= {disk}
        self.changed.add(here)

    def operate(self):
        operations = [self.add, self.reuse_name, self.delete, self.delete_directory, self.unmount_or_mount]
        operations += 3 * [self.retag, self.retouch, self.retouch, self.copy, self.move]
        reachable = [path for path in PATHS if path[0] not in self.unmounted]
        sources, target = [path for path in reachable if path in self.files], self.random.choice(reachable)
        if sources:
            self.random.choice(operations)(self.random.choice(sources), target)
        else:
            self.add(None, target)

    def tag_something(self):
        images = sorted({image.id for image in self.images().values()})
        for image in self.random.sample(images, min(2, len(images))):
            self.library.keywords.add(keyword := f"k{next(self.clock):03}", [image])
            self.keywords[image] = [*self.keywords[image], keyword]

    def images(self):
        disks = {folder.id: Path(folder.root).name for folder in self.library.folders.listing()}
        return {
            (disks[folder], path): image
            for image in self.library.images.listing().items
            for folder, path in zip(image.folders, image.paths, strict=True)
        }

    def rescan(self):
        """Either through everything, or only where the system would have told of a change."""
        noticed = self.pixels and self.random.random() < 0.5
        self.library._indexing.run(Plan(changed=frozenset(self.changed) if noticed else None))
        self.changed = set()
        online = {disk for disk, _ in self.files} - self.unmounted
        files = {path: pixels for path, pixels in self.files.items() if path[0] in online}
        images = {path: image for path, image in self.images().items() if path[0] in online}
        assert images.keys() == files.keys()
        assert {Path(root).name for root in self.library.status().offline} == set(DISKS) - online
        pairs = {(files[path], image.id) for path, image in images.items()}
        assert len(pairs) == len(dict(pairs)) == len({image for _, image in pairs})
        for pixels, image in pairs:
            self.check(self.library.images.get(image), pixels, files, images)
        for path, image in images.items():
            self.pixels[image.id], self.keywords[image.id], self.last_at[path] = (
                files[path],
                image.keywords,
                image.id,
            )
            self.ever.add((image.id, files[path]))
        self.check_search()

    def check(self, image, pixels, files, images):
        thumbnail = Image.open(BytesIO(self.library.images.thumbnail(image.id)))
        assert (image.width, image.height) == thumbnail.size == pixels_of(*pixels).size
        if same := [known for known, held in self.pixels.items() if held == pixels]:
            assert ([image.id], image.keywords) == (same, self.keywords[same[0]])
            return
        before = {self.had(path, files) for path, held in files.items() if held == pixels} - {None}
        origins = {known for known in before if self.pixels[known][0] == pixels[0]}
        origins |= {known for known, held in self.ever if held == pixels}
        if image.id in self.pixels:
            assert image.id in origins
            assert image.keywords == self.keywords[image.id]
            assert self.pixels[image.id] not in files.values()
        elif origins:
            living = origins & {each.id for each in images.values()}
            assert image.keywords in [self.keywords[origin] for origin in living]
        else:
            assert image.keywords == []

    def had(self, path, files):
        """A path that is new may have come from a folder that is gone."""
        gone = set(DISKS) - {disk for disk, _ in files}
        return self.last_at.get(path) or next((self.last_at.get((disk, path[1])) for disk in gone), None)

    def check_search(self):
        example, *others = sorted({image.id for image in self.images().values()})
        assert self.library.status().images == 1 + len(others)
        results = self.library.queries.search([Example(example)], QueryOptions(method="picsom")).results
        assert sorted(result.image for result in results) == others


@pytest.mark.parametrize("seed", range(RUNS))
def test_each_file_is_the_picture_that_the_rules_say(tmp_path, seed):
    with Library(tmp_path / "library", workers=0) as library:
        archive = Archive(tmp_path, library, seed)
        for _ in range(SCANS):
            archive.rescan()
            archive.tag_something()
            for _ in range(archive.random.randint(1, 6)):
                archive.operate()
        archive.rescan()
