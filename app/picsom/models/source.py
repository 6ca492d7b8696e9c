"""A pretrained model's files, from the Hugging Face hub or from a folder."""

import hashlib
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_cache_path

from picsom.models.runtime import ModelError, Watch

WEIGHTS = "model.safetensors"


@dataclass(frozen=True)
class Source:
    repository: str
    revision: str
    digests: dict[str, str]
    """The SHA-256 of each file that is used, by its name."""

    @property
    def name(self) -> str:
        return self.repository.split("/")[1]

    @property
    def pinned(self) -> str:
        return f"{self.repository}@{self.revision}"

    @property
    def cache_folder(self) -> Path:
        """For what is derived from the model. It may be missing, or not writable."""
        return user_cache_path("picsom", appauthor=False) / "models" / f"{self.name}-{self.revision[:8]}"

    def fetch(self, file: str, folder: Path | None, watch: Watch = lambda *_: None) -> Path:
        """Find one file, and check that it is the pinned revision's: libraries record that revision."""
        path = self._download(file, watch) if folder is None else folder / self.name / file
        try:
            intact = self._is_intact(path, self.digests[file])
        except OSError as error:
            raise ModelError(
                f"Cannot read {path}: {error.strerror}. Put it there with `hf download {self.repository} "
                f"--revision {self.revision} --local-dir {path.parent}`."
            ) from error
        if not intact:
            raise ModelError(
                f"{path} is damaged, or is not from revision {self.revision} of {self.repository}. "
                f"Delete it and fetch it again."
            )
        return path

    def _is_intact(self, path: Path, digest: str) -> bool:
        """Hashing takes seconds, so a file that has passed is trusted until it changes."""
        status = path.stat()
        identity = repr((digest, str(path), status.st_size, status.st_mtime_ns, status.st_ctime_ns))
        passed = self.cache_folder / f"checked-{hashlib.sha256(identity.encode()).hexdigest()[:16]}"
        if os.path.exists(passed):
            return True
        with path.open("rb") as stream:
            if hashlib.file_digest(stream, "sha256").hexdigest() != digest:
                return False
        with suppress(OSError):
            passed.parent.mkdir(parents=True, exist_ok=True)
            passed.touch()
        return True

    def _download(self, file: str, watch: Watch) -> Path:
        """Into the hub's cache, as the hub itself does where there are no symbolic links."""
        from huggingface_hub import constants, hf_hub_url

        folder = f"models--{self.repository.replace('/', '--')}"
        path = Path(constants.HF_HUB_CACHE, folder, "snapshots", self.revision, file)
        if not os.path.exists(path):
            from picsom.models.download import download

            download(hf_hub_url(self.repository, file, revision=self.revision), path, watch)
            if not self._is_intact(path, self.digests[file]):
                path.unlink()
                raise ModelError(
                    f"The download of {self.repository} arrived damaged. Index again to repeat it."
                )
        return path
