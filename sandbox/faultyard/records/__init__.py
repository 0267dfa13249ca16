"""The shared vocabulary: what the simulator, the detectors and the scorer pass to each other."""
