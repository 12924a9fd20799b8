"""Work on threads, shown as it goes."""
