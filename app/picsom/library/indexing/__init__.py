"""Fill a library from its folders, at once or in the background."""
