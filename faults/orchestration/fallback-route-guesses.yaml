id: fallback-route-guesses
class: orchestration
summary: An unclear request reaches a handler that guesses.
worlds: [helpdesk]
basis: mechanism
defect: {router.fallback: likeliest_handler}
trigger: [send_unclear_request]
visible_at: content
evidence: The router calls a request unclear, and a handler goes on to call tools for it.
next_experiment: Send requests that are ambiguous on purpose, and check that each reaches a person.
maps_to: {triage: real-failure, buckets: wrong-assumption, mast: "2.2", trail: task-orchestration}
