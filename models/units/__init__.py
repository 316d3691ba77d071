"""How one document retells another: the `story`, and the `data` that it is called with."""
