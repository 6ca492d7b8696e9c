"""What Google Takeout has written in a JSON file beside an image."""

import json
from datetime import datetime, timedelta
from pathlib import Path

from picsom.files.metadata.record import Record, position_at
from picsom.limits import MAX_METADATA_BYTES

_EPOCH = datetime(1970, 1, 1)


def takeout_record(path: Path) -> Record | None:
    """Other programs' JSON of the same name says nothing. The time is UTC, since the file names no zone."""
    with path.open("rb") as file:
        data = file.read(min(path.stat().st_size, MAX_METADATA_BYTES))
    if b"photoTakenTime" not in data:
        return None
    facts = json.loads(data)
    seconds, place = int(facts["photoTakenTime"].get("timestamp") or 0), facts.get("geoData") or {}
    return Record(
        names=[str(person["name"]) for person in facts.get("people", ())],
        created=_EPOCH + timedelta(seconds=seconds) if seconds else None,
        caption=str(facts.get("description") or ""),
        position=position_at(float(place.get("latitude") or 0), float(place.get("longitude") or 0)),
    )
