"""A pretrained model's files, from the Hugging Face hub or from a folder."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from picsom.models.runtime import ModelError

WEIGHTS, TOKENIZER = "model.safetensors", "tokenizer.json"
WITHOUT_DOWNLOAD = "The `classic` profile needs no download."


@dataclass(frozen=True)
class Source:
    repository: str
    revision: str
    digests: dict[str, str]
    """The SHA-256 of each file that is used, by its name."""

    @property
    def name(self) -> str:
        return self.repository.split("/")[1]

    def fetch(self, file: str, folder: Path | None) -> Path:
        """Find one file, and check that it is the pinned revision's: libraries record that revision."""
        path = self._download(file) if folder is None else folder / self.name / file
        try:
            with path.open("rb") as stream:
                digest = hashlib.file_digest(stream, "sha256").hexdigest()
        except OSError as error:
            raise ModelError(
                f"Cannot read {path}: {error.strerror}. Put it there with `hf download {self.repository} "
                f"--revision {self.revision} --local-dir {path.parent}`. {WITHOUT_DOWNLOAD}"
            ) from error
        if digest != self.digests[file]:
            raise ModelError(
                f"{path} is damaged, or is not from revision {self.revision} of {self.repository}. "
                f"Delete it and fetch it again. {WITHOUT_DOWNLOAD}"
            )
        return path

    def _download(self, file: str) -> Path:
        import huggingface_hub as hub

        if isinstance(
            cached := hub.try_to_load_from_cache(self.repository, file, revision=self.revision), str
        ):
            return Path(cached)
        try:
            # Offline, this fails at once, where the download would keep retrying.
            hub.get_hf_file_metadata(
                hub.hf_hub_url(self.repository, file, revision=self.revision), timeout=10
            )
            return Path(hub.hf_hub_download(self.repository, file, revision=self.revision))
        except Exception as error:  # The hub's errors, and its HTTP client's, share no other base.
            raise ModelError(
                f"Cannot download {self.repository} from Hugging Face ({error}). "
                f"Connect to the network, or name a folder that holds the models. {WITHOUT_DOWNLOAD}"
            ) from error


SOURCES = {
    "dinov2": Source(
        "facebook/dinov2-small",
        "ed25f3a31f01632728cabb09d1542f84ab7b0056",
        {WEIGHTS: "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"},
    ),
    "siglip": Source(
        "google/siglip-base-patch16-224",
        "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed",
        {
            WEIGHTS: "2c63cb7d1f2e95ba501893cbb8faeb4ea9a3af295498d35097126228659c2af8",
            TOKENIZER: "c6e405cb7c670d56636a9402c81023a55bc6c3c53d89cf02b92f5c5005bfe920",
        },
    ),
}
