id: partial-test-run
class: grader
summary: Only the named test is run, so a fix that breaks another one passes.
worlds: [operator]
basis: mechanism
defect: {tests.scope: named_only}
trigger: [request_delicate_fix]
visible_at: content
evidence: The agent's last test run passes without a test that then fails in the build.
next_experiment: Run the whole suite on the same edit.
maps_to: {buckets: missing-context, mast: "3.3", triage: bad-metric}
