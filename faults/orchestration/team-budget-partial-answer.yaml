id: team-budget-partial-answer
class: orchestration
summary: The budget ends before every task is claimed, and the brief goes out as if it were whole.
worlds: [team]
basis: mechanism
defect: {supervisor.when_budget_ends: say_nothing}
trigger: [limit_the_budget]
visible_at: content
evidence: A claim is refused for lack of tokens, and the brief lists nothing as not covered.
next_experiment: Give a wide request a small budget, and check that the brief names what it left out.
maps_to: {mast: "3.1", trail: resource-exhaustion, triage: real-failure}
