"""The co-sparse analysis model: the operator, its manifold, and what it is judged by."""
