"""Arrays with named axes and a place in the world."""
