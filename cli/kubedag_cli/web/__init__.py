"""The web page: a small JSON API over the same code as the commands, and the files in `static`."""
