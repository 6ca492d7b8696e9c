"""Fit the probe that tells from a keyword's name what kind of thing it names, and write it into the package.

python benchmarks/fitting/keyword_names.py
"""

import json
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict

from picsom.indexing.describing import embed_texts
from picsom.models import Runtime
from picsom.relevance.focusing.names import PROBE, Kinds, as_phrase
from picsom.relevance.focusing.screening import SURELY_CONTEXT


def main() -> None:
    listed = json.loads(Path(__file__).with_suffix(".json").read_text())
    names = [name for kind in Kinds._fields for name in listed[kind]]
    kinds = np.repeat(np.arange(len(Kinds._fields)), [len(listed[kind]) for kind in Kinds._fields])
    vectors = embed_texts([as_phrase(name) for name in names], Runtime(None, 1, "cpu"))
    model = LogisticRegression(C=60, max_iter=1000)
    # The lists are in order of subject, so each fold leaves whole subjects out.
    held_out = cross_val_predict(model, vectors, kinds, cv=10, method="predict_proba")
    for number, kind in enumerate(Kinds._fields):
        own = held_out[kinds == number]
        right, hidden = np.mean(own.argmax(1) == number), np.mean(own[:, 0] > SURELY_CONTEXT)
        print(f"{kind:10} {len(own):4} names   right {right:.2f}   taken for context {hidden:.2f}")
    model.fit(vectors, kinds)
    np.save(PROBE, np.vstack([model.coef_.T, model.intercept_]).astype(np.float16))


if __name__ == "__main__":
    main()
