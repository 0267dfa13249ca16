name: triage
summary: Whether a failed evaluation is the fault of the system, the metric or the test case.
labels:
  real-failure: []
  bad-metric: []
  bad-test-case: []
