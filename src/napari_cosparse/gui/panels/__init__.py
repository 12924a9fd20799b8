"""Parts of docks that act on the viewer or on a job."""
