"""Any sequence of file operations leaves the library as a simple model says."""

import os
import shutil
from functools import cache
from io import BytesIO
from itertools import count
from pathlib import Path
from tempfile import mkdtemp

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    precondition,
    rule,
    run_state_machine_as_test,
)

from painted import paint
from picsom import Example, Library, QueryOptions
from picsom.library import Plan

RUNS = int(os.environ.get("TEST_FILE_OPERATION_RUNS", "12"))
PATHS = st.sampled_from(
    [(disk, name) for disk in ("one", "two") for name in ("a.png", "b.png", "x/a.png", "x/y/c.png")]
)
DISKS = st.sampled_from(["one", "two"])
PICK = st.integers(0, 7)


@cache
def content(picture):
    paint(seed=picture).save(out := BytesIO(), "PNG")
    return out.getvalue()


class FileOperations(RuleBasedStateMachine):
    """A picture is a number. The model knows where each lies, where it was last seen, and its keywords."""

    def __init__(self, top):
        super().__init__()
        self.top = Path(mkdtemp(dir=top))
        self.library = Library(self.top / "library", workers=0)
        self.files, self.seen, self.keywords, self.lineage = {}, {}, {}, {}
        self.unmounted, self.changed = set(), set()
        self.pictures, self.clock = count(), count(1)

    def teardown(self):
        try:
            self.rescan(noticed=False)
        finally:
            self.library.close()

    def place(self, path):
        return self.top.joinpath(*path)

    def pick(self, number):
        reachable = sorted(path for path in self.files if path[0] not in self.unmounted)
        return reachable[number % len(reachable)] if reachable else None

    def write(self, path, picture):
        if path[0] not in self.unmounted:
            self.place(path).parent.mkdir(parents=True, exist_ok=True)
            self.place(path).write_bytes(content(picture))
            os.utime(self.place(path), (0, next(self.clock)))
            self.files[path] = picture
            self.changed.add(self.place(path))

    @initialize()
    def begin(self):
        for disk in ("one", "two"):
            self.write((disk, "a.png"), next(self.pictures))
            self.library.index(self.top / disk, profile="minimal")
        self.rescan(noticed=False)
        self.name(0, "cat", True)

    @rule(path=PATHS)
    def add(self, path):
        self.write(path, next(self.pictures))

    @rule(number=PICK)
    def edit(self, number):
        if path := self.pick(number):
            self.write(path, next(self.pictures))

    @rule(number=PICK, target_path=PATHS, move=st.booleans())
    def copy_or_move(self, number, target_path, move):
        # A picture that is not indexed yet, and lies at two paths, could be an edit of either.
        source = self.pick(number)
        if source and source != target_path and target_path[0] not in self.unmounted:
            if not move and self.files[source] not in self.lineage:
                self.rescan(noticed=True)
            self.write(target_path, self.files[source])
            if move:
                self.remove(source)

    @rule(number=PICK)
    def delete(self, number):
        if path := self.pick(number):
            self.remove(path)

    def remove(self, path):
        self.place(path).unlink()
        del self.files[path]
        self.changed.add(self.place(path))

    @rule(disk=DISKS)
    def delete_directory(self, disk):
        if (directory := self.top / disk / "x").exists():
            shutil.rmtree(directory)
            self.files = {
                path: n for path, n in self.files.items() if directory not in self.place(path).parents
            }
            self.changed.add(directory)

    @rule(disk=DISKS, leave_mount_point=st.booleans())
    def unmount_or_mount(self, disk, leave_mount_point):
        here, away = self.top / disk, self.top / f"{disk}-away"
        if disk in self.unmounted:
            away.replace(here)
        else:
            here.rename(away)
            if leave_mount_point:
                here.mkdir()
        self.unmounted ^= {disk}
        self.changed.add(here)

    @precondition(lambda self: self.seen)
    @rule(number=PICK, keyword=st.sampled_from(["cat", "dog"]), on=st.booleans())
    def name(self, number, keyword, on):
        path = sorted(self.seen)[number % len(self.seen)]
        image = self.images()[path].id
        self.library.keywords.add(keyword, [image] if on else [])
        self.library.keywords.remove(keyword, [] if on else [image])
        self.keywords[self.seen[path]][keyword] = on

    @rule(noticed=st.booleans())
    def rescan(self, noticed):
        """Either through everything, or only where the system would have told of a change."""
        self.library._indexing.run(Plan(changed=frozenset(self.changed) if noticed else None))
        self.changed = set()
        online = {disk for disk, _ in self.files} - self.unmounted
        found = {path: picture for path, picture in self.files.items() if path[0] in online}
        inherited = {}
        for path, picture in found.items():
            before = self.seen.get(path)
            lineage = self.lineage.setdefault(picture, self.lineage.get(before, picture))
            if before not in (None, picture) and self.lineage[before] == lineage:
                inherited[picture] = self.keywords.get(picture, {}) | self.keywords[before]
            self.keywords.setdefault(picture, {})
        self.keywords |= inherited
        self.seen = {path: picture for path, picture in self.seen.items() if path[0] not in online} | found
        self.compare(online)

    def images(self):
        disks = {folder.id: Path(folder.root).name for folder in self.library.folders.listing()}
        return {
            (disks[folder], path): image
            for image in self.library.images.listing().items
            for folder, path in zip(image.folders, image.paths, strict=True)
        }

    def compare(self, online):
        images, status = self.images(), self.library.status()
        assert {path: image.keywords for path, image in images.items()} == {
            path: sorted(word for word, on in self.keywords[picture].items() if on)
            for path, picture in self.seen.items()
        }
        ids = {(self.seen[path], image.id) for path, image in images.items()}
        assert len(ids) == len(set(self.seen.values())) == status.images
        assert {Path(root).name for root in status.offline} == {"one", "two"} - online
        example, *others = sorted({image.id for image in images.values()})
        results = self.library.queries.search([Example(example)], QueryOptions(method="picsom")).results
        assert sorted(result.image for result in results) == others


def test_the_library_follows_the_model(tmp_path):
    chosen = settings(
        derandomize=True,
        deadline=None,
        max_examples=RUNS,
        stateful_step_count=25,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(lambda: FileOperations(tmp_path), settings=chosen)
