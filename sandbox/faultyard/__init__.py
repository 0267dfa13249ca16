"""Inject catalogued faults into simulated agent systems and score a detector's diagnosis."""
