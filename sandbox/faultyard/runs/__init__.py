"""Running suites: engines, the runner, the store and the audit."""
