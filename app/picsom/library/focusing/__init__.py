"""Trace keywords to the parts of their images."""
