"""The parts that only the helpdesk uses."""
