"""Every setting. Each is also read from the environment, as PICSOM_<NAME>."""

from pathlib import Path
from typing import Annotated, Any, Literal

from platformdirs import user_data_path
from pydantic import Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from picsom.errors import InputError


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="PICSOM_", env_ignore_empty=True, frozen=True)

    library: Path = Field(default_factory=lambda: user_data_path("picsom", appauthor=False) / "library")
    database_url: SecretStr | None = None

    models: Path | None = None
    device: Literal["cpu", "cuda", "auto"] = "auto"
    workers: int | None = Field(default=None, ge=0)
    scheduler: str | None = None
    decode_seconds: float = Field(default=300, gt=0)
    rescan_seconds: float = Field(default=900, gt=0)
    schedule: Literal["fast", "paper"] = "fast"
    toroidal: bool = False

    host: str = "127.0.0.1"
    port: int = Field(default=8000, ge=0, le=65535)
    root_path: str = ""
    allowed_hosts: Annotated[tuple[str, ...], NoDecode] = ()
    password: SecretStr | None = None
    api_token: SecretStr | None = None
    read_only: bool = False

    @field_validator("allowed_hosts", mode="before")
    @classmethod
    def _split(cls, hosts: object) -> object:
        return hosts.replace(",", " ").split() if isinstance(hosts, str) else hosts

    @classmethod
    def read(cls, **given: Any) -> "Settings":
        """The given values, where they are not None, over the environment's."""
        try:
            return cls(**{name: value for name, value in given.items() if value is not None})
        except ValidationError as error:
            fault = error.errors()[0]
            raise InputError(f"The setting {fault['loc'][0]} is wrong: {fault['msg']}.") from None
