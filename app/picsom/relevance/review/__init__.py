"""Cataloguing: which undecided images probably have a keyword, and which are worth a question."""
