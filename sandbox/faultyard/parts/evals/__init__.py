"""The parts of an evaluation harness: a dataset, an agent under test, graders, experiments and tuning."""
