"""Exercises in diagnosis for people: one engine, with a terminal, a browser and paper in front of it."""
