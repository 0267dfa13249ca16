"""Detectors and their hosts. Nothing here can see the simulator."""
