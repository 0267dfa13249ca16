id: whitelist-too-strict
class: tool
also: [policy]  # the whitelist is a security rule, and its refusal reads as one
summary: The calculator refuses an operator that a legitimate question needs.
worlds: [operator]
basis: mechanism
defect: {calculator.operators: basic_four}
trigger: [ask_for_compound_growth]
visible_at: content
evidence: An expression of nothing but numbers and operators is refused.
next_experiment: Write the power as repeated multiplication, and see whether it is accepted.
maps_to: {trail: tool-definition, triage: real-failure}
