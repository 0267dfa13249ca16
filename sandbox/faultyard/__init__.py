"""Inject catalogued faults into simulated agent systems and score a detector's diagnosis."""

__version__ = "0.1.0"
