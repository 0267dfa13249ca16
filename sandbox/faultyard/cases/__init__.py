"""From a scenario to cases, and from a case to its recording and truth."""
