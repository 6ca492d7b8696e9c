"""The stated limits. Input past one is refused with a `LimitError`; docs/security.md lists them."""

MEGABYTE = 1024 * 1024

MAX_PIXELS = 1_000_000_000
"""Of a baseline JPEG, which is scaled down while it is decoded."""
MAX_DECODED_PIXELS = 300_000_000
"""Held in memory at once: this bounds every other kind of image."""
MAX_UPLOAD_BYTES = 100 * MEGABYTE
MAX_UPLOAD_PIXELS = 120_000_000
MAX_REQUEST_BYTES = 4 * MEGABYTE
"""Of a request's body, unless it is an upload."""
MAX_METADATA_BYTES = 8 * MEGABYTE
"""Of one XMP packet or sidecar."""
MAX_KEYWORD_FILE_BYTES = 512 * MEGABYTE
MAX_PATH_LENGTH = 4096
"""Of a path in a keyword file."""
MAX_KEYWORD_LENGTH = 200
MAX_KEYWORD_DEPTH = 20
MAX_KEYWORDS_PER_FILE = 1000
MAX_LIST_ITEMS = 1000
"""Of one page of a list."""
MAX_PAGE_SIZE = 500
"""Results in one round."""
MAX_MARKS = 10_000
"""In one request."""
MAX_EXAMPLES = 100
MAX_TEXT_LENGTH = 4096
"""Of any text in a request."""
MAX_FILTER_KEYWORDS = 50
MAX_PHRASES = 16
"""Of one query, wanted or unwanted."""
MAX_NODES = 256
"""Segments named in one request."""
MAX_STROKE_POINTS = 2000
MAX_FAILED_LOGINS = 5
"""From one address, before it must wait a minute."""
