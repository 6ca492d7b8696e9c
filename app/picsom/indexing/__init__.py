"""Scan, describe in workers, train, publish."""
