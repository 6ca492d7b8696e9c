"""Kill a working library at random moments, and compare it with one that was left in peace.

Run as `python kill_trials.py DIRECTORY KILLS`. Each trial is forked from this process, which has
compiled everything already. A timer on CPU time ends it without warning, as SIGKILL would, so
the moments are spread over the work however busy the machine is.
"""

import json
import os
import random
import shutil
import signal
import sys
import time
import traceback
from collections import Counter
from pathlib import Path

from painted import GROUNDS, THINGS, paint
from painted_files import xmp
from painted_textures import texture
from picsom import Example, Library, Mark
from picsom.indexing import progress, training

progress.STEP_IMAGES, training.FIRST_MAPS_AT = 3, 4


def paint_start(top):
    """The photos, and in `later` what is then moved in among them: new pictures, edits and a sidecar."""
    scenes = [(thing, ground) for thing in THINGS for ground in GROUNDS] * 2
    for folder, seeds in (("photos", range(12)), ("later", range(12, 18))):
        (top / folder).mkdir(parents=True)
        for seed in seeds:
            paint(*scenes[seed], seed).save(top / folder / f"{seed}.png")
            (top / folder / f"{seed}.xmp").write_bytes(xmp(dc_subject=scenes[seed]))
    for name, seed in (("0.png", 0), ("5.png", 5), ("6.png", 6), ("copy.png", 6)):
        texture(seed).save(top / "photos" / name)
    texture(0).rotate(90, expand=True).save(top / "later" / "0.png")
    texture(0).rotate(90, expand=True).save(top / "later" / "also 0.png", compress_level=1)
    texture(6).crop((20, 0, 160, 100)).save(top / "later" / "6.png")
    texture(9).save(top / "later" / "5.png")
    (top / "later" / "1.xmp").write_bytes(xmp(dc_subject=["red", "edited"]))
    (top / "sheet.csv").write_text("path,keyword\n0.png,listed\n2.png,listed")


class Trial:
    """Each step is written to a journal once the library has acknowledged it, and never done again."""

    def __init__(self, top):
        self.top, self.journal = top, top / "journal"
        self.journal.touch()

    def entries(self):
        return [json.loads(line) for line in self.journal.read_text().splitlines()]

    def note(self, *entry):
        with self.journal.open("a") as file:
            file.write(json.dumps(entry) + "\n")

    def step(self, name, stage, action):
        done = {entry[1]: entry[2] for entry in self.entries() if entry[0] == "done"}
        if name not in done:
            self.note("stage", stage)
            self.note("done", name, result := action())
            return result
        return done[name]

    def index(self, library, **options):
        def report(progress):
            self.note("stage", progress.stage)

        library.index(self.top / "photos", profile="minimal", report=report, **options)

    def change_files(self):
        for path in (self.top / "later").iterdir():
            path.replace(self.top / "photos" / path.name)
        if (self.top / "photos" / "2.png").exists():
            (self.top / "photos" / "2.png").rename(self.top / "photos" / "moved.png")
        (self.top / "photos" / "11.png").unlink(missing_ok=True)

    def mark(self, library, query, number):
        image = library.images.at(f"{number}.png").id

        def add():
            return library.keywords.add("mine", [image]).id

        def remove():
            return library.keywords.remove(list(GROUNDS)[number % 3], [image]).id

        def next_round():
            return [query, image, library.queries.next_round(query, [Mark(image, True)]).number]

        for action in (add, remove, next_round):
            self.step(f"{action.__name__} {number}", "Marking", action)

    def work(self):
        self.note("stage", "Opening")
        with Library(self.top / "library", workers=0) as library:
            self.step("first", "Indexing", lambda: self.index(library, keywords=self.top / "sheet.csv"))
            example = Example(library.images.at("3.png").id)
            query = self.step("query", "Marking", lambda: library.queries.start([example]).query)
            for number in (0, 4, 5, 6):
                self.mark(library, query, number)
            self.step("change", "Changing files", self.change_files)
            self.step("second", "Indexing", lambda: self.index(library))

    def work_until_killed(self, seconds):
        """Whether the timer ran out before the work did."""
        if not (child := os.fork()):
            try:
                signal.setitimer(signal.ITIMER_PROF, seconds)
                self.work()
                os._exit(0)
            except BaseException:
                traceback.print_exc()
                os._exit(1)
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert code in (0, -signal.SIGPROF)
        return code != 0

    def check_acknowledged(self):
        with Library(self.top / "library", workers=0) as library:
            assert library.status().error is None
            for _, name, result in (entry for entry in self.entries() if entry[0] == "done"):
                if name.startswith("next_round"):
                    query = library.queries.get(result[0])
                    assert result[1] in query.found
                    assert result[2] <= query.current.number

    def outcome(self):
        with Library(self.top / "library", workers=0) as library:
            pictures = library.images.listing().items
            assert library.status().images == len(pictures) == 18
            held = [
                (image, library.images.details(image.id), library.images.label_map(image.id))
                for image in pictures
            ]
            assert {"listed", "mine"} <= set(library.images.at("also 0.png").keywords)
            assert "mine" not in library.images.at("5.png").keywords
            report = library.check()
            assert (report.repaired, report.read, report.problems) == ([], 0, [])
            return held


def main(top, kills):
    paint_start(top / "start")

    def fresh():
        shutil.rmtree(top / "trial", ignore_errors=True)
        return Trial(shutil.copytree(top / "start", top / "trial"))

    fresh().work()
    peaceful, began = fresh(), time.process_time()
    peaceful.work()
    seconds, expected = time.process_time() - began, peaceful.outcome()

    moments, stages = random.Random(0), Counter()
    while stages.total() < kills:
        trial = fresh()
        while stages.total() < kills and trial.work_until_killed(moments.uniform(0.001, seconds)):
            stages[
                next((entry[1] for entry in reversed(trial.entries()) if entry[0] == "stage"), "Opening")
            ] += 1
            trial.check_acknowledged()
        trial.work()
        trial.check_acknowledged()
        assert trial.outcome() == expected
    print(json.dumps(stages))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
