"""Make the general vocabulary from which a query's word is guessed.

    python benchmarks/fitting/vocabulary.py WORDNET_FOLDER

Needs WordNet 3.0's database (Debian's wordnet-base puts it in /usr/share/wordnet) and wordfreq.
The words are WordNet's nouns for things that can be seen, as far as they are in common use.
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from wordfreq import zipf_frequency

from picsom.indexing.describing import embed_texts
from picsom.indexing.profiles import TEXT
from picsom.models import Runtime
from picsom.relevance.reduction import Recipe, Reduction
from picsom.relevance.vocabulary import GENERAL

# The numbers of WordNet's lexicographer files.
VISIBLE = {5: "animal", 6: "artifact", 8: "body", 13: "food", 17: "object", 19: "phenomenon", 20: "plant"}
PERSON = 18
OFFENSIVE = {"07124340", "06718862", "06717170"}
"""The synsets that mark others as an obscenity, an ethnic slur or a disparagement."""
RECIPE = Recipe(dimensions=256, bits=4)
FIRST_SENSES = 2
LEAST_ZIPF = 2.2
"""About once in six million words."""
LEAST_USES_OF_A_PERSON = 20
"""In WordNet's tagged texts. The rarer names for people mostly judge them, and cannot be seen."""


class Synset(NamedTuple):
    file: int
    lemmas: list[str]
    offensive: bool


def records(file: Path) -> Iterator[list[str]]:
    return (line.split("|")[0].split() for line in file.read_text().splitlines() if not line.startswith(" "))


def visible_nouns(wordnet: Path) -> list[str]:
    synsets = {
        fields[0]: Synset(
            int(fields[1]), fields[4 : 4 + 2 * int(fields[3], 16) : 2], bool(OFFENSIVE & {*fields})
        )
        for fields in records(wordnet / "data.noun")
    }
    uses: Counter[tuple[str, int]] = Counter()
    for key, _, count in records(wordnet / "cntlist.rev"):
        lemma, sense = key.split("%")
        uses[lemma, int(sense.split(":")[1])] += int(count)

    def is_visible(lemma: str, synset: Synset) -> bool:
        # wordfreq knows single words only, so a compound must have been met in the tagged texts.
        least = LEAST_USES_OF_A_PERSON if synset.file == PERSON else int("_" in lemma)
        return synset.file in {*VISIBLE, PERSON} and uses[lemma, synset.file] >= least

    words = []
    for lemma, _, count, *rest in records(wordnet / "index.noun"):
        senses = [synsets[offset] for offset in rest[-int(count) :] if lemma in synsets[offset].lemmas]
        word = lemma.replace("_", " ")
        if (
            len(word) > 2
            and word.replace(" ", "").isalpha()
            and zipf_frequency(word, "en") >= LEAST_ZIPF
            and any(is_visible(lemma, synset) for synset in senses[:FIRST_SENSES])
            and not any(synset.offensive for synset in senses[:FIRST_SENSES])
        ):
            words.append(word)
    return words


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("wordnet", type=Path)
    wordnet = parser.parse_args().wordnet
    words = visible_nouns(wordnet)
    vectors = embed_texts(words, Runtime())
    reduction = Reduction.fit(vectors, RECIPE)
    codes = reduction.encode(reduction.apply(vectors))
    notice = [line for line in (wordnet / "index.noun").read_text().splitlines() if line.startswith(" ")]
    np.savez_compressed(
        GENERAL,
        network=TEXT.described_with,
        licence="\n".join(notice),
        words=words,
        codes=codes,
        mean=reduction.mean,
        basis=reduction.basis.astype(np.float16),
        steps=reduction.steps,
    )
    lost = np.var(vectors - reduction.restore(reduction.decode(codes))) / np.var(vectors - reduction.mean)
    print(
        f"{len(words):,} words in {GENERAL.stat().st_size:,} bytes, which keep {1 - lost:.0%} of the variance"
    )


if __name__ == "__main__":
    main()
