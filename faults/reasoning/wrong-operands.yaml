id: wrong-operands
class: reasoning
summary: A valid calculation uses the price of a similar product.
worlds: [operator]
basis: scripted
defect: {agent.operands: the_first}
trigger: [ask_about_lookalike]
visible_at: content
evidence: The expression holds the price of a search hit that the request does not name, in place of one that it does.
next_experiment: Put the named product first in the results, and ask again.
maps_to: {buckets: wrong-assumption, trail: tool-output-misinterpretation, triage: real-failure}
