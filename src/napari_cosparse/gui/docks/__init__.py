"""The docks. Each only lays out panels and widgets, and wires their signals."""
