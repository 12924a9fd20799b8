"""One module a file format, and what several of them share."""
