"""Small pictures and metadata, as cameras and editors would write them."""

import os
import re
import shutil
import struct
import subprocess
import zlib
from io import BytesIO
from xml.sax.saxutils import escape

import numpy as np
import pytest
from PIL import Image


def paint(seed=0, size=(48, 32)):
    """Blocks of colour that differ with the seed, and that no turn or flip leaves the same."""
    blocks = np.random.default_rng(seed).integers(0, 256, (2, 3, 3), np.uint8)
    return Image.fromarray(blocks).resize(size, Image.Resampling.NEAREST)


def encode(image, kind, **options):
    image.save(stream := BytesIO(), kind, **options)
    return stream.getvalue()


def claiming(kind, width, height, **options):
    """A small JPEG or PNG whose header claims this size."""
    paint().save(out := BytesIO(), kind, **options)
    data = bytearray(out.getvalue())
    if kind == "PNG":
        data[16:24] = struct.pack(">II", width, height)
        data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    else:
        struct.pack_into(">HH", data, re.search(b"\xff[\xc0\xc2]", data).start() + 5, height, width)
    return bytes(data)


def difference(one, other):
    """The mean difference between two pictures of one size, in levels of 255."""
    assert one.size == other.size
    return np.abs(np.asarray(one.convert("RGB"), float) - np.asarray(other.convert("RGB"), float)).mean()


def exif(tag, value):
    block = Image.Exif()
    block[tag] = value
    return block


def xmp(attributes="", **lists):
    """A packet: `dc_subject=["a"]` becomes a dc:subject bag."""
    body = ""
    for key, words in lists.items():
        name, items = key.replace("_", ":"), "".join(f"<rdf:li>{escape(word)}</rdf:li>" for word in words)
        body += f"<{name}><rdf:Bag>{items}</rdf:Bag></{name}>"
    return f"""<?xpacket begin="" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:dc="http://purl.org/dc/elements/1.1/"
 xmlns:lr="http://ns.adobe.com/lightroom/1.0/" xmlns:digiKam="http://www.digikam.org/ns/1.0/"
 xmlns:xmp="http://ns.adobe.com/xap/1.0/" {attributes}>{body}</rdf:Description>
</rdf:RDF></x:xmpmeta><?xpacket end="w"?>""".encode()


def program(name):
    """Its path. The test is skipped where it is missing, except in CI."""
    if not (path := shutil.which(name) or shutil.which(name, path="/usr/sbin")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
    return path


def exiftool(*arguments):
    return subprocess.check_output(
        [program("exiftool"), *arguments], encoding="utf-8", stderr=subprocess.PIPE
    )
