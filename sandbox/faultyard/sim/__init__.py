"""The clock, random streams, settings and tracer that every part runs on."""
