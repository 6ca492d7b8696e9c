"""The pages and the JSON interface."""

from picsom.web.app import create_app

__all__ = ["create_app"]
