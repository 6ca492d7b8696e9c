"""Give images keywords, and keep the keywords in order."""
