"""The parts of a research pipeline: planner, web, memory, writer, evaluator and the revision loop."""
